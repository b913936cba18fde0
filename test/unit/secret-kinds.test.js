import { text as readAll } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Capture } from '../../electron/capture/capture.ts';
import { exportText } from '../../electron/capture/exports.ts';
import { isSecretArgument, secretsInArguments } from '../../electron/secrets/argument-secrets.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { StreamMasker } from '../../electron/secrets/stream-masker.ts';
import { liftSecrets, secretsOfProfile, secretsOfVariables } from '../../electron/storage/profile-texts.ts';
import { MASKED } from '../../shared/entries.ts';
import { isPasswordField } from '../../shared/tool-arguments.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

// Each credential stands between « and ».
const plain = (marked) => marked.replace(/[«»]/g, '');
const hidden = (marked) => marked.replace(/«[^»]*»/g, '•');
const dotted = (text) => text.replace(MASKED, '•');

const ETHER = `0x${'a0b86991'.repeat(5)}`;
const MINT = 'EPjFWdd5AufqSSqeM2qN1xzybapC8G4wEGGkZwyTDt1v';

function expectMaskedInCapturesAndExports(input) {
  const marked = JSON.stringify(input);
  const json = plain(marked);
  expect(dotted(new Masker(secretsInArguments(json)).maskJson(json))).toBe(hidden(marked));
  expect(dotted(new OutboundMasker().maskJson(json))).toBe(hidden(marked));
}

