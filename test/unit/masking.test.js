import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { Failure, toProblem } from '../../shared/failure.ts';

const maskerOf = (value) => new Masker([{ name: 'KEY', value }]);
const secrets = fc.oneof(
  fc.stringMatching(/^[A-Za-z\d_-]{16,60}$/),
  fc.string({ unit: 'grapheme', minLength: 8, maxLength: 30 }),
  fc.stringMatching(/^Z[a-c"\\/+ <&%é\n]{8,20}Z$/),
);
const filler = fc.stringMatching(/^[ .,;:]{0,20}$/);
const inJson = (text) => JSON.stringify(text).slice(1, -1);
const escapeAll = (text) =>
  text.replace(/[^\w-]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0').toUpperCase()}`);

test.each([
  ['as it is', (secret) => secret],
  ['in JSON', inJson],
  ['in JSON in JSON', (secret) => inJson(inJson(secret))],
  ['with every symbol escaped', escapeAll],
  ['in a URL', encodeURIComponent],
  ['in a form', (secret) => new URLSearchParams({ '': secret }).toString().slice(1)],
  ['in hex', (secret) => Buffer.from(secret).toString('hex')],
])('property: a secret is masked %s, at any place in a text', (_, spell) => {
  fc.assert(
    fc.property(
      secrets,
      filler,
      (secret, before) =>
        void expect(maskerOf(secret).mask(`${before}|${spell(secret)}|`)).toBe(`${before}|[masked:KEY]|`),
    ),
  );
});

test.each(['base64', 'base64url'])('property: a secret is masked in %s at any alignment', (encoding) => {
  fc.assert(
    fc.property(secrets, fc.nat(5), fc.nat(5), (secret, before, after) => {
      const masked = maskerOf(secret).mask(
        Buffer.from('.'.repeat(before) + secret + '.'.repeat(after)).toString(encoding),
      );
      expect(masked).toMatch(/^.{0,8}\[masked:KEY\].{0,12}$/);
    }),
  );
});

test('property: masked JSON stays valid, and what holds no secret keeps its text', () => {
  fc.assert(
    fc.property(secrets, fc.json(), (secret, other) => {
      const masker = maskerOf(secret);
      fc.pre(masker.mask(other) === other);
      expect(masker.maskJson(`[${other}, 1.0, ${JSON.stringify({ [secret]: `|${secret}` })}]`)).toBe(
        `[${other}, 1.0, {"[masked:KEY]":"|[masked:KEY]"}]`,
      );
    }),
  );
});

test('a secret that is a number, or starts inside an escape, leaves JSON valid', () => {
  expect(maskerOf('48151623').maskJson('{"pin":48151623}')).toBe('{"pin":"[masked:KEY]"}');
  expect(maskerOf('nightingale-9').maskJson('"\\nightingale-9"')).toBe('"[masked:KEY]"');
});

test('a short secret is masked only standing alone, and an everyday word not at all', () => {
  expect(maskerOf('s3cr3t').mask('xs3cr3t s3cr3t \\ns3cr3t \x1b[31ms3cr3t')).toBe(
    'xs3cr3t [masked:KEY] \\n[masked:KEY] \x1b[31m[masked:KEY]',
  );
  expect(maskerOf('password').mask('{"password":1}')).toBe('{"password":1}');
});

test('overlapping secrets are both hidden, and a long one is hidden whole or line by line', () => {
  const masker = new Masker([
    { name: 'A', value: 'first-shared-part' },
    { name: 'A', value: 'shared-part-second' },
  ]);
  expect(masker.mask('<first-shared-part-second>')).toBe('<[masked:A][masked:A.2]>');
  const lines = Array.from({ length: 400 }, (_, index) => createHash('sha384').update(`${index}`).digest('base64'));
  const long = maskerOf(lines.join('\n'));
  expect([long.mask(lines.join('\n')), long.mask(lines[7])]).toEqual(['[masked:KEY]', '[masked:KEY]']);
});

test('an error is masked before it is shortened', () => {
  const failure = new Failure('http', 'no', { evidence: `${'x'.repeat(990)}made-up-secret-value` });
  expect(toProblem(failure, maskerOf('made-up-secret-value').mask).evidence).not.toContain('made-up');
});

test.each(['base64', 'hex'])('property: a secret is masked in %s that is broken into lines', (encoding) => {
  const lineEnds = fc.constantFrom('\n', '\r\n', '\\n', '\\\\r\\\\n');
  fc.assert(
    fc.property(secrets, fc.nat(60), fc.constantFrom(60, 64, 76), lineEnds, (secret, before, width, end) => {
      const encoded = Buffer.from('.'.repeat(before) + secret).toString(encoding);
      const masked = maskerOf(secret).mask(encoded.match(new RegExp(`.{1,${width}}`, 'g')).join(end));
      expect(masked.replaceAll(end, '')).toMatch(/^(2e|Li4u)*.{0,4}\[masked:KEY\].{0,4}$/);
    }),
  );
});

test('a secret is masked as Node and Python print its bytes', () => {
  const long = 'made-up-'.repeat(5) + '0123456789abcdefghij';
  expect(maskerOf(long).mask(inspect(Buffer.from(long)))).toBe('<Buffer [masked:KEY] ... 10 more bytes>');
  expect(maskerOf('pässwörd-9Xk2').mask(String.raw`b'p\xc3\xa4ssw\xc3\xb6rd-9Xk2' 'p\xe4ssw\xf6rd-9Xk2'`)).toBe(
    "b'[masked:KEY]' '[masked:KEY]'",
  );
});

test('a secret that starts with backslashes is found after any number of them', () => {
  const run = '\\'.repeat(200_000);
  expect(maskerOf('\\\\ab.cd.ef.gh').mask(`${run} \\\\ab.cd.ef.gh`)).toBe(`${run} [masked:KEY]`);
});

test('a typed secret that holds a key does not hide its leak, and one that only shares a piece is none', () => {
  const key = 'madeUp0123456789Key-abcdef';
  const typed = [`{ "apiKey": "${key}" }`, `${key.slice(0, 16)}Other987654`];
  const masker = maskerOf(key);
  masker.learn(typed.map((value) => ({ name: 'body', value, role: 'quiet' })));
  expect(typed.map((text) => masker.sightingsIn(`got ${text}`).map(({ variable }) => variable))).toEqual([['KEY'], []]);
});

test.each(['Kx7mQ@2vLp9#zRt4', 'Kx7"mQ2vLp9z', 'Tr0ub\\dor <9x>!k', 'Grüße-2Käfer#9'])(
  '%s is found when it was escaped, and then put in base64',
  (value) => {
    for (const text of [
      `id:${encodeURIComponent(value)}`,
      `${new URLSearchParams({ pw: value })}`,
      JSON.stringify({ pw: value }),
    ]) {
      const encoded = Buffer.from(text).toString('base64');
      expect(maskerOf(value).mask(`got ${encoded}`)).toMatch(/^got \w{0,10}\[masked:KEY\][\w=]{0,8}$/);
    }
  },
);
