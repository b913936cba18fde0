import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { newProfile, ProfileStore } from '../../electron/storage/profile-store.ts';
import { liftSecrets } from '../../electron/storage/profile-texts.ts';
import { safeStorageCipher } from '../../electron/storage/safe-storage-cipher.ts';
import { SecretStore } from '../../electron/storage/secret-store.ts';
import { scratchMachine } from '../support/engine.js';
import { root } from '../support/paths.js';
import { contentOf, scratchFolder, writeFile } from '../support/scratch.js';

const SAMPLES = join(root, 'test', 'fixtures', 'format-1');
const flip = (text) => Buffer.from(text).map((byte) => byte ^ 0xff);
const keyring = (backend) => ({
  isEncryptionAvailable: () => true,
  getSelectedStorageBackend: () => backend,
  encryptString: flip,
  decryptString: (bytes) => flip(bytes).toString(),
});
const newerKeyring = {
  ...keyring('kwallet'),
  encryptString: undefined,
  decryptString: undefined,
  encryptStringAsync: async (text) => flip(text),
  decryptStringAsync: async (bytes) => ({ result: flip(bytes).toString() }),
};

async function secretStore(folder, storage) {
  const store = new SecretStore(folder, safeStorageCipher(Promise.resolve(storage), 'linux'), expect.unreachable);
  await store.load();
  return store;
}

test('a profile of format 1 opens whole, and is the same after saving and reloading', () => {
  const [profile] = new ProfileStore(SAMPLES, expect.unreachable).readAll();
  const { format: _format, ...stored } = JSON.parse(readFileSync(join(SAMPLES, 'servers', 'sample.json'), 'utf8'));
  const environment = { ...stored.environment, files: [join(process.cwd(), '.env')] };
  expect(profile).toEqual({ id: 'sample', ...stored, environment });
  const folder = scratchFolder();
  new ProfileStore(folder).write(profile);
  expect(new ProfileStore(folder).readAll()).toEqual([profile]);
  expect(statSync(join(folder, 'servers', 'sample.json')).mode & 0o777).toBe(0o600);
});

test('a damaged or newer file is reported and left alone, and the others load', () => {
  const folder = scratchFolder();
  const contents = {
    broken: '{"format":1,',
    good: '\ufeff{"format":1,"transport":"stdio"}\r\n',
    newer: '{"format":2}',
    odd: '{"format":1,"transport":"pigeon"}',
  };
  for (const [name, content] of Object.entries(contents)) writeFile(folder, `servers/${name}.json`, content);
  const complaints = [];
  expect(new ProfileStore(folder, (message) => complaints.push(message)).readAll()).toMatchObject([{ id: 'good' }]);
  expect(complaints).toEqual([
    expect.stringContaining('is not valid JSON'),
    expect.stringContaining('from a newer Porthole'),
    expect.stringContaining('transport: '),
  ]);
});

test('typed secrets become references that resolve to the same launch, and lifting again changes nothing', () => {
  const typed = newProfile({
    transport: 'stdio',
    command: 'node',
    arguments: ['--token', 'made-up-1', 'postgres://app:made-up-2@db'],
    environment: {
      variables: [
        { name: 'TOKEN', value: 'made-up-3' },
        { name: 'TOKEN', value: 'made-up-4' },
        { name: 'KEPT_TOKEN', value: '${env:TERM}' },
      ],
    },
    endpoint: 'https://example.test/?api_key=made-up-5',
    additionalHeaders: [{ name: 'Authorization', value: 'Bearer made-up-6' }],
    proxy: 'http://me:made-up-7@proxy.test',
    clientKeyPassphrase: 'made-up-8',
  });
  const { profile, added } = liftSecrets(typed);
  expect([JSON.stringify(profile).includes('made-up'), added.size, profile.additionalHeaders[0].value]).toEqual([
    false,
    8,
    'Bearer ${secret:Authorization}',
  ]);
  expect(liftSecrets(profile)).toMatchObject({ profile, added: new Map() });
  const machine = scratchMachine();
  expect(planLaunch(profile, machine, (name) => added.get(name)).profile).toEqual(planLaunch(typed, machine).profile);
});

test.each([
  ['the calls of Electron 41', keyring('gnome_libsecret')],
  ['the calls of Electron 45', newerKeyring],
])('with a keyring and %s, secrets survive a restart, encrypted', async (_, storage) => {
  const folder = scratchFolder();
  await (await secretStore(folder, storage)).update('one', new Map([['TOKEN', 'made-up']]), new Set(['TOKEN']));
  expect(contentOf(folder)).not.toContain('made-up');
  // A run in which the keyring is locked must not lose them.
  await (
    await secretStore(folder, keyring('basic_text'))
  ).update('one', new Map([['OTHER', 'x']]), new Set(['TOKEN', 'OTHER']));
  const later = await secretStore(folder, storage);
  expect([later.get('one', 'TOKEN'), later.inMemoryOnly('one')]).toEqual(['made-up', []]);
  await later.update('one', new Map(), new Set());
  expect(contentOf(folder)).toBe('');
});

test("with Linux's public fallback key, secrets stay in memory", async () => {
  const folder = scratchFolder();
  const store = await secretStore(folder, keyring('basic_text'));
  await store.update('one', new Map([['TOKEN', 'made-up']]), new Set(['TOKEN']));
  expect([store.get('one', 'TOKEN'), store.inMemoryOnly('one'), contentOf(folder)]).toEqual(['made-up', ['TOKEN'], '']);
});

test('a write or a removal never destroys a damaged file, and refuses a newer one', () => {
  const folder = scratchFolder();
  const newer = writeFile(folder, 'servers/newer.json', '{"format":2}');
  writeFile(folder, 'servers/broken.json', 'typed by hand');
  const complaints = [];
  const store = new ProfileStore(folder, (message) => complaints.push(message));
  const profile = newProfile({ transport: 'stdio' });
  store.write({ ...profile, id: 'broken' });
  expect([complaints, contentOf(folder)]).toEqual([
    [expect.stringContaining('set aside')],
    expect.stringContaining('typed by hand'),
  ]);
  expect(() => store.write({ ...profile, id: 'newer' })).toThrow('from a newer Porthole');
  expect(() => store.remove('newer')).toThrow('from a newer Porthole');
  expect(readFileSync(newer, 'utf8')).toBe('{"format":2}');
});

test('a placeholder in a file or an inherited variable is refused, unless the server would not get it', () => {
  const file = join(scratchFolder(), 'a.env');
  writeFileSync(file, 'K_TOKEN=[masked:K_TOKEN]\n');
  const machine = scratchMachine();
  machine.variables = { ...machine.variables, OWN: '[masked:OWN]' };
  const faults = (environment, args = []) => {
    const settings = { base: 'defaults', files: [], variables: [], ...environment };
    const profile = newProfile({ transport: 'stdio', command: 'docker', arguments: args, environment: settings });
    return planLaunch(profile, machine).issues.map(({ message }) => message.split(': [masked:…] is a placeholder')[0]);
  };
  expect(faults({ files: [file] })).toEqual([`K_TOKEN in ${file}`]);
  expect(faults({ base: 'inherit' })).toEqual(['OWN']);
  expect(faults({}, ['run', '--env-file', file, 'shop'])).toEqual(['K_TOKEN']);
  expect(faults({ files: [file], variables: [{ name: 'K_TOKEN', value: 'madeUp12' }] })).toEqual([]);
});