test.each([
  { password: { old: '«Old1Pw11x»', new: '«admin»' }, secrets: { STRIPE: '«madeupvalue»' } },
  { passwords: { ann: '«swordfish»', staging: { bob: '«madeUp1234»' } }, api_keys: { default: '«madeUp5678»' } },
  { secret: { name: 'orders-db-2', value: '«made up»', createdAt: '2027-01-04T10:00:00Z' } },
  { secrets: [{ name: 'A', value: '«madeup»', shared: 'team' }], tokens: { github: '«q8Zr2LmX4vTn7KpW1yBs»' } },
  { passwords: { database: '«madeUp1234»', bob: '«correct horse»', reset: 'Your password was reset.' } },
  { secrets: { DATABASE_URL: '«otherUp567»' }, secret: { data: { db: '«bWFkZVVwMTIzNA==»' } } },
  {
    env: [
      { name: 'DB_PASSWORD', value: '«madeup»' },
      { name: 'REGION', value: 'eu-west-1' },
    ],
  },
  { passwords: { ann: ['«madeUp1234»'] }, body: '{"password":{"old":"«madeUp5678»"}}' },
  { credentials: { user: 'ann12345', host: 'db1.internal', region: 'eu-west-1', pass: '«madeUp1234»' } },
  { properties: { password: { type: 'string', default: 'example123', pattern: '^[a-z0-9]{8}$', title: 'Pw' } } },
  { token: { symbol: 'USDC', address: '0xa0b86991c6218b36' }, itemKey: { pk: 'user12345' }, auth: { flow: 'pkce' } },
  { args: ['--token', '«q8Zr2LmX4vTn7KpW1yBs»', '--password', '«madeup»', '--port', '8080', '--api-key', '--verbose'] },
  { args: ['--password=«madeUp1234»'], command: 'run --api-key «madeUp5678» -v', note: 'the --password flag' },
  { command: 'mysql -u root -p«madeUp1234» shop; redis-cli -a «madeUp5678» ping' },
  { command: 'docker login -u ann -p «madeUp12» r.test && az login --service-principal -u a -p "«made up»"' },
  { command: 'mongosh -u ann -p «madeUp12»; sqlcmd -U sa -P «madeUp34» -Q x', ports: 'docker run -p 8080:80 app' },
  { command: 'htpasswd -bc users ann «madeUp12»\nhtpasswd -nbB bob «madeUp34» | tee', asks: 'htpasswd -c users ann' },
  { command: 'openssl rsa -in a.pem -passin pass:«madeUp12»', other: 'openssl rsa -passin env:KEY_PASS' },
  { command: 'aws configure set aws_secret_access_key «q8Zr2LmX4vTn/7KpW1yBs»\naws configure set region eu-west-1' },
  { file: 'FROM node\nENV DB_PASSWORD «madeUp12»\nENV PORT 8080', windows: 'setx API_TOKEN "«madeUp34»"' },
  { command: 'npm config set //r.test/:_authToken «madeUp1234»', other: 'npm config set //r.test/:_authToken $TOKEN' },
  { file: 'machine a.test\n  login ann\n  password «madeUp12»\nmachine b.test login bob password «swordfish»' },
  { sql: "ALTER ROLE ann WITH PASSWORD '«made up»'; create user bob password '«it''s1»'" },
  {
    sql: "CREATE USER 'a'@'%' IDENTIFIED WITH caching_sha2_password BY '«madeUp1»';\nSET PASSWORD FOR a = '«madeUp2»'",
  },
  { sql: 'CREATE USER a IDENTIFIED BY «tiger»; alter user b identified by "«made#up»"' },
  { sql: "CREATE LOGIN a WITH PASSWORD = N'«madeUp1»'" },
  { sql: "ALTER ROLE a PASSWORD '%s'", note: "Create user records, identified by email or identified by 'id'" },
  { sql: "INSERT INTO users (name, password) VALUES ('ann, (x)', '«madeUp1»'), (lower('BOB'), '«it''s 2»');" },
  {
    sql: "insert into a(id,\"pwd\",city)\nvalues (1, crypt('«madeUp1»', gen_salt('bf')), 'Oslo') returning ('id', 'x')",
  },
  { sql: "INSERT INTO users (password, password_hint) VALUES ('%s', 'my dog'), ($1, 'none')" },
  { password_changed_at: '2026-10-01', apiKeyCreated: '2026-10-01T09:30:00.000Z', password: '«1984-03-07»' },
  { password_status: 'expired', authorization: 'approved', passwordStrength: 'strong' },
  { first_pass: 'tokenize', renderPass: 'shadows', db_pass: '«swordfish»' },
  { credentials: 'include', pin: 'GPIO17', pwd: '/srv/app', groupKey: 'region', text: 'results include tax by region' },
  { script: 'export API_KEY=«madeUp1234»\necho ok', file: 'HOST=db\r\nDB_PASSWORD=«swordfish»\r\n' },
  { script: 'run \\\n  --password «madeUp1234»', ini: '[db]\npassword=«swordfish»\nServer=db;PWD=«madeUp5678»' },
  {
    command: "sshpass -p «madeUp12» ssh a; sshpass -p '«made up»' scp b c",
    otp: '«493817»',
    erlang: { otp: '27.1.2' },
  },
  { tokenAddress: ETHER, token_address: ETHER, tokenIn: ETHER, fromToken: MINT, tokenMint: MINT, token: ETHER },
  { secrets: ['STRIPE_KEY'], command: 'grep -rn "password=" src/', status: 'Authorization: pending approval' },
  { command: 'npx mcp-remote https://a.test/mcp?code=«q8Zr2LmX4vTn7KpW1yBsZk39==»&v=2' },
  ...[
    'Hq7zLp&Tail9xKm2w',
    'Hq7&Tail9xKm2w',
    'Hq7;Tail9x',
    'Hq7#Tail9x',
    '#Hq7Tail9x',
    'Hq7 Tail9x',
    'blue mug rack',
  ].map((value) => ({ content: `DB_PASSWORD=«${value}»`, file: `A=1\r\nexport SMTP_PASS=«${value}2» # mail\r\nB=2` })),
  { content: 'DB_PASSWORD=«Hq7&Tail=9xKm2w»', ini: '[db]\npassword=«Zk3;Rest7vTn»' },
  { body: 'password=«madeUp12»&user=ann', dsn: 'Pwd=«madeUp34»;Server=db', run: 'PGPASSWORD=«madeUp56» psql -h db' },
  { content: '[default]\naws_secret_access_key = «q8Zr2LmX4vTn/7KpW1yBsZk39dLq0Xb7Tw2+AzFu»\nregion = eu-west-1' },
  {
    toml: '[db]\npassword = "«made Up;12»"',
    ini: 'password = «madeUp34»',
    yaml: 'db:\n  password: «madeUp56»\n  a: 1',
  },
  { compose: 'environment:\n  - DB_PASSWORD=«Hq7&Tail9xKm2w»', old: '# DB_PASSWORD=«Zk3#Rest7vTn»' },
  { xml: '<db><user>ann12345</user><password>«madeUp12»</password></db>' },
])('arguments are masked as %j', expectMaskedInCapturesAndExports);

