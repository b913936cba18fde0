import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { parseEnvFile, readEnvFile } from '../../electron/environment/env-file.ts';
import { exportProfile } from '../../electron/hosts/configs/exporting.ts';
import { openInputs } from '../../electron/hosts/configs/inputs.ts';
import { readConfig } from '../../electron/hosts/configs/read-config.ts';
import { profileOf } from '../../electron/hosts/configs/settings.ts';
import { readScriptText } from '../../electron/scripts/script-file.ts';
import { newProfile, ProfileStore } from '../../electron/storage/profile-store.ts';
import { settingsFromPaste } from '../../shared/command-line.ts';
import { scratchFolder, writeFile } from '../support/scratch.js';

const variables = { HOME: '/home/me', DIR: '/srv/a', EMPTY: '' };
const machine = { platform: 'linux', cwd: '/porthole', variables };
const planOf = (settings, on = machine) => planLaunch(newProfile(settings), on, () => undefined);
const paste = (line) => settingsFromPaste(line, variables.HOME);

const textOf = (...pieces) => fc.array(fc.constantFrom(...pieces), { maxLength: 5 }).map((parts) => parts.join(''));
const samples = (arbitrary) => fc.sample(arbitrary, { seed: 7, numRuns: 1000 });
/** Runs every script in one real shell. Each gives the words that it passes to `show`. */
function inShell(scripts) {
  const show = `show() { printf '%s\\1' "$@"; printf '\\2'; }\n`;
  const output = execFileSync('/bin/sh', { input: show + scripts.join('\n'), env: variables, cwd: scratchFolder() });
  return output
    .toString()
    .split('\x02')
    .map((words) => words.split('\x01').slice(0, -1));
}

