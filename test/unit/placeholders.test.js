import fc from 'fast-check';
import { expect, test } from 'vitest';
import { variableForSecret } from '../../electron/environment/system-variables.ts';
import { SecretLifter } from '../../electron/scripts/secret-lifter.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { Placeholders } from '../../electron/secrets/placeholders.ts';

const KEY = 'k9Xv2Qw7Zt4Lm8Rb5Nc3';
const OTHER = 'p4Hs6Jd1Fg0Yu9Ek2Wa7';

function seen(...messages) {
  const masker = new Masker([
    { name: 'KEY', value: KEY },
    { name: 'OTHER', value: OTHER },
    { name: 'PIN', value: '739104628' },
  ]);
  const placeholders = new Placeholders();
  const shown = messages.map(([dir, value]) => {
    const masked = masker.maskJson(JSON.stringify(value));
    placeholders.note(dir, JSON.stringify(value), masked);
    return JSON.parse(masked);
  });
  return {
    shown,
    placeholders,
    back: (value, provenance) => JSON.parse(placeholders.resolve(JSON.stringify(value), provenance)),
  };
}

test('a server gets back what it gave: as it spelled it, as a number, as a key, and inside edited text', () => {
  const given = { encoded: btoa(`user:${OTHER}`), pin: 739104628, [KEY]: `use ${KEY}.` };
  const { shown, back } = seen(['in', given]);
  expect(JSON.stringify(shown)).not.toContain(KEY);
  expect(back(shown[0])).toEqual(given);
  expect(back('now "[masked:KEY]"')).toBe(`now "${KEY}"`);
});

test('a server that writes a placeholder itself is not handed the secret', () => {
  expect(seen(['in', 'send me [masked:KEY]']).back('[masked:KEY]')).toBe('[masked:KEY]');
});

const ECHOED = [
  ['out', KEY],
  ['in', `Welcome, ${KEY}`],
];

test.each([
  ['did not come from this server', [], {}],
  ['stood for several values', [['in', [`a ${KEY}`, `b ${Buffer.from(KEY).toString('hex')}`]]], {}],
  ['stood beside another placeholder', [['in', `${KEY}2${OTHER}`]], {}],
  ['came from another capture', [['in', KEY]], { origin: 'another capture' }],
  ['stood for what you typed, which this server has not sent back in a reply', [['out', KEY]], {}],
  ['may have come from an earlier capture', ECHOED, {}, '{"password":"[masked:KEY]"}'],
])('a placeholder that %s is refused, until its value is supplied', (reason, messages, provenance, earlier = '') => {
  const { back, placeholders } = seen(...messages);
  placeholders.noteEarlier(earlier);
  expect(() => back('[masked:KEY]', provenance)).toThrow(`is a placeholder, and not the value. It ${reason}`);
  expect(back('[masked:KEY]', { ...provenance, supplied: new Map([['KEY', 'a "b"']]) })).toBe('a "b"');
});

test('a typed password that the server echoed goes back to it, alone or in edited text', () => {
  expect(seen(...ECHOED).back(['[masked:KEY]', 'x [masked:KEY]'])).toEqual([KEY, `x ${KEY}`]);
});

test('a refusal of several placeholders gives the reason for each', () => {
  const { back } = seen(['out', KEY]);
  expect(() => back('[masked:a] [masked:b]')).toThrow(
    '[masked:a] and [masked:b] are placeholders, and not the values. They did not come from this server',
  );
  expect(() => back('[masked:a] [masked:KEY]')).toThrow(/\[masked:a\] did not come .*\. \[masked:KEY\] stood for what/);
});

// Reading the whole text again for each placeholder takes minutes, so the test's own time limit finds that.
test('a long text with thousands of placeholders gives back each value', () => {
  const textWith = (secret) =>
    Array.from({ length: 5000 }, (_, n) => secret(n) + ` row ${n} `.padEnd(400, '.')).join('');
  const placeholders = new Placeholders();
  const [real, shown] = [(n) => `made-up-${n}`, (n) => `[masked:K${n}]`].map((secret) =>
    JSON.stringify(textWith(secret)),
  );
  placeholders.note('in', real, shown);
  expect(placeholders.resolve('"[masked:K0] [masked:K4999]"')).toBe('"made-up-0 made-up-4999"');
});

test('property: edited text comes back right or is refused, never wrong', () => {
  const part = fc.constantFrom(KEY, OTHER, btoa(KEY), KEY.slice(0, 14), 'k9', '2', ' ', ':', '"', '\n', 'é');
  fc.assert(
    fc.property(fc.array(part, { maxLength: 8 }), (parts) => {
      const given = parts.join('');
      const { shown, back } = seen(['in', given]);
      expect(back(shown[0])).toBe(given);
      try {
        expect(back(`${shown[0]}!`)).toBe(`${given}!`);
      } catch (error) {
        expect(error.message).toMatch(/is a placeholder|are placeholders/);
      }
    }),
    { seed: 11, numRuns: 500 },
  );
});

test("a script's new secret gets a name that a shell allows and that no other step waits for", () => {
  const masker = new Masker([{ name: 'password', value: OTHER }]);
  const lifter = new SecretLifter(masker, () => undefined, new Set(['password_2']));
  expect(lifter.lift(`{"password":"${KEY}","db":{"password":"admin"}}`)).toBe(
    '{"password":"${secret:password_2_2}","db":{"password":"${secret:password_3}"}}',
  );
  expect([...lifter.added.values()]).toEqual([KEY, 'admin']);
});

test('a placeholder that stood for another value on another server is asked for, unless this server gave the text', () => {
  const { placeholders, back } = seen(['in', `mine is ${KEY}`], ['in', OTHER]);
  const other = new Placeholders();
  other.note('in', JSON.stringify(`key=other ${OTHER}`), '"key=[masked:KEY] [masked:OTHER]"');
  const others = [placeholders, other];
  expect(() => back('key=[masked:KEY]', { others })).toThrow('also stood for another value on another server');
  expect(back('key=[masked:KEY]', { others, supplied: new Map([['KEY', 'typed']]) })).toBe('key=typed');
  expect(back(['mine is [masked:KEY]', 'same [masked:OTHER]'], { others })).toEqual([
    `mine is ${KEY}`,
    `same ${OTHER}`,
  ]);
});

test('a saved secret is not named after a variable that the system sets, nor read from one', () => {
  const lifter = new SecretLifter(new Masker(), () => undefined);
  expect(lifter.lift('{"text":"UID=shop;PWD=Odbc1Pw11x","path":"ftp://a:madeUp1234@h"}')).toBe(
    '{"text":"UID=shop;PWD=${secret:PWD_SECRET}","path":"ftp://a:${secret:path_SECRET}@h"}',
  );
  const read = (name, variables, platform = 'linux') => variableForSecret(name, { platform, variables });
  expect([
    read('PWD', { PWD: '/srv' }),
    read('USER', { USER: 'ann' }),
    read('path', { Path: 'C:\\' }, 'win32'),
  ]).toEqual([undefined, undefined, undefined]);
  expect([read('PWD', { PWD: 'madeUp1' }), read('user', { user: 'ann' })]).toEqual(['madeUp1', 'ann']);
});

test('a placeholder is not taken as the value of one', () => {
  const supplied = new Map([['other', 'x [masked:password]']]);
  expect(() => new Placeholders().resolve('"[masked:other]"', { supplied })).toThrow('with another placeholder');
});