test.each([
  'jdbc:oracle:thin:scott/«Or2Pw01xQz»@db:1521:orcl',
  'scott/«Or2Pw01xQz»@db:1521/orcl',
  'scott/«Or2Pw01xQz»@orcl',
  'postgres://shop:«Xk9/mQ2+vLp7»@db/x',
  'postgres://shop:«P@ss/w0rd99»@db/x',
  'postgres://shop@server:«made#Up?12»@db.test/x',
  'postgres://shop:«madeUp12»@db/x?application_name=a@b',
  'mongodb://shop:«made/Up12»@a.test:27017,b.test:27017/x?replicaSet=rs0',
  'redis://:«made/Up12=»@cache:6379/0',
  'shop:«made/Up@12»@tcp(db:3306)/x',
  'shop:«madeUp12»@/x',
  'shop:«madeUp12»@account/db',
  'password=«made&Up#12» host=db',
  'host=a,b user=shop password=«made;Up12»',
  'cache:6380,password=«madeUp12=»,ssl=True',
  'jdbc:sqlserver://db:1433;user=sa;password=«made Up#12»;encrypt=true',
  'Password=«made Up#12»;Server=db',
  'org.apache.kafka.common.security.plain.PlainLoginModule required username="shop" password="«madeUp12»";',
  'DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=«bWFkZS91cA9x+Zk3/Q7LmX4vTn==»;EndpointSuffix=core.test',
  'https://shop:«madeUp12»@git.test/org/repo.git@v1',
  'http://localhost:3000/users/@ann',
  'http://[::1]:3000/a/b@c',
])('the connection string %s is masked in a variable, an argument and an export', (marked) => {
  expectMaskedInCapturesAndExports({ dsn: marked });
  const masker = new Masker(secretsOfVariables([['ORACLE_DSN', plain(marked)]]));
  expect(dotted(masker.mask(plain(marked)))).toBe(hidden(marked));
  expect(dotted(new OutboundMasker().mask(`using DSN: ${plain(marked)}`))).toBe(`using DSN: ${hidden(marked)}`);
});

test.each([
  `got {"password": {"old": "«madeup»", "hint": "pet"}} and {'api_keys': {'prod': '«madeUp1»'}}`,
  'db:\n  passwords:\n    ann: «swordfish»\n  owner: bob12345\nsecret:\n  name: shop-db-12\n  value: «madeup»',
  '[passwords]\nann = "«swordfish»"\n[server]\nmotd = "hello"',
  "ran ['shop', '--token', '«madeUp1234»', '--port', '80']",
  String.raw`text is "A=1\nDB_PASSWORD=«madeUp1»\nPORT=80\npassword: «swordfish»\n«ghp_${'madeUp12'.repeat(5)}»\n"`,
  "{ user: \x1b[32m'ann'\x1b[39m, password: \x1b[32m'«hB7xnC25yjLd»'\x1b[39m }",
  '\x1b[34;1m"client_secret"\x1b[0m\x1b[1;39m: \x1b[0m\x1b[0;32m"«gK3wsF96ueRa»"\x1b[0m',
  String.raw`ready \u001b[36mapi_key\u001b[0m=\u001b[35m«pN8cdY47tmXe»\u001b[0m port=80`,
  'API Key: «wM2grE68akVo1x»\nuser     : ann\npassword : «qJ5ftU30bhZs»\nAPI key: not set',
  '**Password:** «zD9lpH14icSn»\n- **API key**: `«yR6vbA73oqGu2c»`\n- `token`: the token to use',
  "[('accept', 'text/html'), ('x-api-key', '«madeUp1234»')] and rename('password', 'secret1')",
  '<pre>{&quot;password&quot;:&quot;«made&amp;Up12»&quot;,&quot;user&quot;:&quot;ann&quot;}</pre>',
  '| Setting | Value |\n|---|---|\n| password | «madeUp1234» |\n| region | eu-west-1 |',
  '| Name | Type | About |\n|---|---|---|\n| password | string | secret |\n| token | string | optional |\n| user | text | name |',
  "const headers = { Authorization: 'Basic ' + encode(login) };",
  '| password | varchar(255) |\n| city | text |',
  String.raw`it is "DB_PASSWORD=«madeUp1»\n{ user: 1 }"`,
  ' id | password  | city\n----+-----------+-----\n  1 | «swordfish» | Oslo2\n  2 |           | Rome\n(2 rows)',
  "┌─────────┬───────────┐\n│ (index) │ apiKey    │\n├─────────┼───────────┤\n│ 0       │ '«madeUp12»' │\n└─────────┴───────────┘",
  'name,password,city\r\n"Lee, Ann",«madeUp12»,Oslo\r\nbob,«swordfish»,Rome\r\n',
  'connect(secret=self.secret); const x = isSet ? password : fallback1;\nuser, password\nfirst, second',
  'uses: actions/checkout@v4, image org/app@sha256:1234abcd, secrets: { token: input.token, other: string }',
])('text is masked as %j', (marked) => {
  expect(dotted(new OutboundMasker().mask(plain(marked)))).toBe(hidden(marked));
});

