import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { viewPolicy } from '../../electron/mcp-apps/view-policy.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { AudienceMasker } from '../../electron/secrets/audience-masker.ts';
import { escapeReferences, resolveJson } from '../../electron/scripts/references.ts';
import { emptyScript, ScriptDraft } from '../../electron/scripts/script-draft.ts';
import { parseScript } from '../../electron/scripts/script-file.ts';
import { isSameServer, writtenServerOf } from '../../electron/scripts/server-settings.ts';
import { SecretLifter } from '../../electron/scripts/secret-lifter.ts';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode } from '../../shared/json.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const SEEDED = { seed: 7, numRuns: 500 };
const SAMPLE = readFileSync(new URL('../fixtures/format-1/orders.porthole.yaml', import.meta.url), 'utf8');
const TOKEN = 'ghp_madeUp0123456789madeUp0123456789abcd';
const canonical = (json) => canonicalJson(JsonNode.of(json));

function edited(text, change) {
  const draft = new ScriptDraft(text);
  change(draft);
  return draft.text;
}

test('an edit leaves the rest of the file as it was, and a comment moves with its step', () => {
  const exact = SAMPLE.replace('status: open', 'ids: [9007199254740993, 1.10, "007"] # kept').replaceAll('\n', '\r\n');
  expect(edited(exact, (draft) => draft.setInStep(1, 'title', '"New"'))).toBe(
    exact.replace('Use what was found', 'New'),
  );
  expect(edited(SAMPLE, (draft) => draft.moveStep(0, 1))).toMatch(
    /Order 1043\n {2}# The first open order is 1042.\n {2}- title: Find/,
  );
});

test('whatever is saved is sent again as it was', () => {
  const tricky = fc.string({
    unit: fc.constantFrom(
      ' ',
      '\n',
      '\t',
      '\r',
      '#',
      ': ',
      '- ',
      '"',
      "'",
      '\\',
      '$',
      '${env:A}',
      '1',
      '.',
      'e',
      'null',
      '~',
      '\u0085',
      '\u2028',
      '\uFEFF',
      '---',
      '\0',
    ),
  });
  const values = fc.oneof(fc.jsonValue(), tricky, fc.string({ unit: 'binary' }), fc.dictionary(tricky, tricky));
  fc.assert(
    fc.property(values, (value) => {
      const json = `{"value":${JSON.stringify(value)},"id":9007199254740993}`;
      const text = edited(emptyScript('t'), (draft) => {
        draft.addServer('s', '{"demo":"stdio"}');
        draft.addStep(`{"call":"a","arguments":${escapeReferences(json)}}`);
      });
      const [step] = parseScript(
        edited(text, (draft) => draft.set('title', '"again"')),
        'x.yaml',
      ).steps;
      expect(canonical(resolveJson(step.arguments, {}))).toBe(canonical(json));
    }),
    { ...SEEDED, numRuns: 500 },
  );
});

test.each([
  {
    transport: 'stdio',
    command: 'node',
    arguments: ['a.js', '007'],
    workingDirectory: '/srv/app',
    requestTimeout: 5,
    capabilities: [],
    environment: {
      base: 'empty',
      files: ['/srv/app/.env'],
      variables: [{ name: 'A', value: null }],
      corrections: [{ name: 'B', secret: true }],
    },
  },
  {
    transport: 'http',
    endpoint: 'https://a.invalid/mcp',
    additionalHeaders: [{ name: 'X-Key', value: '${secret:X-Key}' }],
    protocolVersion: '2025-11-25',
  },
])('a $transport server keeps its options in a script', (settings) => {
  const profile = newProfile(settings);
  const text = edited(emptyScript('t'), (draft) => draft.addServer('s', writtenServerOf(profile, '/')));
  expect({ ...newProfile(parseScript(text, 'x.yaml').servers.s), id: profile.id }).toEqual(profile);
});

