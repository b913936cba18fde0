import { createHash } from 'node:crypto';
import { command, flood, loadServer } from '../cases.js';
import { withWindow } from '../measure.js';

const madeUp = (seed) => createHash('sha256').update(seed).digest('base64url');
const many = (count, entry) => Object.fromEntries(Array.from({ length: count }, (_, index) => entry(index)));
const SECRETS = many(200, (index) => [`SERVICE_${index}_TOKEN`, madeUp(`secret ${index}`).slice(0, 16 + (index % 28))]);

const floodInWindow = async (env) =>
  (await withWindow(['open', ...loadServer()], (ui) => flood(ui, 100_000), { env })).ms;
const floodOnCommandLine = (env) =>
  command(['call', 'flood', '--args', '{"count":100000,"bytes":200}', '--capture', 'c.jsonl', ...loadServer()], env);

// Here `bare` is the same flood with no secret to mask.
export const CASES = {
  'mask-200': async () => ({ ms: await floodInWindow(SECRETS), bare: await floodInWindow() }),
  'cli-mask-200': async () => ({ ms: await floodOnCommandLine(SECRETS), bare: await floodOnCommandLine() }),
};