test.each([
  ['DB_PASSWORD=[masked:A]&Tail9xKm2w', 'DB_PASSWORD=••'],
  ['DB_PASSWORD=[masked:A] mug rack # note\nB=2', 'DB_PASSWORD=•• # note\nB=2'],
  ['password: Hq7#[masked:A];Tail9x', 'password: •••'],
  ['password = "[masked:A] Tail9x"', 'password = "••"'],
  ['password: [masked:A] rejected', 'password: • rejected'],
  ['PGPASSWORD=[masked:A] psql', 'PGPASSWORD=• psql'],
  ['password=[masked:A]&user=ann', 'password=•&user=ann'],
])('a credential that is partly masked loses its rest: %j', (text, expected) => {
  const masked = new OutboundMasker().mask(text);
  expect(dotted(masked)).toBe(expected);
  expect(new OutboundMasker().mask(masked)).toBe(masked);
});

test('an escaped line break is no part of the name after it', () => {
  expect(new OutboundMasker().mask(String.raw`"a\nDB_PASSWORD=madeUp1"`)).toContain('[masked:likely.DB_PASSWORD]');
});

test('of a secret that is JSON, only the credentials are masked, or all of it if it has none', () => {
  const key = 'q8Zr2LmX4vTn7KpW1yBsZk39dLq0Xb7Tw2';
  const account = JSON.stringify({
    type: 'service_account',
    project_id: 'acme-analytics-prod',
    private_key: `-----BEGIN PRIVATE KEY-----\n${key}\n-----END PRIVATE KEY-----\n`,
    client_email: 'reader@acme-analytics-prod.iam.gserviceaccount.com',
    universe_domain: 'googleapis.com',
  });
  const masker = new Masker(
    secretsOfVariables([
      ['GOOGLE_CREDENTIALS', account],
      ['SHOP_SECRET', '{"a":"x7!kq-9z#2m-4v$8w"}'],
      ['CONFIG', '{"passwords":{"ann":"madeUp1234"}}'],
    ]),
  );
  const harmless = 'A "service_account" of acme-analytics-prod.sales at bigquery.googleapis.com';
  expect(masker.mask(harmless)).toBe(harmless);
  expect(dotted(masker.mask(`${key.slice(3, 20)} x7!kq-9z#2m-4v$8w madeUp1234`))).toBe('• • •');
  expect(masker.mask(account)).not.toContain(key.slice(0, 12));
});

test.each([
  'import db\npassword=db_password',
  'connect(\n  user=name,\n  password=typed,\n  api_key=settings.key\n)',
  'import os\nAPI_KEY=os.environ["API_KEY"]\nTOKEN=$(cat token)\nPASSWORD=$1\nSECRET=load()',
  'api_key = base64_key\npassword = sha256(text)\ntoken: Uint8Array2[0]',
  'const LIVING_KEYS = Uint8ClampedArray\nrun()',
  'def f(self):\n    self.password=given\n    token=next(stream)',
])('the program %j holds no secret', (code) => {
  expect(secretsInArguments(JSON.stringify({ code }))).toEqual([]);
});

test.each([
  'https://a.test/runtime/webhooks/mcp/sse?code=«q8Zr2LmX4vTn7KpW1yBs_Zk39dLq0Xb7Tw2AzFuA==»&region=eu-west-1',
  'https://a.test?code=«%2Fq8Zr2LmX4vTn7KpW1yBs%2BZk39%3D%3D»',
  `https://a.test/x?v=2&k=«${'a0b86991'.repeat(4)}»`,
  `https://a.test/x?config=«${btoa('{"apiKey":"swordfish"}')}»`,
  `https://a.test/x?config=«${encodeURIComponent('{"apiKey":"swordfish"}')}»`,
  'https://a.test/x?code=«q8Zr-2LmX4v_Tn7KpW1-yBs»&k=«k3j9x0q7zm2w8b5vt1yh»&tool=listOpenPullRequestsV2',
  'https://a.test/x?features=database,docs&project=3f2b8c1e-9d4a-4e7b-8a6f-0c5d2e1f7a9b',
])('the endpoint %s is masked, and saved without its key', (marked) => {
  const profile = newProfile({ transport: 'http', endpoint: plain(marked) });
  const masker = new Masker(secretsOfProfile(profile));
  expect(dotted(masker.mask(plain(marked)))).toBe(hidden(marked));
  expect(liftSecrets(profile).profile.endpoint.replace(/\$\{secret:.*?\}/g, '•')).toBe(hidden(marked));
  expect(masker.mask('swordfish') !== 'swordfish').toBe(marked.includes('config'));
});

