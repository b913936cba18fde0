import { createHash } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageScript } from '../../support/paths.js';
import { command, flood, loadServer } from '../cases.js';
import { inScratchHome, median, withWindow } from '../measure.js';

const madeUp = (seed) => createHash('sha256').update(seed).digest('base64url');
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const SECRETS = many(200, (index) => [`SERVICE_${index}_TOKEN`, madeUp(`secret ${index}`).slice(0, 16 + (index % 28))]);

const floodInWindow = async (env) =>
  (await withWindow(['open', ...loadServer()], (ui) => flood(ui, 100_000), { env })).ms;
const floodOnCommandLine = (env) =>
  command(['call', 'flood', '--args', '{"count":100000,"bytes":200}', '--capture', 'c.jsonl', ...loadServer()], env);

const variables = (count) =>
  many(count, (index) => [
    `SETTING_${index}${index % 10 ? '' : '_TOKEN'}`,
    index % 10 ? `value ${index}` : madeUp(`${index}`),
  ]);
const LIST = '[aria-label=Variables] [role=option]';

const environmentTab = (count) => () =>
  withWindow(
    ['open', ...loadServer()],
    async (ui) => {
      await ui.page.locator('.tool').first().waitFor();
      const open = (await ui.measure(() => ui.page.getByRole('tab', { name: 'Environment' }).click(), LIST, 'PATH')).ms;
      const times = [];
      for (let turn = 1; turn < 10; turn++)
        times.push((await ui.type('Find a variable', `_${turn}`, `${LIST}:first-child`, `^SETTING_${turn}`)).ms);
      return { ms: median(times), open, hosts: (await ui.press('Compare hosts', '.host-name', 'Zed')).ms };
    },
    { env: variables(count) },
  );

const inAuditTab = (count, work) => () =>
  withWindow(
    ['open', ...loadServer()],
    async (ui) => {
      await ui.page.getByRole('tab', { name: 'Audit' }).click();
      return work(ui, await ui.press('Audit', '.audit-parts', 'Findings'));
    },
    { env: variables(count) },
  );

async function findLeast(ui) {
  await ui.page.getByRole('tab', { name: 'Least it needs' }).click();
  return ui.press('Find the least environment', '.audit-least', 'Found in');
}

/** Twenty copies of a server on the official SDK. `bare` is one after another. */
const auditMany = () =>
  inScratchHome(async (folder) => {
    const config = join(folder, 'servers.json');
    const entry = { command: process.execPath, args: [packageScript('server-memory')] };
    writeFileSync(config, JSON.stringify({ mcpServers: many(20, (index) => [`memory-${index}`, entry]) }));
    const run = (...more) => command(['audit', '--run', '--config', config, ...more]);
    return { ms: await run(), bare: await run('--jobs', '1') };
  });

const BY_SIZE = {
  environment: environmentTab,
  audit: (count) => inAuditTab(count, (_, first) => first),
  least: (count) => inAuditTab(count, findLeast),
  'cli-audit': (count) => async () => ({ ms: await command(['audit', ...loadServer()], variables(count)) }),
  'cli-least': (count) => async () => ({ ms: await command(['audit', '--least', ...loadServer()], variables(count)) }),
};

// Here `bare` is the same flood with no secret to mask.
export const CASES = {
  ...Object.fromEntries(
    Object.entries(BY_SIZE).flatMap(([name, sized]) => [40, 2000].map((count) => [`${name}-${count}`, sized(count)])),
  ),
  'cli-audit-20-servers': auditMany,
  'mask-200': async () => ({ ms: await floodInWindow(SECRETS), bare: await floodInWindow() }),
  'cli-mask-200': async () => ({ ms: await floodOnCommandLine(SECRETS), bare: await floodOnCommandLine() }),
};
