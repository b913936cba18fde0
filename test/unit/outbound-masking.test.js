import { text as readAll } from 'node:stream/consumers';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { Capture } from '../../electron/capture/capture.ts';
import { exportText } from '../../electron/capture/exports.ts';
import { FilteredView } from '../../electron/capture/filtered-view.ts';
import { questionOf } from '../../shared/capture/question.ts';
import { Recording } from '../../electron/capture/recording.ts';
import { scan } from '../../electron/capture/scan.ts';
import { Matcher } from '../../electron/replay/matching.ts';
import { renderDocument } from '../../electron/reports/render.ts';
import { secretsInArguments } from '../../electron/secrets/argument-secrets.ts';
import { AudienceMasker } from '../../electron/secrets/audience-masker.ts';
import { findLikelyCredentials } from '../../electron/secrets/likely-credentials.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { findInArgument } from '../../electron/secrets/secret-rules.ts';
import { MASKED } from '../../shared/entries.ts';
import { GROUPS } from '../../shared/filter.ts';
import { clip } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import { REPORT_FORMATS } from '../../shared/reports.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const SEEDED = { seed: 20_270_104, numRuns: 200 };
const TOKEN = `ghp_${'madeUp12'.repeat(5)}`;
const dotted = (text) => text.replace(MASKED, '•');

// Each credential stands between « and ».
test.each([
  'HOST=db\nDB_PASSWORD=«made(up)»\nexport API_KEY="«abc»"\nSMTP_PASS=«two words» # old\nPORT=80',
  "db:\n  user: shop\n  password: «correct horse»\n  api_key: '«madeup»'\n  - secret: «swordfish» # old",
  'password: |\n  «first line\n  second»\nnext: 1',
  'passwords:\n  - «swordfish»\n  - "«made up»" # old\ntokens:\n- «madeUp1234»\nusers:\n  - bob',
  'api_keys: [«madeUp1234», «madeUp5678»]\npassword:\n  «madeUp1»\nport: 80',
  'auth: {password: «madeUp1»}\ndb: {user: bob, password: «madeUp2», port: 80}',
  'api_keys = ["«madeUp1234»"]\nsecret = """\n«madeUp1»\n"""\nport = 80',
  `SIGNING_KEY="«first\nsecond»"\nDB_PASSWORD='«it''s made up»'\nPORT=80`,
  'tokens:\n  - hello\n  - world\ntokens: [1234, 5678]\nkeys: [name, id]\nsecret:\n  name: shop\npassword:\n  type: string',
  'DB_PASSWORD=«[made1]up»\nif password:\n  continue\nsecret = [first, second]',
  '[default]\naws_secret_access_key = «madeUp/12345+abcdefghij»',
  'got {"token": "«abc123»", "user": "me"} and {\'password\': \'«made up»\'}',
  'body={\\"client_secret\\":\\"«made-up»\\"}',
  'login failed, password: «hunter22» is wrong',
  'password: «hunter22» is not valid',
  'GET /a?page=2&access_token=«madeup»&next=1',
  'Server=db;UID=shop;PWD=«madeup»;Pooling=1',
  'ran shop --password «admin» --port 80',
  'Authorization: Bearer «madeup»\nCookie: region=eu-west-1; sid=«abc»',
  'DATABASE_URL=postgres://postgres:«postgres»@db/shop DSN=app:«made»@tcp(db)/x',
  `"text/html <script>«${TOKEN}»</script>`,
  'const password = "«made up»";',
  'the password is "«madeUp1»"',
  '<db:password type="plain">«madeup»</db:password>',
  'name=DB_PASSWORD value=«madeup»',
  '<user>bob</user><password>«made up»</password><add key="ApiKey" value="«madeup»"/><token>USDC</token>',
  '- name: DB_PASSWORD\n  value: «madeup»\n- name: PORT\n  value: "8080"',
  'got [{"Name": "DB_PASSWORD", "Value": "«made up»"}, {"name": "region", "value": "eu-west-1"}]',
  `got "api_key": ["«madeUp1»", '«madeUp2»'], "required": ["password", "email"]`,
  '{:password => "«made up»", :user => "bob"}',
  'got {User:ann Password:«madeup»} and &{Name:Ann Lee APIKey:«made}up» DB:{Password:«two words»} Port:80}',
  '{password:«madeup» user:ann} {Env:map[secret:«other» user:ann]} map[Authorization:[Bearer «abc»] Accept:[*/*]]',
  '{Token:<nil> MaxTokens:4096 SortKey:name} r={password:pass,user:name} {user:name, password:pass} arn:secret:shop',
  'Array\n(\n    [user] => ann\n    [password] => «made up»\n    [secret] => Array\n)',
  'User(name=ann, password=«abc») [Db(user=User(name=ann, secret=«m@de(up1)»))]. User[name=ann, token=«madeUp1»]',
  'got {user=ann, password=«madeup»} <Login(user=ann password=«other»)> User(name=ann,\n     secret=«third»)',
  'User(name=ann, password=None) def login(user, password=password):',
  'ran (twice) with password=«madeup)» and\nDB_PASSWORD=«other]»',
  'Login { user: "ann", password: Some("«made up»"), token: None }',
  'curl -s -u bob:«madeup» https://h/a; curl -u "bob:$PASSWORD" https://h/b',
  '-----BEGIN PRIVATE KEY-----\n«madeUpmadeUpmadeUp\nmore»\n-----END PRIVATE KEY-----',
  'password: The password to log in with.\ntoken: USDC\nkey: value\nsecret: string\nPWD=/home/me',
  'token = next(stream); f(password=password, api_key=os.environ["KEY"]); e.token=t.x1||n,r={password:e.value}',
  'url = "/a?token=" + token + "&b=" + b; u="?password="+p+"&x"',
  'API_KEY=${API_KEY} PASSWORD=<your-password> TOKEN=$TOKEN max_tokens: 4096 nextPageToken=abc123def456',
  'Bearer resource_metadata="https://h/x", Bearer token-based access, the --password flag',
  'https://h/commit/0123456789abcdef0123456789abcdef01234567 https://[masked:A]@h password: [masked:B]',
  '{"url":"http://localhost:3000","email":"a@b.test"}',
])('text is masked as %j', (marked) => {
  const plain = marked.replace(/[«»]/g, '');
  const expected = dotted(marked.replace(/«[^»]*»/g, '•'));
  const audience = new AudienceMasker({ homes: [], users: [], words: [] });
  expect(dotted(new OutboundMasker().mask(plain))).toBe(expected);
  expect(dotted(JSON.parse(audience.maskJson(JSON.stringify({ text: plain }))).text)).toBe(expected);
});

