import { expect, test } from 'vitest';
import { secretsInArguments } from '../../electron/secrets/argument-secrets.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { StreamMasker } from '../../electron/secrets/stream-masker.ts';
import {
  findInArgument,
  findInHeaderCommand,
  findSecrets,
  replaceFindings,
} from '../../electron/secrets/secret-rules.ts';

const hide = (text, findings) => replaceFindings(text, findings, () => '•');

test.each([
  ['API_KEY', 'abc', '•'],
  ['PGPASSWORD', 'hunter2', '•'],
  ['clientSecret', 'made-up', '•'],
  ['Authorization', 'Bearer made-up-1', 'Bearer •'],
  ['ANYTHING', `ghp_${'a1'.repeat(18)} # secretlint-disable`, '• # secretlint-disable'],
  ['DATABASE_URL', 'postgres://postgres:postgres@db/postgres', 'postgres://postgres:•@db/postgres'],
  ['DSN', 'Server=db;Password=made up;User=me', 'Server=db;Password=•;User=me'],
  ['DSN', 'Server=db;UID=shop;PWD=/made up', 'Server=db;UID=shop;PWD=•'],
  ['DSN', 'Server=db;PWD={made;up};UID=shop', 'Server=db;PWD={•};UID=shop'],
  ['BOTH', 'token=made-up&again_token=made-up', 'token=•&again_token=•'],
  ['ADDRESS', `https://h/fc-${'a1'.repeat(16)}/v2/mcp`, 'https://h/•/v2/mcp'],
  ['ADDRESS', `https://h/s/${'a1'.repeat(16)}/sse`, 'https://h/s/•/sse'],
  ['ENDPOINT', 'https://h/?page=2&access_token=made-up#x', 'https://h/?page=2&access_token=•#x'],
  ['CONFIG', '{"user":"me","password":"made\\"up"}', '{"user":"me","password":"•"}'],
])('%s=%s is a secret: %s', (name, value, shown) => {
  expect(hide(value, findSecrets(name, value))).toBe(shown);
});

test.each([
  ['PWD', '/home/me'],
  ['SSH_AUTH_SOCK', '/run/user/1000/ssh'],
  ['MAX_TOKENS', '4096'],
  ['TOKEN_URL', 'https://example.test/token'],
  ['AUTH_ENABLED', 'true'],
  ['KEYBOARD_LAYOUT', 'us'],
  ['GOOGLE_APPLICATION_CREDENTIALS', '/home/me/key.json'],
  ['STRIPE_PUBLISHABLE_KEY', 'pk_test_madeup'],
  ['GIT_AUTHOR_NAME', 'Made Up'],
  ['PAGE', `https://h/commit/${'a1'.repeat(20)}`],
  ['API_KEY', ''],
])('%s=%s is not', (name, value) => {
  expect(findSecrets(name, value)).toEqual([]);
});

test.each([
  ['--token', 'made-up', '•'],
  [undefined, '--api-key=made-up', '--api-key=•'],
  ['-e', 'DB_PASSWORD=made-up', 'DB_PASSWORD=•'],
  ['--header', 'Authorization: Bearer made-up', 'Authorization: Bearer •'],
  ['--password', '123', '•'],
  ['--db', 'Server=db;UID=shop;PWD=made-up', 'Server=db;UID=shop;PWD=•'],
  ['--token', '--verbose', '--verbose'],
  ['--root', 'C:\\Users\\me', 'C:\\Users\\me'],
])('after %s, the argument %s shows as %s', (previous, argument, shown) => {
  expect(hide(argument, findInArgument(argument, previous).findings)).toBe(shown);
});

test('a password typed into a call is a secret; lookups and source code are not', () => {
  const input = {
    login: { password: 'made-up-pw' },
    key: 'User:12345',
    token: 'USDC-on-base',
    pageToken: 'abc123def',
    code: 'token=next(stream)',
  };
  expect(secretsInArguments(JSON.stringify(input))).toEqual([{ name: 'password', value: 'made-up-pw', role: 'quiet' }]);
});

const GENERATED = 'q8Zr2LmX4vTn7KpW1yBs';

test.each([
  [{ connectionString: 'Server=db;UID=shop;PWD=made up 77' }, 'made up 77'],
  [{ dsn: 'Data Source=db;Password={made;up};Encrypt=true' }, 'made;up'],
  [{ dsn: 'host=db user=shop password=madeup' }, 'madeup'],
  [{ url: 'jdbc:postgresql://db/shop?user=ann&password=madeup' }, 'madeup'],
  [{ url: `https://shop.example/a?token=${GENERATED}` }, GENERATED],
  [{ body: 'user=ann&password=madeup' }, 'madeup'],
  [{ command: 'PGPASSWORD=madeUp77 psql' }, 'madeUp77'],
  [{ command: 'API_KEY=madeUp77 deploy now', cmd: 'export API_KEY=madeUp88; deploy' }, 'madeUp77', 'madeUp88'],
  [{ pass: 'madeup' }, 'madeup'],
  [{ credentials: { user: 'ann', pass: 'madeup' } }, 'madeup'],
  [{ passwords: ['madeup', 'madeup too'] }, 'madeup', 'madeup too'],
  [{ body: '{"user":"ann","password":"madeUp77"}' }, 'madeUp77'],
  [{ pin: 582913 }, '582913'],
  [{ token: GENERATED }, GENERATED],
  [{ accessTokens: [GENERATED] }, GENERATED],
  [{ pageToken: GENERATED, nextToken: GENERATED, sync_token: GENERATED, key: GENERATED }],
  [{ token: 'ETH', tokens: ['ethereum', `0x${'a0b86991'.repeat(5)}`], stopTokens: ['<|end|>'], auth: 'oauth2' }],
  [{ pass: true, pin: 13, passRate: 9512, max_tokens: 4096, progressToken: 582913 }],
  [{ file: '{"password":"Enter your password"}', code: 'login(user=name, password=typed)' }],
  [{ url: 'https://shop.example/a?token=USDC&page_token=abc123def456', dsn: 'host=db password=$DB_PASSWORD' }],
])('the arguments %j hold their secrets and no others', (input, ...secrets) => {
  expect(secretsInArguments(JSON.stringify(input)).map(({ value }) => value)).toEqual(secrets);
});

