import { createHash } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { StderrReader } from '../../electron/transports/stdio/stderr-reader.ts';
import { memoryTimeline } from '../support/engine.js';

const OWN = 'R7kq2XvB9mZt4LwP8cYd3NfH6jGs5TaE1uVx';
const TOKEN = `ghp_${OWN}`;
const maskerOf = (value) => new Masker([{ name: 'KEY', value }]);
const chunks = (items, size) =>
  Array.from({ length: Math.ceil(items.length / size) }, (_, index) => items.slice(index * size, (index + 1) * size));
const hash = (seed) => createHash('sha256').update(String(seed)).digest('base64url');

// The oracle knows nothing of the masker. A printed text is a list of cells, each with the place of the secret's
// character that it shows, if any. Whatever stands between two placeholders is traced back to those cells.
const shows = (text, place) => ({ text, place });
const noise = (text) => ({ text });
const spell = (rewrite) => (cells) => cells.map((cell) => ({ ...cell, text: rewrite(cell.text) }));
const textOf = (cells) => cells.map(({ text }) => text).join('');

function longestSurvivingRun(cells, masked) {
  const printed = textOf(cells);
  const kept = new Uint8Array(printed.length);
  const parts = masked.split('[masked:KEY]');
  let from = 0;
  for (const [index, part] of parts.entries()) {
    const at = index === parts.length - 1 ? printed.length - part.length : printed.indexOf(part, from);
    expect(printed.slice(at, at + part.length)).toBe(part);
    kept.fill(1, at, at + part.length);
    from = at + part.length + 1;
  }
  const survivors = new Set();
  let at = 0;
  for (const { text, place } of cells) {
    if (place !== undefined && kept.subarray(at, at + text.length).every(Boolean)) survivors.add(place);
    at += text.length;
  }
  const runFrom = (place) => (survivors.has(place) ? 1 + runFrom(place + 1) : 0);
  return Math.max(0, ...Array.from(survivors, runFrom));
}

const bytesAs = (radix, width, after) =>
  spell((text) => text.charCodeAt(0).toString(radix).padStart(width, '0') + after);
const HTML = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#x27;' };
const SPELLINGS = {
  plain: (cells) => cells,
  html: spell((text) => HTML[text] ?? text),
  shell: spell((text) => (text === "'" ? `'"'"'` : text)),
  backslashed: spell((text) => text.replace(/\W/, '\\$&')),
  csv: spell((text) => text.replace('"', '""')),
  sql: spell((text) => text.replace("'", "''")),
  json: spell((text) => JSON.stringify(text).slice(1, -1)),
  url: spell(encodeURIComponent),
  'od -c': spell((text) => text.padStart(4)),
  hex: bytesAs(16, 2, ''),
  'spaced hex': bytesAs(16, 2, ' '),
  decimal: bytesAs(10, 0, ', '),
  octal: bytesAs(8, 3, ' '),
  'Python list': spell((text) => (text === "'" ? `"'", ` : `'${text}', `)),
  'JSON list': spell((text) => `${JSON.stringify(text)},`),
  'UTF-16': spell((text) => `${text}\0`),
  'UTF-16, escaped': spell((text) => `${text}\\0`),
  'UTF-16 in hex': bytesAs(16, 2, '00'),
  'UTF-16 by BitConverter': bytesAs(16, 2, '-00-'),
  'UTF-16 in decimal': bytesAs(10, 0, ', 0, '),
};
const LINE_BREAKS = [
  '\n',
  '\r\n        ',
  '    server.py:41\n                    ',
  ' │\n│ ',
  "'\n '",
  ' \\\n  ',
  '\n[warn] (worker) ',
];

const generated = (alphabet) =>
  fc.tuple(fc.nat(), fc.integer({ min: 12, max: 64 })).map(([seed, length]) =>
    Array.from(createHash('sha512').update(`${seed}`).digest(), (byte) => alphabet[byte % alphabet.length])
      .slice(0, length)
      .join(''),
  );
