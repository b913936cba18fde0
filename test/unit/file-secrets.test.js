import { expect, test } from 'vitest';
import { secretsInFolder } from '../../electron/connections/folder-secrets.ts';
import { DecoyFiles, secretsInFiles } from '../../electron/sandbox/decoy-files.ts';
import { secretsNamedBy } from '../../electron/sandbox/file-secrets.ts';
import { Processes } from '../../electron/sandbox/watch/processes.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const [A, B] = ['Qm7vX2kLp9RtW4nB8sYc', 'Zr5tY8uI2oPa7sDf4gHj'];

test.each([
  ['a.json', `{"shop":{"apiKey":"${A}"},"mail":{"apiKey":"${B}"}}`, ['#shop.apiKey', '#mail.apiKey']],
  ['a.yml', `shop:\r\n  port: 1\r\n  token: ${A}\r\nmail:\r\n  token: ${B}\r\n`, ['#shop.token', '#mail.token']],
  ['a.toml', `[shop]\ntoken = "${A}"\n[mail]\ntoken = "${B}"`, ['#shop.token', '#mail.token']],
  ['a.jsonc', `// Keys\n{\n  "shop": {\n    "token": "${A}",\n  },\n}`, ['#shop.token']],
  ['.env', `export API_KEY="${A}"\nDB=postgres://app:${B}@db.test/a`, ['#API_KEY', '#DB']],
  ['a.ini', `token = ${A}\ntoken = ${B}`, ['#token', '#token.2']],
  [
    'a.json',
    `{"all":[{"name":"work","token":"${A}"},{"id":0,"token":"${B}"}]}`,
    ['#all.work.token', '#all.id_0.token'],
  ],
  ['master.key', A, ['']],
])('each secret in %s goes by its key', (name, text, keys) => {
  const path = writeFile(scratchFolder(), name, text);
  const decoys = new DecoyFiles(new Masker());
  if (name === '.env') decoys.standIn(path, name);
  else decoys.searchSettings(path, name);
  expect(decoys.swaps.map((swap) => swap.name)).toEqual(keys.map((key) => name + key));
});