test('of the cookies that you give, only credentials are secrets', () => {
  const mask = (value, corrections) => {
    const profile = newProfile({ transport: 'http', additionalHeaders: [{ name: 'Cookie', value }] });
    const masker = new Masker(secretsOfProfile({ ...profile, environment: { ...profile.environment, corrections } }));
    return dotted(masker.mask('region=eu-west-1 in eu-west-1, blue-mug-7 q8Zr2LmX4vTn sess=abc'));
  };
  expect(mask('region=eu-west-1')).toBe('region=eu-west-1 in eu-west-1, blue-mug-7 q8Zr2LmX4vTn sess=abc');
  expect(mask('region=eu-west-1; sid=blue-mug-7; x=q8Zr2LmX4vTn; sess=abc')).toBe(
    'region=eu-west-1 in eu-west-1, • • •',
  );
  expect(mask('region=eu-west-1', [{ name: 'cookie', secret: true }])).toMatch(/^• in •,/);
});

test('each part of a compound secret is masked alone', () => {
  const variables = { NEO4J_AUTH: 'neo4j/madeUp12', BASIC_AUTH: 'anna:made,Up34', API_KEYS: 'madeUp56, madeUp78' };
  const masker = new Masker(secretsOfVariables(Object.entries(variables)));
  expect(dotted(masker.mask('neo4j madeUp12 anna made,Up34 madeUp78 or madeUp56'))).toBe('neo4j • anna • • or •');
});

test('a password is masked however its accents are composed', () => {
  const value = 'Grüße-2Käfer#9';
  expect(dotted(new Masker([{ name: 'A', value }]).mask(`got ${value.normalize('NFD')}.`))).toBe('got •.');
});

const KEY_LINE = 'MIIEvQmadeUp'.repeat(5);

test.each([
  ' id | password  | city\n----+-----------+-----\n  1 | «swordfish» | Oslo2\n  2 | «madeUp1234» | Rome\n(2 rows)',
  `name,password\n${`${'ann'.repeat(50)},«madeUp1234»\n`.repeat(40)}bob,«swordfish»\nswordfish is on the menu`,
  '- name: DB_PASSWORD\n  value: «madeUp1234»\n- name: PORT\n  value: 80',
  'passwords:\n  - «swordfish»\n  - «madeUp1234»\nsecrets:\n  db: «otherUp567»\nport: 80',
  `-----BEGIN PRIVATE KEY-----\n«${KEY_LINE}»\n«${KEY_LINE}AA»\n«Zz==»\n-----END PRIVATE KEY-----`,
  'expected -----BEGIN PRIVATE KEY-----\nloading /usr/local/lib/node_modules\nready',
])('lines that are printed one by one are read together, live and in an export: %#', async (marked) => {
  const lines = plain(marked).split('\n');
  const stream = new StreamMasker(new OutboundMasker());
  expect(dotted(lines.map((line) => stream.maskLines(line)[0].text).join('\n'))).toBe(hidden(marked));

  const header = { porthole: 'capture', format: 1, id: 'c', name: 'a', startedAt: '2026-01-01T00:00:00.000Z' };
  const entries = lines.map((text, index) => ({ n: index + 1, t: 0, kind: 'stderr', text }));
  const file = [header, ...entries].map((line) => `${JSON.stringify(line)}\n`).join('');
  const capture = await Capture.open(writeFile(scratchFolder(), 'a.jsonl', file));
  onTestFinished(() => capture.close());
  const exported = await readAll(exportText({ capture, entries: () => lines.keys() }, 'capture', new OutboundMasker()));
  const texts = exported
    .trim()
    .split('\n')
    .slice(1)
    .map((line) => JSON.parse(line).text);
  expect(dotted(texts.join('\n'))).toBe(hidden(marked));
});

test('the password of a Basic login in an argument is masked when the server decodes it', () => {
  const json = JSON.stringify({ headers: { Authorization: `Basic ${btoa('ann:madeUp1234')}` } });
  expect(dotted(new Masker(secretsInArguments(json)).mask('ann with madeUp1234'))).toBe('ann with •');
});

test('each name whose field a form hides is a secret', () => {
  const names = 'password passwd passphrase passcode client_secret apiKey access_token authToken refresh-token'
    .split(' ')
    .flatMap((name) => [name, `${name}s`, `${name}_confirmation`, `new_${name}`]);
  expect(names.filter((name) => !isPasswordField(name) || !isSecretArgument(name))).toEqual([]);
});
