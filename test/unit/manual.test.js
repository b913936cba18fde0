import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMANDS, flagsOf } from '../../electron/cli/arguments.ts';
import { OAUTH_FLAGS } from '../../electron/cli/grammar/authorization.ts';
import { TARGET_FLAGS } from '../../electron/cli/grammar/target.ts';
import { helpFor } from '../../electron/cli/help.ts';
import { root } from '../support/paths.js';

const read = (page) => readFileSync(join(root, page), 'utf8');
const DOCS = readdirSync(join(root, 'docs')).flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []));
const anchorsOf = (page) =>
  read(page)
    .match(/(?<=^#+ ).*/gm)
    .map((title) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
const unmentioned = (flags, text) => flags.filter((flag) => !new RegExp(`--${flag}(?![\\w-])`).test(text));

test('every link in the manual leads somewhere, and the README lists every page', () => {
  const broken = ['README.md', ...DOCS].flatMap((page) =>
    (read(page).match(/(?<=\]\()(?!https?:)[^)]+/g) ?? []).flatMap((link) => {
      const [file, anchor] = link.split('#');
      const target = file ? join(dirname(page), file) : page;
      return existsSync(join(root, target)) && (!anchor || anchorsOf(target).includes(anchor))
        ? []
        : `${page}: ${link}`;
    }),
  );
  expect([broken, DOCS.filter((page) => !read('README.md').includes(`(${page})`))]).toEqual([[], []]);
});

test.each([...COMMANDS])('%s and each of its flags are in its help and in the manual', (name, command) => {
  const flags = [...Object.keys(flagsOf(command)), ...(command.target ? Object.keys(TARGET_FLAGS) : [])];
  expect(read('docs/command-line.md')).toMatch(new RegExp(`\`${name}[ \`]`));
  // The other commands point to login's help for these.
  const ownFlags = flags.filter((flag) => name === 'login' || !(flag in OAUTH_FLAGS));
  expect({ help: unmentioned(ownFlags, helpFor(command)), manual: unmentioned(flags, DOCS.map(read).join()) }).toEqual({
    help: [],
    manual: [],
  });
});
