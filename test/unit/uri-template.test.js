import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pageWarning } from '../../electron/protocol/page-warning.ts';
import { expandTemplate, templateVariables } from '../../shared/uri-template.ts';

const SEEDED = { seed: 6570, numRuns: 300 };
const VALUES = new Map(Object.entries({ a: 'x y', path: '/b/c', empty: '', list: 'p,q', odd: "50%!'é🙂" }));

test.each([
  ['{a}', 'x%20y'],
  ['{path}', '%2Fb%2Fc'],
  ['{+path}/d', '/b/c/d'],
  ['{#path,a}', '#/b/c,x%20y'],
  ['f{.a,none}', 'f.x%20y'],
  ['{/list*,a:1}', '/p/q/x'],
  ['{;a,empty}', ';a=x%20y;empty'],
  ['{?a,none,empty}{&list*}', '?a=x%20y&empty=&list=p&list=q'],
  ['d{?none}', 'd'],
  ['{odd}', '50%25%21%27%C3%A9%F0%9F%99%82'],
  ['{+odd:4}', '50%25!'],
  ['{unclosed', '{unclosed'],
])('%s expands to %s', (template, uri) => {
  expect(expandTemplate(template, VALUES)).toBe(uri);
});

test('a variable is required where the URI would have a hole without it', () => {
  expect(templateVariables('x://{a}/{+b}{/c*}{?a,d:3}')).toEqual([
    { name: 'a', required: true, list: false },
    { name: 'b', required: true, list: false },
    { name: 'c', required: false, list: true },
    { name: 'd', required: false, list: false },
  ]);
});

test('any value comes back out of a simple expansion, and changes nothing around it', () => {
  fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (value) => {
      const expanded = expandTemplate('{v}', new Map([['v', value]]));
      expect(expanded).toMatch(/^[\w.~%-]*$/);
      expect(decodeURIComponent(expanded)).toBe(value);
    }),
    SEEDED,
  );
});

test('junk, lone surrogates included, is expanded without a throw', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'{}+#./;?&*:,a1%'.split(''), '\ud800') });
  fc.assert(
    fc.property(junk, junk, (template, value) => {
      const values = new Map(templateVariables(template).map(({ name }) => [name, value]));
      expect(expandTemplate(template, values)).toBeTypeOf('string');
    }),
    SEEDED,
  );
});

test.each([
  ['https://example.test/pay', undefined],
  ['http://127.0.0.1:8080/', undefined],
  ['http://example.test/', 'The connection to this page is not encrypted.'],
  ['https://bank.test@other.test/', 'What stands before the @ is not the site. The site is other.test.'],
  ['https://аpple.test/', "The site's name has letters that may imitate others: xn--pple-43d.test."],
  ['file:///notes.txt', 'This is not a web address.'],
  ['pay here', 'This is not a valid address.'],
])('the warning about a visit to %s', (address, warning) => {
  expect(pageWarning(address)).toBe(warning);
});
