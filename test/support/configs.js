import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './paths.js';
import { writeFile } from './scratch.js';

export const samplePath = (name) => join(root, 'test', 'fixtures', 'configs', name);
export const sample = (name) => readFileSync(samplePath(name), 'utf8');
export const EXPECTED = JSON.parse(sample('expected.json'));

export const entryOf = ({ command, arguments: args }, more) => ({ command, args, ...more });

export function writeConfig(folder, name, servers, key = 'mcpServers') {
  return writeFile(folder, name, `${JSON.stringify({ [key]: servers }, null, 2)}\n`, 0o600);
}