test.each([
  ['cwd: /h/app', '/h/data', '/h/app/demos', { workingDirectory: '..' }],
  ['cwd: /h/app/server', '/h/data', '/h/app/demos', { workingDirectory: '../server' }],
  ['cwd: /h', '/h/data', '/h/app', { workingDirectory: '/h' }],
  ['cwd: /opt', '/h/data', '/h/app', { workingDirectory: '/opt' }],
  ['cwd: ..', '/h/app/demos', '/h/talks', { workingDirectory: '/h/app' }],
  ['args: [a.js]', '/h/app', '/h/app/demos', { workingDirectory: '..', arguments: ['a.js'] }],
  [
    'cwd: ~/app, envFiles: ["${env:DIR}/.env"]',
    '/h/a',
    '/h/b',
    { workingDirectory: '~/app', environment: { files: ['${env:DIR}/.env'] } },
  ],
  [
    'envFiles: [&e .env], options: {caFile: *e, roots: [/h/app/docs, /etc], sandbox: {mounts: [db]}}',
    '/h/app',
    '/h/app/demos',
    {
      environment: { files: ['../.env'] },
      caFile: '../.env',
      roots: ['../docs', '/etc'],
      sandbox: { mounts: ['../db'] },
    },
  ],
])('{%s} leads to the same places after a move from %s to %s', (written, from, to, expected) => {
  const text = `${emptyScript('t')}servers:\n  a: &a {command: x, ${written}}\n  b: *a\n`;
  const { servers } = parseScript(
    edited(text, (draft) => draft.relocate({ from, to, home: '/h' })),
    'x.yaml',
  );
  expect(servers).toMatchObject({ a: expected, b: expected });
});

test('a file of the project becomes relative in a command line, which is still that of the saved server', () => {
  const project = scratchFolder();
  const saved = newProfile({
    transport: 'stdio',
    command: process.execPath,
    arguments: [writeFile(project, 'src/server.js', ''), project],
  });
  const to = join(project, 'demos');
  const text = edited(emptyScript('t'), (draft) => {
    draft.addServer('s', writtenServerOf(saved, project));
    draft.relocate({ from: '/', to, home: '/h' }, 's');
  });
  const written = parseScript(text, 'x.yaml').servers.s;
  expect(written).toMatchObject({
    command: process.execPath,
    arguments: ['./src/server.js', project],
    workingDirectory: '..',
  });
  expect([to, '/elsewhere/demos'].map((folder) => isSameServer(saved, written, folder))).toEqual([true, false]);
});

test('secrets become references, and only those that nothing else holds are kept', () => {
  const held = { GITHUB_TOKEN: TOKEN, password: 'another one' };
  const lifter = new SecretLifter(new Masker([{ name: 'GITHUB_TOKEN', value: TOKEN }]), (name) => held[name]);
  const encoded = btoa(`me:${TOKEN}`);
  const lifted = lifter.lift(
    JSON.stringify({ a: `Bearer ${TOKEN}`, b: '[masked:GITHUB_TOKEN]', password: 'correct horse', c: encoded }),
  );
  expect(lifted).not.toMatch(/madeUp|horse/);
  const outside = ({ body }) => lifter.added.get(body) ?? held[body];
  expect(JSON.parse(resolveJson(lifted, { outside }))).toEqual({
    a: `Bearer ${TOKEN}`,
    b: TOKEN,
    password: 'correct horse',
    c: encoded,
  });
  expect([...lifter.added.keys()]).toEqual(['password_2', 'GITHUB_TOKEN_encoded']);
});

test.each([
  [
    'Mail is not sent: POST /in?p=Tr0ub4dor%263+x%21Zq failed',
    'Mail is not sent: POST /in?p=${secret:pw_encoded} failed',
  ],
  ['It costs $Tr0ub4dor&3 x!Zq, or $[masked:pw]', 'It costs ${secret:pw_encoded}, or ${secret:pw_encoded}'],
  [`Wrapped ${TOKEN.slice(0, 20)}\n  ${TOKEN.slice(20)} here`, 'Wrapped ${secret:KEY_encoded} here'],
  [`${TOKEN} ${TOKEN} [masked:other]`, '${secret:KEY} ${secret:KEY} ${secret:other}'],
])('only the secret of a text becomes a reference, however it is written: %s', (text, written) => {
  const masker = new Masker([
    { name: 'pw', value: 'Tr0ub4dor&3 x!Zq' },
    { name: 'KEY', value: TOKEN },
  ]);
  const lifter = new SecretLifter(masker, () => undefined);
  const lifted = lifter.lift(JSON.stringify(text));
  expect(JSON.parse(lifted)).toBe(written);
  const sent = resolveJson(lifted, { outside: ({ body }) => lifter.added.get(body) ?? `[masked:${body}]` });
  expect(JSON.parse(sent)).toBe(text.replace('[masked:pw]', 'Tr0ub4dor&3 x!Zq'));
});