const LETTERS = 'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789';
const printings = fc.record({
  secret: fc.oneof(...[LETTERS, `${LETTERS}&'"$<>!#*+/=-_.,`, '0123456789abcdef'].map(generated)),
  spelling: fc.constantFrom(...Object.keys(SPELLINGS)),
  cut: fc.tuple(fc.nat(), fc.nat()),
  width: fc.integer({ min: 12, max: 70 }),
  firstWidth: fc.integer({ min: 1, max: 70 }),
  lineBreak: fc.constantFrom(...LINE_BREAKS),
  colourEvery: fc.constantFrom(0, 0, 1, 5),
});

function print({ secret, spelling, cut, width, firstWidth, lineBreak, colourEvery }) {
  const length = 12 + (cut[0] % (secret.length - 11));
  const from = cut[1] % (secret.length - length + 1);
  // The manual's limit: with other text between them, one of two parts needs six letters besides quotes and commas.
  const parts = [
    secret.slice(from, from + length).slice(0, firstWidth),
    secret.slice(from + firstWidth, from + length),
  ];
  fc.pre(!/\w|│/.test(lineBreak) || parts.some((part) => part.replace(/["',]/g, '').length >= 6));
  const cells = SPELLINGS[spelling](Array.from(secret, shows).slice(from, from + length));
  const coloured = (line) =>
    colourEvery ? chunks(line, colourEvery).flatMap((run) => [noise('\x1b[1;32m'), ...run, noise('\x1b[0m')]) : line;
  const lines = [cells.slice(0, firstWidth), ...chunks(cells.slice(firstWidth), width)];
  return [noise('using key: '), ...lines.flatMap((line) => [...coloured(line), noise(lineBreak)]), noise('(done)')];
}

test('property: no run of 12 survives cutting, quoting, dumping, colouring and wrapping, in text or JSON', () => {
  fc.assert(
    fc.property(printings, (printing) => {
      const cells = print(printing);
      const masker = maskerOf(printing.secret);
      const seen = [];
      expect(longestSurvivingRun(cells, masker.maskText(textOf(cells), seen))).toBeLessThan(12);
      expect(seen[0]?.variable).toBe('KEY');
      const { text } = JSON.parse(masker.maskJson(JSON.stringify({ text: textOf(cells) })));
      expect(longestSurvivingRun(cells, text)).toBeLessThan(12);
    }),
    { seed: 11, numRuns: 1000 },
  );
});

test('property: no run of 12 survives in lines that arrive apart', () => {
  fc.assert(
    fc.property(printings, (printing) => {
      const cells = print(printing);
      const { timeline, texts } = memoryTimeline([{ name: 'KEY', value: printing.secret }]);
      for (const text of textOf(cells).split('\n')) timeline.report({ kind: 'stderr', text });
      expect(longestSurvivingRun(cells, texts('stderr').join('\n'))).toBeLessThan(12);
    }),
    { seed: 12, numRuns: 500 },
  );
});

test.each([
  ['cut short', `${TOKEN.slice(0, 30)}...`, '#...'],
  ['folded, with a short tail', `${TOKEN.slice(0, 38)}  app.py:7\n    ${TOKEN.slice(38)}`, '#  app.py:7\n    #'],
  ['folded, with a short head', `key=${TOKEN.slice(0, 3)}  app.py:7\n    ${TOKEN.slice(3)}`, 'key=#  app.py:7\n    #'],
  ['as 11 characters', OWN.slice(0, 11), OWN.slice(0, 11)],
  ['as its prefix and 8 more', TOKEN.slice(0, 12), TOKEN.slice(0, 12)],
  [
    'through xxd',
    '00000000: 4749 5448 5542 5f54 4f4b 454e 3d67 6870  GITHUB_TOKEN=ghp\n00000010: 5f52 376b 7132 5876 4239 6d5a 7434 4c77  _R7kq2XvB9mZt4Lw\n00000020: 5038 6359 6433 4e66 4836 6a47 7335 5461  P8cYd3NfH6jGs5Ta\n00000030: 4531 7556 780a                           E1uVx.\n',
    '00000000: 4749 5448 5542 5f54 4f4b 454e 3d#  GITHUB_TOKEN=#\n00000010: #  #\n00000020: #  #\n00000030: #0#.\n',
  ],
  [
    'through xxd -i',
    '  0x47, 0x49, 0x54, 0x48, 0x55, 0x42, 0x5f, 0x54, 0x4f, 0x4b, 0x45, 0x4e,\n  0x3d, 0x67, 0x68, 0x70, 0x5f, 0x52, 0x37, 0x6b, 0x71, 0x32, 0x58, 0x76,\n  0x42, 0x39, 0x6d, 0x5a, 0x74, 0x34, 0x4c, 0x77, 0x50, 0x38, 0x63, 0x59,\n  0x64, 0x33, 0x4e, 0x66, 0x48, 0x36, 0x6a, 0x47, 0x73, 0x35, 0x54, 0x61,\n  0x45, 0x31, 0x75, 0x56, 0x78, 0x0a\n',
    '  0x47, 0x49, 0x54, 0x48, 0x55, 0x42, 0x5f, 0x54, 0x4f, 0x4b, 0x45, 0x4e,\n  0x3d, 0x#, 0x0a\n',
  ],
  [
    'through hexdump -C',
    '00000000  47 49 54 48 55 42 5f 54  4f 4b 45 4e 3d 67 68 70  |GITHUB_TOKEN=ghp|\n00000010  5f 52 37 6b 71 32 58 76  42 39 6d 5a 74 34 4c 77  |_R7kq2XvB9mZt4Lw|\n00000020  50 38 63 59 64 33 4e 66  48 36 6a 47 73 35 54 61  |P8cYd3NfH6jGs5Ta|\n00000030  45 31 75 56 78 0a                                 |E1uVx.|\n00000036\n',
    '00000000  47 49 54 48 55 42 5f 54  4f 4b 45 4e 3d #  |GITHUB_TOKEN=#|\n00000010  #  |#|\n00000020  #  |#|\n00000030  # 0a                                 |#.|\n00000036\n',
  ],
  [
    'through od',
    '0000000 044507 044124 041125 052137 045517 047105 063475 070150\n0000020 051137 065467 031161 073130 034502 055155 032164 073514\n0000040 034120 054543 031544 063116 033110 043552 032563 060524\n0000060 030505 053165 005170\n0000066\n',
    '0000000 044507 044124 041125 052137 045517 047105 #\n0000020 #\n0000040 #\n0000060 #\n0000066\n',
  ],
  [
    'through od -c',
    '0000000   G   I   T   H   U   B   _   T   O   K   E   N   =   g   h   p\n0000020   _   R   7   k   q   2   X   v   B   9   m   Z   t   4   L   w\n0000040   P   8   c   Y   d   3   N   f   H   6   j   G   s   5   T   a\n0000060   E   1   u   V   x  \\n\n0000066\n',
    '0000000   G   I   T   H   U   B   _   T   O   K   E   N   =   #\n0000020   #\n0000040   #\n0000060   #  \\n\n0000066\n',
  ],
  [
    'through od -tu1',
    '0000000  71  73  84  72  85  66  95  84  79  75  69  78  61 103 104 112\n0000020  95  82  55 107 113  50  88 118  66  57 109  90 116  52  76 119\n0000040  80  56  99  89 100  51  78 102  72  54 106  71 115  53  84  97\n0000060  69  49 117  86 120  10\n0000066\n',
    '0000000  71  73  84  72  85  66  95  84  79  75  69  78  61 #\n0000020  #\n0000040  #\n0000060  #  10\n0000066\n',
  ],
])('a token %s', (_, printed, expected) => {
  expect(maskerOf(TOKEN).mask(printed).replaceAll('[masked:KEY]', '#')).toBe(expected);
});

const PHRASES = ['correct horse battery staple mango', 'a bad cafe faded 12 be dead face', 'my 10 cats ate 20 Figs!'];
const hexOf = (bytes, separator) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join(separator);
const lettersOf = (bytes, other = '.') => bytes.toString('latin1').replace(/[^ -~]/g, other);
const offset = (at, radix, width) => at.toString(radix).padStart(width, '0');
const DUMP_LINES = {
  'od -t x1z': (bytes, at) => `${offset(at, 8, 7)} ${hexOf(bytes, ' ').padEnd(47)}  >${lettersOf(bytes)}<`,
  xxd: (bytes, at) => `${offset(at, 16, 8)}: ${chunks(hexOf(bytes, ''), 4).join(' ').padEnd(39)}  ${lettersOf(bytes)}`,
  'Format-Hex': (bytes, at) =>
    `${offset(at, 16, 16)} ${hexOf(bytes, ' ').toUpperCase().padEnd(47)} ${lettersOf(bytes, ' ')}`,
};

test.each(Object.keys(DUMP_LINES))('%s shows a secret in neither column, wherever its lines are cut', (format) => {
  for (const secret of [OWN, '3f9a1c7e52bd4e089a61c47d20e8b5f3', ...PHRASES]) {
    const { mask } = maskerOf(secret);
    for (const encoding of ['utf8', 'utf16le'])
      for (let indent = 0; indent < 16; indent++) {
        const lines = chunks(Buffer.from(`${'='.repeat(indent)}${secret}\n`, encoding), 16);
        const masked = mask(lines.map((bytes, line) => DUMP_LINES[format](bytes, 16 * line)).join('\n'));
        const left = masked.replace(/^\w+:?|\n|\b00|00\b|[ .<>]/gm, '').toLowerCase();
        const runs = Array.from(secret.slice(11), (_, at) => secret.slice(at, at + 12).replaceAll(' ', ''));
        // Half of a run, since the other column parts the lines.
        const halves = runs
          .map((run) => run.slice(0, 6))
          .flatMap((half) => [half.toLowerCase(), hexOf(Buffer.from(half), '')]);
        expect(
          halves.filter((half) => left.includes(half)),
          masked,
        ).toEqual([]);
      }
  }
});

test('UTF-16 is masked in base64, in either byte order, at any alignment, cut and wrapped', () => {
  for (const secret of [OWN, PHRASES[0], 'Xk2-q7Zt', 'Pässwörd9-Xk2q7Zt4'])
    for (const lead of [0, 1, 2])
      for (const order of ['LE', 'BE']) {
        const bytes = Buffer.from(secret === OWN ? OWN.slice(7, 19) : secret, 'utf16le');
        const encoded = Buffer.concat([Buffer.alloc(lead), order === 'BE' ? bytes.swap16() : bytes]).toString('base64');
        for (const printed of [encoded, chunks(encoded, 20).join('\n  ')])
          expect(maskerOf(secret).mask(printed)).toMatch(/^\S{0,5}\[masked:KEY\][\s\w=]{0,8}$/);
      }
  const other = Buffer.from(`${OWN.slice(0, 10)} and ${OWN.slice(20, 30)}`, 'utf16le').toString('base64');
  expect(maskerOf(OWN).mask(other)).toBe(other);
});

test('in JSON, each byte or letter of an array and each line of a list becomes a placeholder', () => {
  const value = { id: 7, bytes: [1, ...Buffer.from(TOKEN)], letters: Array.from(TOKEN), lines: chunks(TOKEN, 9) };
  expect(JSON.parse(maskerOf(TOKEN).maskJson(JSON.stringify(value)))).toEqual({
    id: 7,
    bytes: [1, ...Array.from(TOKEN, () => '[masked:KEY]')],
    letters: value.letters.map(() => '[masked:KEY]'),
    lines: value.lines.map(() => '[masked:KEY]'),
  });
});

test.each([1, 3, 8, 13, 19])('a token sent %i characters to a notification is masked from the twelfth on', (size) => {
  const { timeline, entries } = memoryTimeline([{ name: 'KEY', value: OWN }]);
  const pieces = chunks(OWN, size);
  for (const [progress, message] of [...pieces, 'finished'].entries()) {
    const value = { jsonrpc: '2.0', method: 'notifications/progress', params: { progressToken: 1, progress, message } };
    timeline.message({ dir: 'in', text: JSON.stringify(value), value });
  }
  expect(entries.map(({ message, leak }) => [message.params.progress, message.params.message, leak])).toEqual([
    ...pieces.map((piece, at) => ((at + 1) * size < 12 ? [at, piece, undefined] : [at, '[masked:KEY]', ['KEY']])),
    [pieces.length, 'finished', undefined],
  ]);
});

test.each([
  ['a log’s data', (text) => ({ method: 'notifications/message', params: { level: 'info', data: { delta: text } } })],
  ['a notification of its own', (text) => ({ method: 'stream/chunk', params: { chunk: text, message: 'streaming' } })],
  ['results', (text, id) => ({ id, result: { content: [{ type: 'text', text }] } })],
])('a secret echoed one character a message in %s is masked from the twelfth on', (_, messageOf) => {
  const secret = `${OWN.slice(0, 14)}<é${OWN.slice(14)}`;
  const { timeline, entries } = memoryTimeline([{ name: 'KEY', value: secret }]);
  for (const [id, letter] of Array.from(`${secret}!`).entries()) {
    const value = messageOf(letter, id);
    // Go and Python escape these.
    const text = JSON.stringify(value).replace('<', '\\u003c').replace('é', '\\u00e9');
    timeline.message({ dir: 'in', text, value });
    const other = { method: 'notifications/progress', params: { progress: id, message: 'still working on it' } };
    timeline.message({ dir: 'in', text: JSON.stringify(other), value: other });
  }
  expect(entries.filter((__, index) => index % 2 === 0).map(({ message }) => message)).toEqual(
    Array.from(`${secret}!`).map((letter, id) => messageOf(id < 11 || letter === '!' ? letter : '[masked:KEY]', id)),
  );
});

test('the short texts of a list are not put end to end, and words beside a whole secret stay', () => {
  const { timeline, entries } = memoryTimeline([{ name: 'KEY', value: 'testuser' }]);
  const results = [{ tools: [{ name: 'test' }, { name: 'user' }] }, { text: 'ready' }, { text: 'as testuser' }];
  for (const [id, result] of results.entries())
    timeline.message({ dir: 'in', text: JSON.stringify({ id, result }), value: { id, result } });
  expect(entries.map(({ message }) => message.result)).toEqual(results.with(2, { text: 'as [masked:KEY]' }));
});

test('a short head is masked when its line is read together with the next', () => {
  const { timeline, texts } = memoryTimeline([{ name: 'KEY', value: TOKEN }]);
  new StderrReader(timeline).push(`INFO key ${TOKEN.slice(0, 9)}  app.py:7\n     ${TOKEN.slice(9)}\nready\n`);
  expect(texts('stderr')).toEqual(['INFO key [masked:KEY]  app.py:7', '     [masked:KEY]', 'ready']);
});

const jwt = (claims) => `eyJhbGciOiJIUzI1NiIsInR5cCI6IkpXVCJ9.${btoa(claims).replaceAll('=', '')}.${hash(claims)}`;
const pem = (seed) => `-----BEGIN OPENSSH PRIVATE KEY-----\n${hash(seed)}\n-----END OPENSSH PRIVATE KEY-----`;

test.each([
  [`postgresql://reporting:${OWN}@db.shop.example:5432/orders`, 'postgresql://reporting@db.shop.example:5432/orders'],
  [`https://hooks.shop.example/services/${OWN}`, 'see https://hooks.shop.example/services/help'],
  [`Server=db7.shop.example;Database=orders2024;PWD=${OWN}`, 'Server=db7.shop.example;Database=orders2024;PWD='],
  [`sk-ant-api03-${OWN}`, 'keys begin with sk-ant-api03-'],
  [jwt('{"sub":"first"}'), jwt('{"iss":"other"}')],
  [pem(1), pem(2)],
  ['development-secret-key', 'the development-secret is in the development settings'],
  ['the quick brown fox jumps', 'the quick brown dog'],
  ['development production horse', 'development builds\nare not for production\nor a horse'],
  ['changeme', 'please change me'],
])('%j is masked, and text that shares its common parts is not', (secret, ordinary) => {
  expect([secret, ordinary].map(maskerOf(secret).mask)).toEqual(['[masked:KEY]', ordinary]);
});

test('digits here and there in a list of numbers are no piece, and twelve in a row are', () => {
  const { mask } = maskerOf('48151623420815777');
  const apart = '[4,8,15,16,0,0,9,23,42,0,8,9]';
  expect([apart, '[4,8,1,5,1,6,2,3,4,2,0,8,9]'].map(mask)).toEqual([apart, '[[masked:KEY],9]']);
});

test('a long piece of a phrase is masked, and so is all of it on two lines', () => {
  const { mask } = maskerOf('correct horse battery staple');
  expect(mask('correct horse battery st...')).toBe('[masked:KEY]...');
  expect(mask('correct horse  app.py:7\n  battery staple')).toBe('[masked:KEY]  app.py:7\n  [masked:KEY]');
});

test('a phrase is masked when it is wrapped over more lines', () => {
  const { mask } = maskerOf('correct horse battery staple mango');
  expect(mask('| correct horse |\n| battery staple |\n| mango |')).toBe('| [masked:KEY] |\n'.repeat(3).trim());
});

test('hex is masked in either case, and wrapped inside longer hex', () => {
  const hex = '3f9a1c7e52bd4e089a61c47d20e8b5f3';
  const printed = [hex.toUpperCase(), `00000000${hex.slice(0, 8)}\n${hex.slice(8)}0000`, `0000${hex.slice(4, 12)}0000`];
  expect(printed.map(maskerOf(hex).mask)).toEqual(['[masked:KEY]', '00000000[masked:KEY]0000', printed[2]]);
});

test('bytes are masked when Java prints them, with signs', () => {
  const secret = 'Пароль9-Xk2q7Zt4';
  expect(maskerOf(secret).mask(`[${new Int8Array(Buffer.from(secret)).join(', ')}]`)).not.toMatch(/\d/);
});

test('a cookie is a secret if its name or its value says so', () => {
  const { timeline, texts } = memoryTimeline();
  const cookies = ['region=eu-west-1', 'zone=Europe/Lisbon', 'seen=123456.654321', 'sid=blue-mug-7', `x=${OWN}`];
  timeline.report({ kind: 'http-response', status: 200, headers: cookies.map((cookie) => ['set-cookie', cookie]) });
  timeline.report({ kind: 'stderr', text: cookies.join(' ') });
  expect(texts('stderr')).toEqual([`${cookies.slice(0, 3).join(' ')} sid=[masked:cookie.sid] x=[masked:cookie.x]`]);
});

test.each([
  ['a shared start', (index) => `Zq8-shared-0Xv-${index}-end`],
  ['two letters', (index) => Array.from(hash(index), (letter) => 'Qz'[letter.charCodeAt(0) % 2]).join('')],
  ['punctuation', (index) => hash(index).slice(0, 9).replace(/.../g, '$&!')],
])('each of 500 secrets with %s gets its own name', (_, make) => {
  const secrets = Array.from({ length: 500 }, (__, index) => ({ name: `K${index}`, value: make(index) }));
  const masker = new Masker(secrets);
  expect(secrets.map(({ value }) => masker.mask(value))).toEqual(secrets.map(({ name }) => `[masked:${name}]`));
});

test('secrets that differ only in their escapes keep their own names', () => {
  const masker = new Masker(['w0rd%40Xk2-9', 'w0rd@Xk2-9'].map((value) => ({ name: 'KEY', value })));
  expect(masker.mask('w0rd%40Xk2-9 w0rd@Xk2-9')).toBe('[masked:KEY] [masked:KEY.2]');
});

test('a large text that was just read is masked with what has been learned since', () => {
  const masker = maskerOf(TOKEN);
  const text = `${'.'.repeat(70_000)} ${TOKEN} ${hash(1)}`;
  const ends = () => masker.mask(text).slice(70_001);
  expect([ends(), ends()]).toEqual(Array(2).fill(`[masked:KEY] ${hash(1)}`));
  masker.learn([{ name: 'LATE', value: hash(1) }]);
  expect(ends()).toBe('[masked:KEY] [masked:LATE]');
});

test('a secret is found at every place where a long text is cut for a closer look', () => {
  expect(maskerOf(TOKEN).mask(`${TOKEN}, `.repeat(4000))).toBe('[masked:KEY], '.repeat(4000));
});
