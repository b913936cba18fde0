import fc from 'fast-check';
import { expect, test } from 'vitest';
import { childEnvironment, getDefaultEnvironmentVariables } from '../../electron/environment/child-environment.ts';
import { readEnvFile } from '../../electron/environment/env-file.ts';
import { compilePolicy, placeVariables, suggestedAdditions } from '../../electron/environment/policy.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const hostOf = (platform, variables) => ({ platform, variables, cwd: '/' });
const WINDOWS = hostOf('win32', {
  Path: 'C:\\bin',
  SystemRoot: 'C:\\Windows',
  PATHEXT: '.EXE',
  windir: 'C:\\Windows',
  ComSpec: 'cmd.exe',
  ProgramData: 'C:\\Data',
  API_TOKEN: 'made-up',
});

test('the default environment is fresh, allow-listed, free of functions, and ignores case on Windows only', () => {
  const machine = hostOf('darwin', {
    HOME: '/h',
    Path: '/wrong-case',
    USER: '() { :; }',
    TERM: '',
    API_TOKEN: 'made-up',
  });
  getDefaultEnvironmentVariables(machine).HOME = 'changed';
  expect(getDefaultEnvironmentVariables(machine)).toEqual({ HOME: '/h', TERM: '' });
  expect(getDefaultEnvironmentVariables(WINDOWS)).toEqual({
    PATH: 'C:\\bin',
    PATHEXT: '.EXE',
    SYSTEMROOT: 'C:\\Windows',
  });
});

test('on Windows there is one PATH, what Node restores is shown, and COMSPEC and ProgramData are offered', () => {
  const variables = placeVariables(
    'defaults',
    [
      { name: 'Path', value: 'C:\\mine' },
      { name: 'WINDIR', value: null },
    ],
    WINDOWS,
  );
  expect(variables.filter(({ passed }) => passed)).toMatchObject([
    { name: 'PATHEXT', origin: 'default' },
    { name: 'Path', value: 'C:\\mine', origin: 'overridden', replaces: 'C:\\bin' },
    { name: 'SYSTEMROOT', origin: 'default' },
    { name: 'WINDIR', note: 'Windows gives this to every process.' },
  ]);
  expect(suggestedAdditions(variables, WINDOWS)).toEqual(['COMSPEC', 'ProgramData']);
});

test('property: on every platform each name is shown once, as the child gets it, and the last assignment wins', () => {
  const name = fc.constantFrom('PATH', 'Path', 'HOME', 'TEMP', 'A', 'a', 'PYTHONPATH', 'toString');
  const assignments = fc.array(fc.record({ name, value: fc.option(fc.string()) }));
  fc.assert(
    fc.property(
      fc.constantFrom('linux', 'darwin', 'win32'),
      fc.dictionary(name, fc.string()),
      fc.constantFrom('defaults', 'inherit', 'empty'),
      assignments,
      (platform, parent, base, assigned) => {
        const machine = hostOf(platform, parent);
        const key = (variable) => (platform === 'win32' ? variable.name.toUpperCase() : variable.name);
        const placed = placeVariables(base, assigned, machine);
        const child = childEnvironment(compilePolicy(base, assigned, machine), machine);
        expect(new Set(placed.map(key)).size).toBe(placed.length);
        expect(
          new Map(placed.filter(({ passed }) => passed).map((variable) => [variable.name, variable.value])),
        ).toEqual(new Map(child));
        for (const last of new Map(assigned.map((assignment) => [key(assignment), assignment])).values()) {
          if (last.value !== null || platform !== 'win32') expect(child.get(last.name)).toBe(last.value ?? undefined);
        }
        if (base !== 'inherit' && assigned.length === 0) expect(child.has('A')).toBe(false);
      },
    ),
  );
});

const read = (content) => readEnvFile(writeFile(scratchFolder(), '.env', content));

test('a .env file reads the same however it was saved', () => {
  const clean = '# a note\nA=1\nexport B = "x # y" # aside\n\nKEY="one\ntwo"\nPATHLIKE=C:\\new\n';
  const expected = { A: '1', B: 'x # y', KEY: 'one\ntwo', PATHLIKE: 'C:\\new' };
  for (const text of [
    clean,
    `\ufeff${clean}`,
    clean.replaceAll('\n', '\r\n'),
    clean.replaceAll('\n', '\r'),
    clean.trimEnd(),
  ])
    expect(read(text)).toEqual(expected);
});

test.each([
  ['A=1\njust words\nB=2', 'line 2 is not NAME=VALUE'],
  ['A="open\nB=2', 'line 1 opens a quote'],
  ['PASSWORD=made#up', 'line 1: the # in PASSWORD'],
  [Buffer.from('A=caf\xe9', 'latin1'), 'is not UTF-8 text'],
  ['A=1\n'.repeat(300_000), 'is larger than 1 MB'],
])('an unclear .env file is refused with the cause (%#)', (content, cause) => {
  expect(() => read(content)).toThrow(cause);
});