describe('a pasted line', () => {
  test.each([
    ['API_KEY=$API_KEY node s.js', ['s.js'], { API_KEY: '${env:API_KEY}' }],
    ['node $HOME/x "${DIR}" ${P:-80} \'$DIR\' \\$DIR', ['${env:HOME}/x', '${env:DIR}', '${env:P:-80}', '$DIR', '$DIR']],
    ['DATA=~/x P=~/a:~/b node', [], { DATA: '/home/me/x', P: '/home/me/a:/home/me/b' }],
    ['A=1 B=$A/x node $A', ['${env:A}'], { A: '1', B: '1/x' }],
    ["# start it\nnode s.js a#b # it's mine", ['s.js', 'a#b']],
    ['node $env:KEY %APPDATA%\\x C:\\$Recycle.Bin', ['${env:KEY}', '${env:APPDATA}\\x', 'C:\\$Recycle.Bin']],
    [
      'node ${env:KEY} ${userHome}/x https://h.test/?a=%20b%20&c',
      ['${env:KEY}', '/home/me/x', 'https://h.test/?a=%20b%20&c'],
    ],
    ['A={a,b} node {} {id} "{a,b}" \\{a,b\\} {a, b}', ['{}', '{id}', '{a,b}', '{a,b}', '{a,', 'b}'], { A: '{a,b}' }],
    ['DEBUG=* node --dir="C:\\data\\" x', ['--dir=C:\\data\\', 'x'], { DEBUG: '*' }],
  ])('means what it would in a shell: %s', (line, args, set = {}) => {
    expect(paste(line)).toMatchObject({
      command: 'node',
      arguments: args,
      environment: { variables: Object.entries(set).map(([name, value]) => ({ name, value })) },
    });
  });

  test.each([
    ['node s.js >out.log', '">" needs a shell'],
    ['node s.js 2>&1', '">&" needs a shell'],
    ['cd x && node s.js', '"cd" needs a shell'],
    ['make;node s.js', '";" needs a shell'],
    ['K=$(cat key) node', '"$(" needs a shell'],
    ['node "`pwd`"', '"`" needs a shell'],
    ['node ${DIR%/}', '"${" needs a shell'],
    ['node {a,b}.js', 'A list in braces'],
    ['node --dirs=/x/{a,{b,c}}', 'A list in braces'],
    ['node s{1..3}', 'A list in braces'],
    ['node *.js', '"*" needs a shell'],
    ['make\nnode s.js', 'A second line'],
    ['node ${config:shop.port}', 'a variable of VS Code'],
    ['node ${cwd}/s.js', 'a variable of VS Code'],
    ['node --key <your-key>', 'is a placeholder'],
  ])('is refused with the cause: %s', (line, cause) => expect(() => paste(line)).toThrow(cause));

  test('property: whatever is accepted gives the words and variables that sh gives', () => {
    const piece = fc.oneof(
      fc.constantFrom(
        'a',
        '/',
        '-',
        '#',
        '~/',
        '$DIR',
        '${DIR}',
        '${NONE:-d}',
        '\\$',
        '\\ ',
        '\\"',
        '\\#',
        'é',
        '>',
        ';',
      ),
      textOf('a', ' ', '$DIR', '"', '\\', '#', '~', '|', '\n').map((text) => `'${text}'`),
      textOf('a ', '$DIR/', '${EMPTY}', "'", '\\"', '\\$', 'a\\\\', '\\a', '#', '~', '&').map((text) => `"${text}"`),
    );
    const word = fc.array(piece, { minLength: 1, maxLength: 3 }).map((pieces) => pieces.join(''));
    const accepted = samples(fc.tuple(word, fc.array(word, { maxLength: 3 }))).flatMap(([value, words]) => {
      const line = `V=${value} run ${words.join(' ')} end`;
      // A comment would hide the quote around a line break.
      if (/ #.*\n/.test(line)) return [];
      try {
        const { issues, profile } = planOf(paste(line));
        return issues.length > 0 ? [] : { line, words: [profile.environment.variables[0].value, ...profile.arguments] };
      } catch (error) {
        expect(error.message).toContain('needs a shell');
        return [];
      }
    });
    const real = inShell(['run() { show "$V" "$@"; }', ...accepted.map(({ line }) => line)]);
    expect(accepted.length).toBeGreaterThan(500);
    for (const [at, { line, words }] of accepted.entries()) expect(words, line).toEqual(real[at]);
  });
});

describe('a .env file', () => {
  test.each([
    ['DIR="C:\\data\\"\nPORT=8080\nCOLOR="#ff0000"', { DIR: 'C:\\data\\', PORT: '8080', COLOR: '#ff0000' }],
    ['D="C:\\new\\reports"\nS="\\\\nas\\new" # share', { D: 'C:\\new\\reports', S: '\\\\nas\\new' }],
    ["A='logs\\'\nB=\"logs\\app\\new\"\nC='x'", { A: 'logs\\', B: 'logs\\app\\new', C: 'x' }],
    ['KEY="one\\nMII\\n"\nJ="{"a":1}"\nK=“a b”\nE= # none', { KEY: 'one\nMII\n', J: '{"a":1}', K: 'a b', E: '' }],
    ['RUN="C:\\Program Files\\x.exe" --new', { RUN: '"C:\\Program Files\\x.exe" --new' }],
  ])('is read as it was meant: %j', (text, expected) => expect(parseEnvFile(text)).toEqual(expected));

  test('never lets an open quote swallow the next variable', () => {
    expect(() => parseEnvFile('A="logs\\"\nPORT=1\nCOLOR="#ff0000"')).toThrow('line 1 opens a quote');
  });

  test('property: it gives the values that sh gives', () => {
    const value = fc.oneof(
      textOf('a', '/', '=', ':', 'é', '1'),
      textOf('a', ' ', '"', '\\', '#', '$DIR', '\n', 'B=').map((text) => `'${text}'`),
      textOf('a', ' ', "'", '\\"', 'a\\\\', '\\$', '#', '\n', 'B=').map((text) => `"${text}"`),
    );
    const line = (name) =>
      fc
        .tuple(fc.constantFrom('', 'export ', '  ', '# "note\n'), value, fc.constantFrom('', ' ', ' # it\'s "so"'))
        .map(([before, written, after]) => `${before}${name}=${written}${after}\n`);
    const files = samples(fc.tuple(line('A'), line('B'))).map((lines) => lines.join(''));
    const real = inShell(files.map((file) => `${file}show "$A" "$B"`));
    for (const [at, file] of files.entries())
      expect(parseEnvFile(file), file).toEqual({ A: real[at][0], B: real[at][1] });
  });

  test('property: a Windows path is read as typed, in any quotes', () => {
    const rest = textOf('new', 'reports', '\\', 'a b', '$x', 't');
    const cases = fc.tuple(
      fc.constantFrom('C:\\', '\\\\nas\\', '.\\', '%TEMP%\\'),
      rest,
      fc.constantFrom('', '"', "'"),
    );
    for (const [start, end, quote] of samples(cases))
      expect(parseEnvFile(`D=${quote}${start}${end}${quote}\r\nC="#f00"`)).toEqual({ D: start + end, C: '#f00' });
  });
});

test('a .env file and a script are read from UTF-16 of either byte order', () => {
  const little = Buffer.from('\ufeffA=café\r\n', 'utf16le');
  for (const bytes of [little, Buffer.from(little).swap16()]) {
    const file = writeFile(scratchFolder(), 'saved', bytes);
    expect([readEnvFile(file), readScriptText(file)]).toEqual([{ A: 'café' }, 'A=café\r\n']);
  }
});

test("VS Code's own variables are filled in or asked for", async () => {
  const text = JSON.stringify({ servers: { a: { command: 'node', args: ['${cwd}/s.js', '${config:shop.port}'] } } });
  const profile = profileOf((await readConfig(text, { project: '/shop' })).servers[0], machine);
  expect([profile.arguments[0], openInputs(profile)]).toEqual(['/shop/s.js', [{ id: 'config:shop.port' }]]);
});

test("paths start from the server's folder, and ~ from the home folder", async () => {
  const home = scratchFolder();
  const at = { ...machine, variables: { HOME: home } };
  writeFile(home, 'shop/.env', 'A=shop');
  writeFile(home, 'own.env', 'B=home');
  const environment = { files: ['.env', '~/own.env'] };
  const settings = { transport: 'stdio', command: 'node', workingDirectory: '~/shop', environment, roots: ['~/x'] };
  expect(planOf(settings, at)).toMatchObject({
    target: { stdio: { workingDirectory: `${home}/shop`, environmentVariables: { A: 'shop', B: 'home' } } },
    options: { roots: [expect.stringContaining(`${home}/x`)] },
  });
  const remote = { transport: 'http', endpoint: 'https://localhost/', caFile: '~/ca.pem' };
  expect(planOf(remote, at).target.http.caFile).toBe(`${home}/ca.pem`);
  expect((await exportProfile(newProfile(settings), 'vscode', at, (text) => text)).text).toContain(`${home}/shop/.env`);
});

test('a server saved by 0.1.0 keeps the .env file that it had, and one saved now keeps its own', () => {
  const data = scratchFolder();
  const settings = { transport: 'stdio', workingDirectory: '/srv', environment: { files: ['.env', '/etc/a.env'] } };
  writeFile(data, 'servers/0.json', JSON.stringify({ format: 1, ...settings }));
  const store = new ProfileStore(data, expect.unreachable);
  store.write(store.readAll()[0]);
  store.write(newProfile(settings));
  expect(store.readAll().map(({ environment }) => environment.files)).toEqual([
    [join(process.cwd(), '.env'), '/etc/a.env'],
    ['.env', '/etc/a.env'],
  ]);
});
