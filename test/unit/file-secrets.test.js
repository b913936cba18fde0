import { expect, test } from 'vitest';
import { DecoyFiles } from '../../electron/sandbox/decoy-files.ts';
import { secretsNamedBy } from '../../electron/sandbox/file-secrets.ts';
import { Processes } from '../../electron/sandbox/watch/processes.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const [A, B] = ['Qm7vX2kLp9RtW4nB8sYc', 'Zr5tY8uI2oPa7sDf4gHj'];

test.each([
  ['a.json', `{"shop":{"apiKey":"${A}"},"mail":{"apiKey":"${B}"}}`, ['#shop.apiKey', '#mail.apiKey']],
  ['a.yml', `shop:\r\n  port: 1\r\n  token: ${A}\r\nmail:\r\n  token: ${B}\r\n`, ['#shop.token', '#mail.token']],
  ['a.toml', `[shop]\ntoken = "${A}"\n[mail]\ntoken = "${B}"`, ['#shop.token', '#mail.token']],
  ['a.jsonc', `// Keys\n{\n  "shop": {\n    "token": "${A}",\n  },\n}`, ['#shop.token']],
  ['.env', `export API_KEY="${A}"\nDB=postgres://app:${B}@db.test/a`, ['#API_KEY', '#DB']],
  ['a.ini', `token = ${A}\ntoken = ${B}`, ['#token', '#token.2']],
  ['master.key', A, ['']],
])('each secret in %s goes by its key', (name, text, keys) => {
  const path = writeFile(scratchFolder(), name, text);
  const decoys = new DecoyFiles(new Masker());
  if (name === '.env') decoys.standIn(path, name);
  else decoys.searchSettings(path, name);
  expect(decoys.swaps.map((swap) => swap.name)).toEqual(keys.map((key) => name + key));
});

test.each([
  ['/.env#SHOP', [A]],
  ['MAIL', [B]],
  ['GIVEN', []],
  ['/one.json', [A]],
  ['/notes.txt', []],
  ['/.env', /several secrets.*\/\.env#MAIL/],
  ['SHOP', /several secrets/],
  ['/.env#NONE', /no secret under NONE/],
  ['/hidden.txt', /not shown/],
  ['NONE', /not a variable/],
])('the secret host %s gets %s', (name, expected) => {
  const secrets = { '/.env#SHOP': A, '/.env#MAIL': B, '/.env.old#SHOP': B, '/one.json#key': A };
  const find = () =>
    secretsNamedBy(
      { name, host: 'a.test' },
      {
        inFiles: Object.entries(secrets).map(([name, real]) => ({ name, real })),
        given: (name) => (name === 'GIVEN' ? [A] : undefined),
        isShown: (file) => file !== '/hidden.txt',
      },
    ).map(({ real }) => real);
  if (Array.isArray(expected)) expect(find()).toEqual(expected);
  else expect(find).toThrow(expected);
});

test("what starts before a shim has handed over is the shim's, even with its parent unknown", () => {
  const processes = new Processes();
  processes.begin(1);
  processes.executed(processes.first, '/home/a/.pyenv/shims/python3', ['python3']);
  processes.cloned({ pid: 2, program: '', role: 'server', programs: 0 }, 2, false, 0);
  expect(processes.executed(processes.get(2), '/usr/bin/readlink', ['readlink'])).toBe(true);
});
