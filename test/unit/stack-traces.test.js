import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Recorder } from '../../electron/capture/recorder.ts';
import { editorLinks } from '../../electron/debugging/editors.ts';
import { describeFailingLine, failingLine } from '../../electron/debugging/failing-line.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { StderrReader } from '../../electron/transports/stdio/stderr-reader.ts';
import { parseTrace, summarizeTrace } from '../../shared/stack-trace.ts';
import { root } from '../support/paths.js';
import { scratchFolder } from '../support/scratch.js';

const TOKEN = 'made-up-Zq81xKw0Lm2Rt7Vb';
const fixture = (name) => readFileSync(join(root, 'test/fixtures/traces', `${name}.txt`), 'utf8').replaceAll('\r', '');
// Each is what the runtime printed, but for .NET's, which is written in its format.
const SUMMARIES = {
  node: 'Error at notes/a.mjs:2, 4 frames: no note',
  'node-syntax': "SyntaxError at notes/b.mjs:2, 6 frames: Unexpected token ';'",
  python: 'ValueError at notes/a.py:6, 1 frame: no note',
  'python-syntax': 'SyntaxError at notes/b.py:2, 1 frame: invalid syntax',
  'python-group': 'KeyError at notes/c.py:2, 2 frames: 1',
  java: 'java.lang.IllegalStateException at example/Notes.java:4, 1 frame: no note',
  rust: 'panic at main.rs:2, 1 frame: index out of bounds: the len is 0 but the index is 7',
  'rust-backtrace': 'panic at ./main.rs:2, 6 frames: index out of bounds: the len is 0 but the index is 7',
  go: 'panic at notes/main.go:6, 2 frames: runtime error: index out of range [7] with length 0',
  dotnet: 'System.InvalidOperationException at notes/Store.cs:3, 5 frames: no note',
};

function knowing() {
  const masker = new Masker();
  masker.learn([{ name: 'TOKEN', value: TOKEN }]);
  return masker;
}

function read(chunks) {
  const entries = [];
  const sink = { nextNumber: 1, elapsed: () => 0, append: (line) => entries.push(JSON.parse(line)) };
  const reader = new StderrReader(new Recorder(sink, knowing()));
  for (const chunk of chunks) reader.push(chunk);
  reader.end();
  return { entries, lastLines: reader.lastLines };
}

test.each(Object.entries(SUMMARIES))('a trace of %s is one entry among other lines', (name, summary) => {
  const text = `Error: only a log line\nlistening\n${fixture(name)}going on\n`;
  for (const chunks of [[text], [text.replaceAll('\n', '\r\n')], text.split(/(?<=\n)/), text.split('')]) {
    const { entries } = read(chunks);
    const traces = entries.filter(({ note }) => note === 'trace');
    expect(traces.map((trace) => trace.summary)).toEqual([summary]);
    expect(traces[0].text).toBe(
      fixture(name)
        .replace('exit status 2', '')
        .trim()
        .replace(/^(?=\+|File)/, '  '),
    );
  }
});

test("the carets under Node's syntax error give its column", () => {
  expect(parseTrace(fixture('node-syntax')).frames[0]).toMatchObject({ line: 2, column: 12 });
});

test('a trace is masked, and a start-up error keeps its file and line', () => {
  const { entries } = read([`Error: bad ${TOKEN}\n    at f (/srv/a.js:1:2)\n`]);
  expect(entries).toMatchObject([{ leak: ['TOKEN'], summary: 'Error at srv/a.js:1, 1 frame: bad [masked:TOKEN]' }]);
  expect(JSON.stringify(entries)).not.toContain(TOKEN);
  expect(read([fixture('node-syntax')]).lastLines.join('\n')).toBe(fixture('node-syntax').trimEnd());
});

test('whatever the lines and however they are cut, none is lost, repeated or moved', () => {
  const lines = Object.keys(SUMMARIES).flatMap((name) => fixture(name).split('\n'));
  const line = fc.oneof({ arbitrary: fc.constantFrom(...lines), weight: 6 }, fc.string());
  fc.assert(
    fc.property(fc.array(line, { maxLength: 60, size: 'max' }), fc.integer({ min: 1, max: 400 }), (given, size) => {
      const text = given.map((each) => `${each}\n`).join('');
      const { entries } = read(text.match(new RegExp(`[^]{1,${size}}`, 'g')) ?? []);
      expect(entries.map((entry) => `${entry.text}\n`).join('')).toBe(text);
      expect(parseTrace(text).frames.every((frame) => Number.isInteger(frame.line))).toBe(true);
      expect(summarizeTrace(text)).toMatch(/\d frames?/);
    }),
    { seed: 15, numRuns: 200 },
  );
});

test('source is read through a map and masked, and only from code in the project', () => {
  const home = scratchFolder();
  const folder = join(home, 'notes');
  const files = {
    'notes/src/store.ts': `\ufeffconst key = '${TOKEN}';\r\nrow.tags.map(label);\r\n`,
    'notes/dist/store.js': 'row.tags.map(label);\n//# sourceMappingURL=store.js.map\n',
    'notes/dist/store.js.map': '{"version":3,"sources":["../src/store.ts"],"names":[],"mappings":"AACA,SAAS"}',
    'notes/src/main/java/com/example/Notes.java': 'class Notes {}\n',
    'notes/.env': 'A=b\n',
    'notes/key.pem': 'A=b\n',
    'notes/secrets.py': 'A=b\n',
    'notes/node_modules/x/index.js': 'A=b\n',
    'outside.js': 'A=b\n',
  };
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(home, name)), { recursive: true });
    writeFileSync(join(home, name), text);
  }
  mkdirSync(join(folder, 'folder.js'));
  if (process.platform !== 'win32') {
    symlinkSync(join(folder, '.env'), join(folder, 'link.js'));
    symlinkSync(join(home, 'outside.js'), join(folder, 'out.js'));
  }
  const setting = { project: { folder, cwd: folder }, masker: knowing(), thrownAt: Date.now() + 1000 };
  const at = (name) => failingLine(`TypeError: no\n    at get (${join(folder, name)}:1:10)`, setting);
  expect(describeFailingLine(at('dist/store.js')).split('\n')).toEqual([
    'src/store.ts:2:10 in get: TypeError: no',
    "  1 | const key = '[masked:TOKEN]';",
    '> 2 | row.tags.map(label);',
    '    |          ^^^',
  ]);
  expect(failingLine('E\n\tat com.example.Notes.id(Notes.java:1)', setting).frames).toMatchObject([
    { name: 'Notes.id' },
  ]);
  const refused = '.env key.pem secrets.py node_modules/x/index.js ../outside.js folder.js link.js out.js'.split(' ');
  expect(refused.filter((name) => at(name).frames.length > 0)).toEqual([]);
});

test('an editor gets a link, in which a path stays a path', () => {
  const links = editorLinks('/srv/--wait a?b#c&.ts', 4, 2, '/usr/bin/zed --wait');
  expect(links[0]).toBe('zed://file/srv/--wait%20a%3Fb%23c&.ts:4:2');
  expect(links).toContain('idea://open?file=%2Fsrv%2F--wait%20a%3Fb%23c%26.ts&line=4');
});