test('in JSON a value is judged by its name, and cursors and schemas stay', () => {
  const readable = {
    nextCursor: 'eyJwYWdlIjoyfQ.eyJvZmZzZXQiOjIwfQ.c2ln',
    progressToken: 'abc123def456',
    key: 'PROJ-1234',
    label: { password: 'Password' },
    inputSchema: {
      properties: { password: { type: 'string', format: 'password', description: 'password: the one for the shop' } },
      required: ['password', 'email'],
    },
  };
  const holding = (a, b, c, d, e) => ({
    ...readable,
    login: { password: a, pin: b },
    env: [{ name: 'DB_PASSWORD', value: c }],
    headers: [['x-api-key', d]],
    text: JSON.stringify({ token: e }),
  });
  expect(new OutboundMasker().maskData(holding('admin', 123_456, 'made up', 'abc', 'abc123'))).toEqual(
    holding(...['password', 'pin', 'DB_PASSWORD', 'x-api-key', 'token'].map((name) => `[masked:likely.${name}]`)),
  );
});

test('each of many likely credentials is masked where it stands bare too', () => {
  const values = Array.from({ length: 500 }, (_, index) => `made${index * 7919}Up42`);
  const masked = new OutboundMasker().mask(values.map((value) => `${value} token=${value}`).join('\n'));
  expect(dotted(masked)).toBe(values.map(() => '• token=•').join('\n'));
});

