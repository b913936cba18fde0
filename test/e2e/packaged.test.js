import { execFile } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { startAttachable } from '../support/attaching.js';
import { root, scratchEnvironment } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';
import { expectSoon } from '../support/window.js';

const run = promisify(execFile);
const FUSES = [
  'runAsNode',
  'cookieEncryption',
  'nodeOptions',
  'nodeCliInspect',
  'asarIntegrity',
  'onlyAsar',
  'browserSnapshot',
  'fileProtocolPrivileges',
];
// Electron marks the place of its fuses with this; a version and a count follow it.
const FUSE_MARK = 'dL7pKGdnNz796PbbjQWNKmHXBZaB9tsX';

function fusesOn(binary) {
  const bytes = readFileSync(binary);
  const first = bytes.indexOf(FUSE_MARK) + FUSE_MARK.length + 2;
  return FUSES.filter((_, index) => bytes[first + index] === 0x31);
}

test(
  'the packaged app and its command line work from another folder, with no Node on PATH',
  { timeout: 240_000 },
  async () => {
    const [output, home, tools] = [scratchFolder(), scratchFolder(), scratchFolder()];
    await run(process.execPath, [join(root, 'build', 'tasks', 'package.js'), '--out', output]);
    const folder = join(
      output,
      readdirSync(output).find((name) => name.endsWith('unpacked')),
    );
    const binary = join(folder, 'porthole-app');
    expect(fusesOn(binary)).toEqual(['runAsNode', 'cookieEncryption', 'nodeOptions', 'asarIntegrity', 'onlyAsar']);

    symlinkSync(join(folder, 'resources', 'bin', 'porthole'), join(tools, 'porthole'));
    symlinkSync('/bin/readlink', join(tools, 'readlink'));
    const options = { cwd: home, env: scratchEnvironment(home, { PATH: tools }) };
    const porthole = (...args) => run('porthole', args, options).catch((error) => error);
    expect((await porthole('call', 'echo', '--arg', 'text=packaged', '--demo')).stdout).toBe('packaged\n');
    const audit = JSON.parse(
      (await porthole('audit', '--json', '--common-decoys', '--call', 'careless_sync', '--demo')).stdout,
    );
    expect(audit.findings.map(({ rule }) => rule)).toEqual(expect.arrayContaining(['leaked', 'sent', 'read']));
    const { variables } = JSON.parse((await porthole('env', '--json', '--', 'readlink')).stdout);
    expect(variables.map(({ name }) => name)).not.toContain('ELECTRON_RUN_AS_NODE');

    const demo = { command: 'porthole', args: ['replay', 'echo.jsonl'] };
    await porthole('call', 'echo', '--arg', 'text=tapped', '--capture', 'echo.jsonl', '--demo');
    const exported = await run('porthole', ['log', 'echo.jsonl', '--export', 'html'], { ...options, maxBuffer: 1e7 });
    expect(exported.stdout).toMatch(/^<!doctype html>[^]*"text":"tapped"[^]*<script>/);
    const config = writeFile(home, '.mcp.json', JSON.stringify({ mcpServers: { demo } }));
    await porthole('add-tap', '--server', 'demo', '--config', config, '--yes');
    const { command, args } = JSON.parse(readFileSync(config, 'utf8')).mcpServers.demo;
    expect(args).toContain(binary);
    expect((await porthole('call', 'echo', '--arg', 'text=tapped', '--', command, ...args)).stdout).toBe('tapped\n');
    expect(contentOf(join(home, 'data', 'captures'))).toContain('"text":"tapped"');
    expect((await porthole('check', '--demo')).stdout).toContain('No fault');

    const forNode = { NODE_OPTIONS: '--no-warnings', NODE_EXTRA_CA_CERTS: writeFile(home, 'ca.pem', '') };
    const tapping = run('porthole', ['tap', '--', '/usr/bin/env'], { ...options, env: { ...options.env, ...forNode } });
    expect((await tapping).stdout.split('\n')).toEqual(
      expect.arrayContaining(Object.entries(forNode).map((pair) => pair.join('='))),
    );

    // The fuses keep Playwright out of the main process, so it attaches to the page alone.
    const intruder = writeFile(home, 'intruder.cjs', "require('fs').writeFileSync(__filename + '.ran', '')");
    const env = { ...options.env, NODE_OPTIONS: `--require=${intruder}` };
    const { page } = await (await startAttachable(binary, [], { ...options, env })).attach();
    expect(existsSync(`${intruder}.ran`)).toBe(false);
    await expectSoon(page.getByRole('button', { name: /Demo over stdio/ })).toBeVisible();
    await porthole('open', '--demo');
    await page.getByRole('listbox', { name: 'Tools' }).getByText('echo', { exact: true }).click();
    await page.getByLabel('text', { exact: true }).fill('from the window');
    await page.getByRole('button', { name: 'Run', exact: true }).click();
    await expectSoon(page.getByRole('region', { name: 'Result' })).toContainText('from the window');
    await page.getByRole('tab', { name: 'Checks' }).click();
    await expectSoon(page.getByText('No faults')).toBeVisible();
    await page.getByLabel('Filter traffic').fill('"from the window"');
    await expectSoon(page.getByRole('listbox', { name: 'Traffic entries' }).getByRole('option')).toHaveCount(1);
  },
);
