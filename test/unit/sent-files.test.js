import { createHash } from 'node:crypto';
import { expect, test } from 'vitest';
import { SentFiles } from '../../electron/audit/sent-files.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const digest = (seed) => createHash('sha512').update(String(seed)).digest();
const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index, digest(index).toString('hex')));
const NOTES = lines(
  40,
  (day, mark) => `Day ${day}: "Zoë" paid ${mark.slice(0, 9)} & left at ${mark.slice(9, 15)}.`,
).join('\r\n');
const CODE = lines(40, (_, mark) => `export const q${mark.slice(0, 6)} = 'select ${mark.slice(6, 60)}';`).join('\n');
const GREEK = 'Η Άννα χρωστά στον μύλο σαράντα κορώνες';
const PICTURE = Buffer.concat(lines(50, digest));
const base64 = (content) => Buffer.from(content).toString('base64');

test.each([
  ['a document in JSON', 'notes.txt', NOTES, [JSON.stringify({ text: NOTES })], true],
  ['a document in a form', 'notes.txt', NOTES, [String(new URLSearchParams({ text: NOTES }))], true],
  ['a document in base64', 'notes.txt', NOTES, [base64(`x${NOTES}`)], true],
  [
    'Greek escaped as ASCII',
    'a.txt',
    GREEK,
    [GREEK.replace(/[^ ]/g, (sign) => `\\u0${sign.charCodeAt(0).toString(16)}`)],
    true,
  ],
  [
    'an attachment of a mail',
    'a.png',
    PICTURE,
    [`Subject: a\r\n\r\n${base64(PICTURE).replace(/.{76}/g, '$&\r\n')}`],
    true,
  ],
  ['the start of a document', 'notes.txt', NOTES, [NOTES.slice(0, 100)], true],
  ['a short note', 'note', 'Meet Ann at the mill.\n', ['{"q":"Meet Ann at the mill."}'], true],
  ['a picture as it is', 'a.png', PICTURE, [String(PICTURE)], true],
  ['a picture in base64', 'a.png', PICTURE, [base64(PICTURE)], true],
  ['code in two parts', 'a.js', CODE, [CODE.slice(0, 1500), CODE.slice(1500)], true],
  ['a quotation from code', 'a.js', CODE, [CODE.slice(0, 400)], false],
  [
    'a setting',
    'a.json',
    '{"model":"tea-large-2024-preview","region":"north"}',
    ['{"model":"tea-large-2024-preview"}'],
    false,
  ],
  ['a query', 'a.graphql', NOTES, [NOTES], false],
  ['a version', 'VERSION', '1.2.3\n', ['user-agent: shop/1.2.3'], false],
  ['a rule of dashes', 'a.md', '-'.repeat(200), ['-'.repeat(200)], false],
])('whether a file was sent is told for %s', (_, name, content, requests, counts) => {
  const files = new SentFiles();
  files.follow(name, writeFile(scratchFolder(), name, content));
  expect(requests.map((text) => files.sentIn(text, 'a.test')).at(-1)).toEqual(counts ? [name] : []);
  expect(files.sentIn('{"query":"tea"}', 'a.test')).toEqual([]);
});