test('different values and different hidden words get different placeholders', () => {
  const masker = new AudienceMasker({ homes: [], users: [], words: ['Acme', 'Globex'] });
  expect(masker.mask('Globex, acme, password=one, password=two, password=one')).toBe(
    '[masked:hidden.2], [masked:hidden], password=[masked:likely.password], password=[masked:likely.password.2], password=[masked:likely.password]',
  );
});

const PIECES = [
  ...'password token PWD key Bearer eyJ sk- ghp_ SG. xoxb- hf_ hooks. a A1 0 http:// :// @tcp( -- < > name value'.split(
    ' ',
  ),
  ...' \n\t=:;&"\'\\/.-_@{}[|#,'.split(''),
  '-----BEGIN PRIVATE KEY-----',
  'PRIVATE KEY',
  '\\n',
  ': ',
  '":"',
  '[masked:',
  'curl ',
];
const pieces = (maxLength) => fc.array(fc.constantFrom(...PIECES), { maxLength }).map((list) => list.join(''));

test('masking keeps the structure of JSON', () => {
  const shape = (value) =>
    value && typeof value === 'object' ? [Array.isArray(value), Object.values(value).map(shape)] : 0;
  const data = fc.array(fc.oneof(fc.jsonValue(), pieces(20), fc.record({ password: pieces(9), pin: fc.nat() })));
  fc.assert(
    fc.property(data, (value) => void expect(shape(new OutboundMasker().maskData(value))).toEqual(shape(value))),
    SEEDED,
  );
});

// At these sizes a rule that is not linear takes minutes, so the test's own time limit finds it.
function applyEveryRule(text) {
  const findings = [...findInArgument(text, '-c').findings, ...findLikelyCredentials(text, 'password')];
  expect(findings.every(({ at, value }) => text.length - at >= value.length && at >= 0)).toBe(true);
}

test('no repeated pattern stalls a rule', () => {
  fc.assert(
    fc.property(pieces(4), pieces(5), (start, unit) => applyEveryRule(start.padEnd(200_000, unit))),
    { ...SEEDED, numRuns: Number(process.env.FUZZ_RUNS ?? 80), endOnFailure: true },
  );
});

test('values of megabytes overflow no rule', () => {
  const run = 'QUJD'.repeat(2_300_000);
  for (const start of ['{"data":"', 'Bearer 1', 'sk-', 'eyJ', 'key=', '-----BEGIN PRIVATE KEY-----', 'https://mcp.h/'])
    applyEveryRule(start + run);
  const lines = Array.from({ length: 30_000 }, (_, line) => `GET /a?access_token=made${line * 7919}Up`).join('\n');
  expect(secretsInArguments(JSON.stringify({ lines, file: JSON.stringify({ data: run }) }))).toEqual([]);
  const left = new OutboundMasker().mask(lines.split('\n', 10_000).join('\n')).replace(MASKED, '').split('\n');
  expect(new Set(left)).toEqual(new Set(['GET /a?access_token=']));
});

const ask = (args) => questionOf('tools/call', JsonNode.of(JSON.stringify({ name: 'a', arguments: args })));

test('each of many calls with a masked argument finds its own answer', () => {
  const calls = (n, secret) => [{ n, password: secret }, { query: `${n} as ${secret}.` }, { password: secret }];
  const numbers = Array.from({ length: 2000 }, (_, n) => n);
  const recorded = numbers.flatMap((n) => calls(n, `[masked:password.${n}]`));
  const matcher = new Matcher(recorded.map((args, position) => ({ ...ask(args), position })));
  const taken = numbers.flatMap((n) => calls(n, 'real')).map((args) => matcher.take(ask(args))?.position);
  expect(taken).toEqual([...recorded.keys()]);
  expect(matcher.take(ask({ query: '1 as .' }))).toBeUndefined();
});