test.each([
  ['/.env#SHOP', [A]],
  ['MAIL', [B]],
  ['GIVEN', []],
  ['/one.json', [A]],
  ['/notes.txt', []],
  ['/.env', /several secrets.*\/\.env#MAIL/],
  ['SHOP', /several secrets/],
  ['/.env#NONE', /no secret under NONE/],
  ['/hidden.txt', /not shown/],
  ['NONE', /not a variable/],
])('the secret host %s gets %s', (name, expected) => {
  const secrets = { '/.env#SHOP': A, '/.env#MAIL': B, '/.env.old#SHOP': B, '/one.json#key': A };
  const find = () =>
    secretsNamedBy(
      { name, host: 'a.test' },
      {
        inFiles: Object.entries(secrets).map(([name, real]) => ({ name, real })),
        given: (name) => (name === 'GIVEN' ? [A] : undefined),
        isShown: (file) => file !== '/hidden.txt',
      },
    ).map(({ real }) => real);
  if (Array.isArray(expected)) expect(find()).toEqual(expected);
  else expect(find).toThrow(expected);
});

test.each([
  ['a.json', `{"all":[{"token":"${A}"},{"token":"${B}"}]}`, 'all.0.token'],
  ['a.json', `{"all":[{"token":"${B}"}]}`, 'all.0.token'],
  ['a.json', `{"all":[{"name":"a","token":"${A}"},{"name":"a","token":"${B}"}]}`, 'all.a.token'],
  ['a.yml', `all:\n  - token: ${B}\n`, 'all.token'],
  ['a.toml', `[[all]]\ntoken = "${B}"`, 'all.token'],
  ['a.ini', `token = ${A}\ntoken = ${B}`, 'token'],
])('a secret in %s is not delivered by its position: %j', (name, text, key) => {
  const decoys = new DecoyFiles(new Masker());
  decoys.searchSettings(writeFile(scratchFolder(), name, text), `/${name}`);
  const route = { name: `/${name}#${key}`, host: 'a.test' };
  const find = (allowed) => secretsNamedBy(route, { inFiles: decoys.swaps, isShown: () => true }, allowed);
  expect(find(['b.test'])).toHaveLength(1);
  expect(() => find(['a.test:443'])).toThrow('goes by its position');
});

test("a server's own files give their secrets to a masker, whatever else is in them", () => {
  const home = scratchFolder();
  const files = [
    writeFile(home, 'shop/.env', `not a setting\nLEVEL=debug\nSHOP_KEY=${A}\nNOTE="never closed`),
    writeFile(home, 'config.json', `{"apiKey":"${B}"}`),
  ];
  const shop = { name: '~/shop/.env#SHOP_KEY', value: A };
  expect(secretsInFolder(`${home}/shop`, { variables: { HOME: home } }, {})).toMatchObject([shop]);
  expect(secretsInFiles(files, home)).toEqual([shop, { name: '~/config.json#apiKey', value: B }]);
});

test("what starts before a shim has handed over is the shim's, even with its parent unknown", () => {
  const processes = new Processes();
  processes.begin(1);
  processes.executed(processes.first, '/home/a/.pyenv/shims/python3', ['python3']);
  processes.cloned({ pid: 2, program: '', role: 'server', programs: 0 }, 2, false, 0);
  expect(processes.executed(processes.get(2), '/usr/bin/readlink', ['readlink'])).toBe(true);
});

// Each secret stands between « and ». The rest of the file must stay as it is.
test.each([
  ['a.properties', `db.user shop\ndb.password «${A}»\napi.token:«${B}»\n`, { 'db.password': A, 'api.token': B }],
  ['a.properties', `db.password = «Qm7vX2kLp9\\\r\n    RtW4nB8sYc»\r\nport = 1\r\n`, { 'db.password': A }],
  ['redis.conf', `port 6379\nrequirepass «${A}»\nmasterauth "«${B}»"\n`, { requirepass: A, masterauth: B }],
  ['a.conf', `# password rules\n# requirepass «${A}»\n`, { '': A }],
  ['nginx.conf', 'proxy_pass http://app:3000;\nfastcgi_pass 127.0.0.1:9000;\nssl_certificate_key a.key;\n', {}],
  ['a.ini', `[db]\npassword = «${A}» ; the old one is gone\n`, { 'db.password': A }],
  ['a.yml', `a:\n  token: &shared «${A}»\nb:\n  token: *shared\n`, { 'a.token': A }],
  ['a.yml', `x-db: &db1 "«${A}»"\npassword: *db1\ntoken: !!str «${B}»\n`, { 'x-db': A, token: B }],
  ['a.yml', `auth: &login1\n  password: «${A}»\nother:\n  <<: *login1\n`, { 'auth.password': A }],
  ['a.yml', 'password: !secret db_password1\ntoken: !ENV ${TOKEN_1}\napi_key: !Ref Key1\n', {}],
  ['a.yml', `password: "«*${A}»"\nbroken: [&a\n`, { password: `*${A}` }],
])('only the secrets of %s are replaced in %j', (name, marked, secrets) => {
  const path = writeFile(scratchFolder(), name, marked.replace(/[«»]/g, ''));
  const decoys = new DecoyFiles(new Masker());
  const hasSecrets = decoys.searchSettings(path, name);
  expect(Object.fromEntries(decoys.swaps.map((swap) => [swap.name.split('#')[1] ?? '', swap.real]))).toEqual(secrets);
  const fakes = decoys.swaps.map(({ decoy }) => decoy);
  if (hasSecrets) expect(String(decoys.standIn(path, name))).toBe(marked.replace(/«[^»]*»/g, () => fakes.shift()));
});