test('an audience sees no home folder, user name, chosen word or likely credential, however it is spelled', () => {
  const masker = new AudienceMasker({
    homes: ['C:\\Users\\jo'],
    users: ['jo', 'user'],
    words: ['Zoë Labs', 'text', '90210'],
  });
  expect(masker.mask('C:/Users/jo/a, c%3A%5CUsers%5Cjo, jo@host, enjoy, ZOË\nLABS, Zoe\u0308 Labs')).toBe(
    '[masked:home]/a, [masked:home], [masked:user]@host, enjoy, [masked:hidden], [masked:hidden]',
  );
  expect(new AudienceMasker({ homes: [], users: [], words: ['acme.com'] }).mask('acme_com_find')).toBe(
    '[masked:hidden]_find',
  );
  const unlettered = new AudienceMasker({ homes: [], users: [], words: ['東京商事'] });
  expect(unlettered.mask(`at ${encodeURIComponent('東京商事')}`)).toBe('at [masked:hidden]');
  const inner = JSON.stringify({ path: 'C:\\Users\\jo', password: 'correct horse', note: '\njo' });
  const masked = masker.maskJson(
    JSON.stringify({ role: 'user', jo: 90_210, content: [{ type: 'text', text: inner }, TOKEN] }),
  );
  expect(masked).not.toMatch(/jo|90210|horse|madeUp/);
  expect(JSON.parse(masked)).toMatchObject({
    role: 'user',
    content: [{ type: 'text', text: expect.any(String) }, expect.any(String)],
  });
  expect(masker.maskPage('<p class="jo">jo</p><script>let jo = 1 < 2;</script>jo')).toBe(
    '<p class="jo">[masked:user]</p><script>let jo = 1 < 2;</script>[masked:user]',
  );
  fc.assert(
    fc.property(fc.json(), fc.string({ unit: 'binary' }), (json, word) => {
      expect(() =>
        JSON.parse(new AudienceMasker({ homes: [], users: [], words: [word] }).maskJson(json)),
      ).not.toThrow();
    }),
    SEEDED,
  );
});

test('nothing that a view declares adds a directive, a keyword or another server to its policy', () => {
  const policyFor = (...domains) =>
    viewPolicy(JsonNode.of(JSON.stringify({ connectDomains: domains })), [
      'http://localhost:4000',
      'https://mcp.a.invalid',
    ]);
  const refused = [
    'http://127.1:4000',
    'ws://app.localhost:4000',
    'https://*.a.invalid',
    'http://mcp.a.invalid',
    'https://*.com',
    'https:',
    "'self'",
    'file:///',
  ];
  expect(policyFor(...refused, 'cdn.b.invalid', 'http://localhost:5173')).toMatchObject({
    refused,
    allowed: ['https://cdn.b.invalid', 'http://localhost:5173'],
  });
  const junk = fc.string({ unit: fc.constantFrom('https://', 'a', '.', '*', ';', ' ', ',', '\n', "'", ':', '/', '8') });
  fc.assert(
    fc.property(junk, (domain) => {
      const { header, allowed } = policyFor(domain);
      expect(header.split(/[;,\n]/)).toHaveLength(policyFor().header.split(';').length);
      expect(allowed.join('')).toMatch(/^(https:\/\/[^\s']+)?$/);
    }),
    SEEDED,
  );
});

test.each([
  { password: 'Ab${env:USER}cd77', note: 'is Ab${env:USER}cd77, not ${env:HOME} or $${HOME}' },
  { card: { pin: 7734191 }, note: 'costs $7734191' },
])('the saved input %j is sent as it was typed', (input) => {
  const json = JSON.stringify(input);
  const lifter = new SecretLifter(new Masker(), () => undefined);
  const lifted = lifter.lift(escapeReferences(json));
  expect(lifted).not.toMatch(/cd77|7734191/);
  expect(resolveJson(lifted, { outside: ({ body }) => lifter.added.get(body) })).toBe(json);
});
