import { expect, test } from 'vitest';
import { COMMANDS, flagsOf, parseInvocation } from '../../electron/cli/arguments.ts';

const declarations = Object.values(import.meta.glob('../../electron/cli/grammar/*.ts', { eager: true }))
  .flatMap(Object.entries)
  .flatMap(([name, table]) => (name.endsWith('_FLAGS') ? Object.entries(table) : []));

test('no flag is declared twice, and each names only commands that exist', () => {
  const last = new Map(declarations);
  expect(declarations.length).toBeGreaterThan(80);
  expect(declarations.filter(([name, flag]) => last.get(name) !== flag)).toEqual([]);
  expect(declarations.flatMap(([, { commands = [] }]) => commands).filter((name) => !COMMANDS.has(name))).toEqual([]);
});

test('a command borrows only flags that exist, and words only those that it takes', () => {
  const strays = [...COMMANDS.values()].flatMap((command) =>
    [...(command.borrows ?? []), ...Object.keys(command.wording ?? {})].filter((flag) => !(flag in flagsOf(command))),
  );
  expect(strays).toEqual([]);
});

test('watch takes any number of resources', () => {
  const uris = Array.from({ length: 500 }, (_, n) => `demo://${n}`);
  expect(parseInvocation(['watch', ...uris, '--demo']).operands).toEqual(uris);
});