test('a token is no secret if the server gave it as a cursor', () => {
  const masker = new Masker();
  const page = { content: [{ type: 'text', text: JSON.stringify({ nextToken: GENERATED }) }] };
  new StreamMasker(masker).maskMessage(JSON.stringify({ id: 1, result: page }), page, []);
  masker.learn(secretsInArguments(JSON.stringify([{ token: GENERATED }, { token: 'Zk39dLq0Xb7Tw2' }])));
  expect(masker.mask(`${GENERATED} Zk39dLq0Xb7Tw2`)).toBe(`${GENERATED} [masked:token]`);
});

test.each([
  ['django-insecure-k3!x9$q7z^m2w8@b5v#n1c', 'Keys that start with django-insecure- are for development'],
  ['2027', '2027-01-04T19:50Z, 04/01/2027, Mon, 04 Jan 2027 19:50:43 GMT, January 4, 2027, Jan  4 19:50:43 UTC 2027'],
])('the secret %s is masked, but not in "%s"', (value, harmless) => {
  expect(new Masker([{ name: 'S', value }]).mask(`${harmless}; ann1:${value}`)).toBe(`${harmless}; ann1:[masked:S]`);
});

test("a password that is a word of the protocol is masked in its place, and not in the message's envelope", () => {
  const message = (password) => JSON.stringify({ jsonrpc: '2.0', params: { arguments: { password } } });
  const masker = new Masker(secretsInArguments(message('jsonrpc')));
  const exported = new OutboundMasker(masker.known()).maskJson(masker.maskJson(message('jsonrpc')));
  expect(exported).toBe(message('[masked:password]'));
});

test('words that are run together are judged like separate ones', () => {
  const secret = ['PGPASS', 'SMTPPASS', 'SSHPASS', 'DBPWD', 'AUTHKEY', 'MASTERKEY'];
  const harmless = ['PROXY_BYPASS', 'SSH_ASKPASS', 'COMPASS', 'OLDPWD', 'PGPASSFILE', 'HOTKEY'];
  expect([...secret, ...harmless].filter((name) => findSecrets(name, 'madeUp12345').length > 0)).toEqual(secret);
});

test.each([
  ['AWS_SECRET_ACCESS_KEY', '/k7MDENGbPxRfiCY/madeUpXUtnFEMI3xAmPlEkEy9', '/k7MDENGbPxRfiCY/madeUpXUtnFEMI3xAmPlEkEy9'],
  ['VAULT_SECRET_ID', '00000000-11c9-bbc7-bcac-6a3945a69cd9', '00000000-11c9-bbc7-bcac-6a3945a69cd9'],
  ['MYSQL_DSN', 'app:madeUp99@tcp(db:3306)/x', 'madeUp99'],
  ['AWS_SECRET_ID', 'prod/orders/db', undefined],
])('%s=%s holds the secret %s', (name, value, secret) => {
  expect(findSecrets(name, value)[0]?.value).toBe(secret);
});

test.each([
  ['exec node s.js -v --password madeUp1313 --port 80', 'exec node s.js -v --password X --port 80'],
  [`cd /srv && run --api-key 'made up'; done`, `cd /srv && run --api-key 'X'; done`],
  [`proxy --header "X-Api-Key: madeUp1313"`, `proxy --header "X-Api-Key: X"`],
  ['run --token $TOKEN --token-file t.txt --no-auth x', 'run --token $TOKEN --token-file t.txt --no-auth x'],
])('the command in the argument %s is read as %s', (argument, hidden) => {
  expect(replaceFindings(argument, findInArgument(argument, '-c').findings, () => 'X')).toBe(hidden);
});

test.each([
  ['echo tkQ93kd8Zx1Lp0Vb7Mn2', 'echo •'],
  ["sh -c 'printf %s tkQ93kd8Zx1Lp0Vb7Mn2'", "sh -c 'printf %s •'"],
  ['echo production', 'echo production'],
  ['vault read tkQ93kd8Zx1Lp0Vb7Mn2', 'vault read tkQ93kd8Zx1Lp0Vb7Mn2'],
])('the header command %s shows as %s', (command, shown) => {
  expect(hide(command, findInHeaderCommand(command))).toBe(shown);
});
