import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskEntry } from '../../electron/capture/exports.ts';
import { AudienceMasker } from '../../electron/secrets/audience-masker.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { MachinePaths } from '../../electron/sharing/machine-paths.ts';
import { PageMasker } from '../../electron/sharing/page-masker.ts';
import { MASKED } from '../../shared/entries.ts';
import { toProblem } from '../../shared/failure.ts';
import { keyOfRequest } from '../../shared/shared-page.ts';

const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const paths = () => new MachinePaths(['/shows/spring launch', '/tmp', 'D:\\My demos'], ['scratch', 'dev']);
const masker = (words = ['Initech']) =>
  new PageMasker({ homes: ['/home/marisol'], users: ['marisol', 'root'], words }, paths());
const base64 = (text) => Buffer.from(text).toString('base64');

test.each([
  ['at run (/home/ann/clients/x/server.js:10:5)', 'at run (@/server.js:10:5)'],
  ['at file:///opt/x/node_modules/zod/lib/index.js:3:1', 'at file://@/node_modules/zod/lib/index.js:3:1'],
  ['File "/elsewhere/api/main.py", line 3', 'File "@/main.py", line 3'],
  ['at /elsewhere/api/main.ts:3:1', 'at @/main.ts:3:1'],
  ['/usr/bin/node dist/server.js --flag', '@/node dist/server.js --flag'],
  ['Cannot read /scratch/ann/notes.', 'Cannot read @.'],
  ['cwd /home/ann.lee', 'cwd @'],
  ['/Users/Ann Lee/My Projects/x/a.js is gone', '@/a.js is gone'],
  ['in /shows/spring launch, and', 'in @, and'],
  ['in /tmp', 'in @'],
  ['Allowed:\n/srv/my old notes\nand more', 'Allowed:\n@\nand more'],
  ["open '/srv/my notes' failed", "open '@' failed"],
  ['/srv/notes does not exist', '@ does not exist'],
  ['C:\\Program Files (x86)\\node\\node.exe ended', '@\\node.exe ended'],
  ['C:\\temp\\notes', '@'],
  ['{"at":"C:\\\\Users\\\\ann\\\\a.js","b":1}', '{"at":"@\\\\a.js","b":1}'],
  ['file:///C:/Users/ann/a.js', 'file://@/a.js'],
  ['d:/clients/x', '@'],
  ['in D:\\My demos now', 'in @ now'],
  ['\\\\files\\team\\plan.txt', '@\\plan.txt'],
  ['a\\n/var/folders/zz/T/x\\nb', 'a\\n@\\nb'],
  ['\\/home\\/ann\\/caf\\u00e9\\/a.txt', '@\\/a.txt'],
  ['?file=%2Fhome%2Fann%2Fa.txt&b=1', '?file=@%2Fa.txt&b=1'],
  ['\u001b[36m/srv/api/a.js\u001b[0m', '\u001b[36m@/a.js\u001b[0m'],
  ['[masked:home]/clients/x/a.js', '@/a.js'],
  ['~/clients/x/a.js', '@/a.js'],
  ['/home/ann/app/[id]/(shop)/page.tsx', '@/page.tsx'],
  ['sqlite:////var/lib/x/a.db', 'sqlite:///@/a.db'],
  ['gcc -I/home/jo/clients/inc', 'gcc -I@'],
  [
    'Saved to **/opt/acme/a.csv**, */opt/acme/b.csv* and </opt/acme/c.csv>',
    'Saved to **@/a.csv**, *@/b.csv* and <@/c.csv>',
  ],
  ['**~/acme/a.csv**', '**@/a.csv**'],
  ['See _**C:\\acme\\a.csv**_', 'See _**@\\a.csv**_'],
  ['gcc -L/opt/clients/lib', 'gcc -L@'],
  ['http://127.0.0.1:5173/@fs/srv/jo/a.js', 'http://127.0.0.1:5173/@fs@/a.js'],
  ['import "/@fs/srv/jo/a.js"', 'import "@/a.js"'],
  ['vscode://file/opt/jo/a.js:3', 'vscode://file@/a.js:3'],
  ['--- a/srv/jo/diff', '--- a@'],
  ['../../home/jo/x', '../..@'],
  ['host/Users/jo', 'host@'],
  ['in /backup/home/jo/x', 'in @'],
  ['PATH=/opt/a/b:/opt/c:/opt/a/b', 'PATH=@:[masked:path.2]:@'],
])('the folders in %j are hidden', (text, hidden) => {
  expect(paths().hide(text)).toBe(hidden.replace(/@(?!fs)/g, '[masked:path]'));
});

