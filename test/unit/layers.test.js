import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, expect, test } from 'vitest';

const PROJECT = fileURLToPath(new URL('../..', import.meta.url));
const UPWARD = /is not below it/;
const UNLISTED = /is in no layer/;

const CASES = [
  ['a lower tier', 'electron/workspace', "import '../protocol/a.ts';"],
  ['a lower tier, from a subfolder', 'electron/transports/http', "import '../../base/a.ts';"],
  ['its own subfolder', 'electron/hosts', "import './configs/a.ts';"],
  ['a subfolder that is listed lower', 'electron/workspace', "import '../hosts/configs/a.ts';"],
  ['shared/, from the window', 'renderer/ui', "import '../../shared/a.ts';"],
  ['Electron, from app/', 'electron/app/handlers', "import 'electron';"],
  ['a higher tier', 'electron/protocol', "import '../workspace/a.ts';", UPWARD],
  ['a higher tier, from a subfolder', 'electron/transports/http', "import '../../cli/a.ts';", UPWARD],
  ['a subfolder of a higher tier', 'electron/base', "import '../cli/grammar/a.ts';", UPWARD],
  ['a neighbour', 'electron/replay', "import '../tap/a.ts';", UPWARD],
  ['its parent, from a listed subfolder', 'electron/hosts/configs', "import '../a.ts';", UPWARD],
  ['a detour', 'electron/secrets', "import '../base/../cli/a.ts';", UPWARD],
  ['a type', 'electron/base', "import type { A } from '../cli/a.ts';", UPWARD],
  ['a type in place', 'electron/base', "export type A = import('../cli/a.ts').A;", UPWARD],
  ['a dynamic import', 'electron/base', "await import('../cli/a.ts');", UPWARD],
  ['a require', 'electron/base', "require('../cli/a.ts');", UPWARD],
  ['a re-export', 'electron/base', "export { a } from '../cli/a.ts';", UPWARD],
  ['a re-export of everything', 'electron/base', "export * from '../cli/a.ts';", UPWARD],
  ['the shell, from a feature', 'renderer/tools', "import '../shell/a.ts';", UPWARD],
  ['a feature, from workbench/', 'renderer/workbench', "import '../tools/a.ts';", UPWARD],
  ['the engine, from the window', 'renderer/shell', "import '../../electron/base/a.ts';", UPWARD],
  ['the engine, from shared/', 'shared/requests', "import '../../electron/base/a.ts';", UPWARD],
  ['anything, from a new folder', 'electron/novel', "import '../base/a.ts';", UNLISTED],
  ['anything, from a new folder at the top', 'novel', "import 'zod';", UNLISTED],
  ['a new folder', 'electron/app', "import '../base-two/a.ts';", UNLISTED],
  ['Electron, outside app/', 'electron/cli', "import 'electron/main';", /Only electron\/app/],
  ['Node, from the window', 'renderer/ui', "import 'fs';", /without Node/],
  ['Node, from shared/', 'shared', "import 'node:fs';", /without Node/],
  ['a computed name', 'electron/base', 'await import(`../${name}/a.ts`);', /plain string/],
  ['a pattern, outside the shell', 'renderer/tools', "import.meta.glob('../*/a.ts');", /by a pattern/],
].map(([title, folder, code, fault], index) => ({ title, file: `${folder}/case-${index}.ts`, code, fault }));

const copy = realpathSync(mkdtempSync(join(tmpdir(), 'porthole-layers-')));
let diagnostics;

// One run of the real linter, with the project's own settings, over a tree that holds every case.
beforeAll(() => {
  for (const file of ['.oxlintrc.json', 'package.json', 'build/layers.js', 'build/layers-plugin.js'])
    cpSync(join(PROJECT, file), join(copy, file));
  for (const { file, code } of CASES) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    writeFileSync(join(copy, file), code);
  }
  const linter = join(PROJECT, 'node_modules/oxlint/bin/oxlint');
  const { stdout } = spawnSync(process.execPath, [linter, '--format', 'json'], { cwd: copy, encoding: 'utf8' });
  diagnostics = JSON.parse(stdout).diagnostics.filter(({ code }) => code === 'porthole(layers)');
});

afterAll(() => rmSync(copy, { recursive: true }));

const faultsIn = (file) =>
  diagnostics.filter(({ filename }) => filename.replaceAll('\\', '/') === file).map(({ message }) => message);

test.for(CASES.filter(({ fault }) => !fault))('the linter allows $title', ({ file }) => {
  expect(faultsIn(file)).toEqual([]);
});

test.for(CASES.filter(({ fault }) => fault))('the linter refuses $title', ({ file, fault }) => {
  expect(faultsIn(file)).toEqual([expect.stringMatching(fault)]);
});