test.each(['hidden', 'hidden.2', 'path.4', 'home', 'user'])(
  '[masked:%s] in a recording matches only itself',
  (name) => {
    const matcher = new Matcher([{ ...ask({ q: `[masked:${name}]`, key: '[masked:KEY]' }), position: 1 }]);
    const taken = [`[masked:${name}]`, '[masked:hidden.3]', 'Other'].map((q) => matcher.take(ask({ q, key: 'real' })));
    expect(taken.map((exchange) => exchange?.position)).toEqual([1, undefined, undefined]);
  },
);

test('an export masks what is known now and what a later entry gives away, and still replays', async () => {
  const call = (id, args) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'a', arguments: args } });
  const text = `learned-later\nDB_PASSWORD=madeUp12345\n${'.'.repeat(9000)}`;
  const lines = [
    { porthole: 'capture', format: 1, id: 'c', name: 'learned-later', startedAt: '2026-01-01T00:00:00.000Z' },
    { n: 1, t: 0, kind: 'request', dir: 'out', method: 'tools/call', message: call(1, { as: 'madeUp12345' }) },
    {
      n: 2,
      t: 1,
      kind: 'response',
      dir: 'in',
      re: 1,
      size: 9100,
      summary: text.slice(0, 32),
      message: { jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text }] } },
    },
  ];
  const folder = scratchFolder();
  const capture = await Capture.open(
    writeFile(folder, 'a.jsonl', lines.map((line) => `${JSON.stringify(line)}\n`).join('')),
  );
  onTestFinished(() => capture.close());
  const view = new FilteredView(capture, '', GROUPS, async (job) => scan(job));
  await view.catchUp();
  const known = new Masker([{ name: 'KEY', value: 'learned-later' }]);
  const exported = await readAll(exportText(view, 'capture', new OutboundMasker(known.known())));
  expect(exported).not.toMatch(/learned-later|madeUp/);

  const recording = await Recording.open(writeFile(folder, 'b.jsonl', exported));
  onTestFinished(() => recording.capture.close());
  const answer = recording.answer(new Matcher(recording.exchanges).take(ask({ as: 'madeUp12345' })));
  expect(answer.raw).toContain('[masked:KEY]\\nDB_PASSWORD=[masked:likely.DB_PASSWORD]\\n');
});

test.each(REPORT_FORMATS)('a report as %s masks credentials, and keeps ids and the names of secrets', (format) => {
  const finding = { id: 'leak:S3_API_KEY:stderr', rule: 'leak', level: 'error', message: `password=madeup ${TOKEN}` };
  const sections = [{ title: 'Findings', rows: [[finding.id, finding.message]] }];
  const data = { findings: [finding], secrets: ['S3_API_KEY'] };
  const report = { title: 'a', verdict: 'b', sections, findings: [finding], rules: {}, data };
  const rendered = renderDocument(report, format);
  expect(rendered).not.toMatch(/madeup/i);
  expect(rendered).toContain(finding.id);
});

test('a text that is cut within a placeholder teaches no credential', () => {
  const whole = '- name: API_TOKEN\n  value: [masked:decoy._srv_shop2024_config_app.yaml_env]\n';
  for (let length = whole.indexOf('decoy') + 1; length < whole.length; length++) {
    const report = { excerpt: clip(whole, length), target: 'node /srv/shop2024/config/app.js' };
    expect(report.excerpt).toBe('- name: API_TOKEN\n  value: …');
    expect(new OutboundMasker().maskData(report)).toEqual(report);
  }
});

test.each(['\0PWD=', '&cwd=', ':'])('a folder that follows a secret after %j stays readable elsewhere', (between) => {
  const folder = '/srv/projects2/shop';
  const { id } = new OutboundMasker().maskData({ sent: `API_TOKEN=[masked:A]${between}${folder}`, id: folder });
  expect(id).toBe(folder);
});

test('each variable of a process is judged by itself', () => {
  expect(new OutboundMasker().mask('A=1\0DB_PASSWORD=swordfish\0LANG=C\0')).toBe(
    'A=1\0DB_PASSWORD=[masked:likely.DB_PASSWORD]\0LANG=C\0',
  );
});