test.each([
  'tools/call and/or 1/2/2027',
  'POST /mcp, GET /users/7/orders',
  'https://example.com/opt/tmp/a.js:3',
  'src/**/lib/a/b.js and my_/opt/a/b',
  'ui://app/home/view.html',
  '#/properties/home/type',
  '> /dev/null',
  '~/.aws/credentials',
  'Q:\\nA',
])('%j is left as it is', (text) => {
  expect(paths().hide(text)).toBe(text);
});

test('property: JSON stays JSON, and no folder is left in it', () => {
  const around = fc.string({ unit: fc.constantFrom(...'a \n"\\/:(é%'.split('')), maxLength: 8 });
  const path = fc.constantFrom('/home/ann/quiet/a.js', 'C:\\Users\\ann\\quiet\\a.js', '/shows/spring launch/quiet');
  fc.assert(
    fc.property(around, path, around, fc.boolean(), (before, middle, after, nested) => {
      const text = `${before} ${middle}\n${after}`;
      const masked = masker().maskJson(JSON.stringify({ text: nested ? JSON.stringify([text]) : text }));
      expect(JSON.parse(masked).text).not.toMatch(/ann|quiet|launch/);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test('long runs of slashes and names stall nothing', () => {
  for (const piece of ['/', '/a b', '\\', 'C:\\a ', '/a', '%2F', '/home/a b c d e '])
    expect(paths().hide(piece.repeat(20_000))).not.toContain('/home/a');
});

test('text in base64 is masked, and a picture is not touched', () => {
  const picture = Buffer.from([0x89, 0xff, ...Buffer.from('Initech')]).toString('base64');
  const masked = masker().maskJson(JSON.stringify({ blob: base64('Initech, in /srv/a/b'), data: picture }));
  expect(JSON.parse(masked)).toEqual({ blob: base64('[masked:hidden], in [masked:path]'), data: picture });
});

test('a text blob is masked in UTF-16 with a mark, and left out of a page in an encoding that is not known', () => {
  const text = 'Initech,Köln\r\n/srv/a/b,password=Tr0ub4dorXx9\r\n';
  const through = (used, bytes, mimeType = 'text/csv') => {
    const masked = used.maskJson(JSON.stringify({ blob: bytes.toString('base64'), mimeType }));
    return Buffer.from(JSON.parse(masked).blob, 'base64');
  };
  const marked = () => Buffer.from(`\ufeff${text}`, 'utf16le');
  for (const masked of [through(masker(), marked()), through(masker(), marked().swap16()).swap16()])
    expect(masked.toString('utf16le').replace(MASKED, '@')).toBe('\ufeff@,Köln\r\n@,password=@\r\n');
  const latin = Buffer.from(text, 'latin1');
  for (const [bytes, type] of [[latin], [latin, 'application/vnd.ms-excel'], [Buffer.from('Initech', 'utf16le')]])
    expect(through(masker(), bytes, type).toString()).toMatch(/^\[masked:unreadable] This text was left out/);
  const exported = through(new OutboundMasker(), latin).toString('latin1');
  expect(exported.replace(MASKED, '@')).toBe(text.replace('Tr0ub4dorXx9', '@'));
  const picture = Buffer.from('\x89PNG\r\n\x1a\n\0\0Initech', 'latin1');
  expect(through(masker(), picture, 'image/png')).toEqual(picture);
});

test('keys that are masked alike stay apart', () => {
  const masked = masker().maskJson('{"initech": 1, "INITECH": {"Initech": ["initech", "INITECH"]}}');
  expect(masked.replace(MASKED, '@')).toBe('{"@": 1, "@ (2)": {"@": ["@", "@"]}}');
});

test('base64 in which a capture has masked a secret is masked on both sides of it', () => {
  const captured = new Masker([{ name: 'KEY', value: TOKEN }]);
  const audience = () => new AudienceMasker({ homes: [], users: [], words: ['Initech'] });
  for (const [make, left] of [
    [masker, /Initech|srv|tr0ub/],
    [audience, /Initech|tr0ub/],
    [() => new OutboundMasker(), /tr0ub/],
  ])
    for (const gap of ['', 'a', 'aa']) {
      const text = `Initech ${gap}key=${TOKEN}\n${gap}Initech é ${TOKEN}\n/srv/a/b\nDB_PASSWORD=tr0ub4dor99\n`;
      const { blob } = JSON.parse(make().maskJson(captured.maskJson(JSON.stringify({ blob: base64(text) }))));
      const decoded = Buffer.from(blob, 'base64').toString();
      expect(decoded).toMatch(/key=\[masked:KEY\]\n.* é \[masked:KEY\]\n.*\nDB_PASSWORD=\[masked:.*\]\n$/);
      expect(decoded).not.toMatch(left);
    }
});

test('base64 is masked when it is wrapped or escaped', () => {
  const encoded = base64('??? >>> Initech');
  for (const written of [encoded.replace(/.{8}/g, '$&\\n'), encoded.replace('/', '\\/').replace('+', '\\u002B')])
    expect(masker().maskJson(`{"content":"${written}"}`)).toBe(`{"content":"${base64('??? >>> [masked:hidden]')}"}`);
});

test('millions of lines under a name for bytes overflow nothing', () => {
  const json = JSON.stringify({ data: `${'\n'.repeat(3e6)} x` });
  expect(new OutboundMasker().maskJson(json) === json).toBe(true);
});

const named = masker(["O'Brien & Sons", 'Müller Bau', 'Coca-Cola', '華為', '삼성', '山田 太郎', 'IBM']);
test.each([
  ['&lt;O&#39;Brien &amp; Sons&gt;', '&lt;@&gt;'],
  ['O&amp;#x27;Brien &amp;amp; Sons, O’Brien & Sons, O&rsquo;Brien&nbsp;& Sons', '@, @, @'],
  ['M&uuml;ller Bau &amp; M&#252;ller Bau &x; M\\u0026uuml;ller Bau', '@ &amp; @ &x; @'],
  ['Coca‑Cola, coca cola', '@, @'],
  ['müller-bau, müller_bau, MüllerBau', '@, @, @'],
  ['**Müller** Bau, <b>Müller</b> Bau', '**@**, <b>@</b>'],
  ['\x1b[1mMüller\x1b[0m Bau \x1b[1mIBM', '\x1b[1m@\x1b[0m \x1b[1m@'],
  ['<br>&#x2F;home&#x2F;jane&#x2F;b.js &amp; /srv/M&ouml;bel/a', '<br>@/b.js &amp; @'],
  ['華為技術の注文、中国華為', '@技術の注文、中国@'],
  ['삼성은 山田太郎様 IBMの注文をmarisolさんに', '@은 @様 @の注文を@さんに'],
  ['文件在/home/jane/a.txt', '文件在@/a.txt'],
  ['for Müller B… and M&uuml;ller… and O’Brien &am…', 'for @… and @… and @…'],
  ['IBMX, Loading…, R&amp;D', 'IBMX, Loading…, R&amp;D'],
])('in %j, a name or a path is hidden however it is written', (text, hidden) => {
  expect(named.mask(text).replace(MASKED, '@')).toBe(hidden);
  expect(JSON.parse(named.maskJson(JSON.stringify(text))).replace(MASKED, '@')).toBe(hidden);
});

test('a text that was shortened before it was masked shows no telling start of what it hid', () => {
  const hidden = { homes: ['/home/marisol'], users: [], words: ['Umbrella Corporation'] };
  for (const audience of [new AudienceMasker(hidden), new PageMasker(hidden, paths())])
    for (const value of ['Umbrella Corporation', '/home/marisol', TOKEN, 'postgres://app:hunterTwo@db/x'])
      for (let kept = 1; kept < value.length; kept++) {
        const { message } = toProblem(new Error(`${' '.repeat(1000 - kept)}${value} and more`), (text) => text);
        expect(audience.mask(message).trim()).not.toMatch(/Umbr|Corp|\/ma|madeU|:hu/);
      }
});

test('an App is answered whether it took a hidden word from its code or from a result', () => {
  const hiding = masker(['Initech', 'Globex']);
  const params = '{"name":"pick","arguments":{"id":"Globex-A"}}';
  const inCode = /<script>(.*)<\/script>/.exec(hiding.maskPage(`<script>${params}</script>`))[1];
  expect(inCode).toContain('hidden_2-A');
  expect(keyOfRequest('tools/call', inCode)).toBe(keyOfRequest('tools/call', hiding.maskJson(params)));
});

test("an App's code is masked, and still runs", () => {
  const code = `const initechRoot = { root: /var/g.source, by: 'marisol', from: '/srv/a/b', key: '${TOKEN}', password: 'hunter2!' }; return initechRoot;`;
  const map = `//# sourceMappingURL=data:application/json;base64,${base64('{"sources":["/srv/a/b/app.ts"]}')}`;
  const page = masker().maskPage(`<p title="Initech">Initech</p><script>${code}\n${map}</script>`);
  expect(page).not.toMatch(/initech|marisol|srv|ghp_|hunter2/i);
  expect(page).toContain(base64('{"sources":["[masked:path]/app.ts"]}'));
  // oxlint-disable-next-line no-implied-eval
  expect(new Function(/<script>(.*)/.exec(page)[1])()).toMatchObject({ root: 'var', by: 'user' });
});

test("an entry's head is masked, and no hidden word breaks its form", () => {
  const line = '{"n":1,"t":0,"kind":"http","leak":["INITECH_KEY"],"exchange":{"url":"/exchange"}}';
  expect(JSON.parse(maskEntry(line, masker(['Initech', 'exchange'])))).toMatchObject({
    leak: ['[masked:hidden]_KEY'],
    exchange: { url: '/[masked:hidden.2]' },
  });
});
