import { text } from 'node:stream/consumers';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { atOnce } from '../../shared/steps.ts';
import { figuresOf } from '../../shared/capture/statistics.ts';
import { rowPage } from '../../shared/capture/row-page.ts';
import { FOLD } from '../../shared/entries.ts';
import { Bodies } from '../../shared/capture/bodies.ts';
import { CaptureIndex } from '../../shared/capture/capture-index.ts';
import { CaptureLibrary } from '../../electron/capture/capture-library.ts';
import { CaptureWriter } from '../../electron/capture/capture-writer.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { exportText } from '../../electron/capture/exports.ts';
import { FilteredView } from '../../electron/capture/filtered-view.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';
import { Recorder } from '../../electron/capture/recorder.ts';
import { readRow } from '../../shared/capture/rows.ts';
import { scan } from '../../electron/capture/scan.ts';
import { workerScanner } from '../../electron/capture/worker-scanner.ts';
import { captureNotes } from '../../electron/storage/capture-notes.ts';
import { GROUPS, parseFilter } from '../../shared/filter.ts';
import { cutAt, cuts } from '../support/cuts.js';
import { root } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';

const SAMPLE = join(root, 'test', 'fixtures', 'format-1', 'capture.jsonl');
const scanHere = async (job) => scan(job);

async function opened(path) {
  const capture = await Capture.open(path);
  onTestFinished(() => capture.close());
  return capture;
}

async function labels(capture, query = '') {
  const view = new FilteredView(capture, query, GROUPS, scanHere);
  await view.catchUp();
  return Array.from(view.rows.slice(0, Infinity), (position) => readRow(capture, position).label);
}

async function recording(scanner = scanHere) {
  const library = new CaptureLibrary(
    scratchFolder(),
    scanner,
    () => {},
    captureNotes(scratchFolder(), () => {}),
  );
  const { id, writer, bodies } = await library.create('test');
  onTestFinished(() => library.finish(id));
  const recorder = new Recorder(writer, new Masker());
  const record = (dir, value) =>
    recorder.message({
      dir,
      value: typeof value === 'string' ? JSON.parse(value) : value,
      text: typeof value === 'string' ? value : JSON.stringify(value),
    });
  const rows = (query, start) => library.rows({ captureId: id, query, groups: [...GROUPS], start, count: 50 });
  return { writer, bodies, recorder, record, rows };
}

test('a capture of format 1 opens whole', async () => {
  const capture = await opened(SAMPLE);
  expect([capture.header.name, capture.damage]).toEqual(['sample', undefined]);
  expect(await labels(capture)).toEqual([
    'process started',
    'HTTP POST',
    'tools/call',
    'notifications/progress',
    'stderr',
    'stray stdout',
    'tools/list',
    'ping',
    'request failed',
    'roots/list',
  ]);
  expect(readRow(capture, 2)).toMatchObject({
    summary: 'export id=9007199254740993',
    outcome: 'Größe "ok"',
    took: 1500,
    eventId: 'e-2',
    note: 'replayed',
    pending: false,
  });
});

test.each([
  ['EXPORT 9007199254740993', ['tools/call']],
  ['export größe', ['tools/call']],
  ['"\\"ok"', ['tools/call']],
  ['"disk almost"', ['stderr']],
  ['/al+most (full|empty)/', ['stderr']],
  ['method:tools/ -tool:export', ['tools/list']],
  ['is:error', ['tools/list', 'ping', 'request failed']],
  ['is:pending', ['roots/list']],
  ['took>1s dir:out kind:request', ['tools/call', 'ping']],
  ['kind:http', ['HTTP POST']],
  ['GRÖßE', ['tools/call']],
  ['Ö', ['tools/call']],
  ['kind', []],
  ['id:2', ['tools/list']],
  ['id:a', ['roots/list']],
  ['status:2xx', ['HTTP POST']],
  ['status:-32603', ['tools/list']],
  ['status:ok kind:request', ['tools/call']],
  ['level:warning', ['stray stdout']],
  ['size>108 -kind:http', ['tools/call']],
  ['time>0.75 time<1', ['stderr', 'stray stdout']],
  ['tool:"expor"', []],
  ['“disk almost” 读', ['stderr']],
  ['/^disk/ -/READ/i', ['stderr']],
  ['started', ['process started']],
])('the filter %s finds %j', async (query, expected) => {
  expect(await labels(await opened(SAMPLE), query)).toEqual(expected);
});

async function foldedView(entries, groups = ['messages', 'stderr', 'events']) {
  const lines = entries.map((entry, at) => JSON.stringify({ n: at + 1, t: 0, ...entry }));
  const header = readFileSync(SAMPLE, 'utf8').split('\n')[0];
  const capture = await opened(writeFile(scratchFolder(), 'folded.jsonl', `${[header, ...lines].join('\n')}\n`));
  const view = new FilteredView(capture, '', groups, scanHere);
  view.foldRepeats();
  await view.catchUp();
  return view;
}

const tick = { kind: 'notification', dir: 'in', method: 'tick', message: { method: 'tick' } };

test('statistics, exports and the count of entries include repeats and the steps of a reload', async () => {
  const view = await foldedView([
    { kind: 'event', method: FOLD, title: 'reload', text: 'saved' },
    { kind: 'request', dir: 'out', method: 'ping', message: { id: 1, method: 'ping' } },
    { t: 7, kind: 'response', dir: 'in', re: 2, message: { id: 1, result: {} } },
    { t: 8, kind: 'event', re: 1, title: 'reloaded', text: 'done' },
    ...Array.from({ length: 5 }, () => ({ t: 9, ...tick })),
  ]);
  expect([view.rows.length, view.passing, view.entries().length]).toEqual([2, 8, 9]);
  expect(atOnce(figuresOf(view)).map(({ method, count, p50 }) => [method, count, p50])).toEqual([
    ['tick', 5, undefined],
    [FOLD, 1, undefined],
    ['ping', 1, 7],
  ]);
});

test('repeats fold again after a flood of different lines', async () => {
  const flood = Array.from({ length: 3000 }, (_, at) => ({ kind: 'stderr', text: `${1000 + at}` }));
  const view = await foldedView([...flood, ...Array.from({ length: 1500 }, () => ({ t: 1000, ...tick }))]);
  expect([view.rows.length, view.repeats.countOf(3000)]).toEqual([3001, 1500]);
});

test.each([[GROUPS], [['messages']], [['stderr', 'events']]])(
  'the errors and warnings counted among %j are those that the filter finds',
  async (groups) => {
    const capture = await opened(SAMPLE);
    const pageOf = async (query) => {
      const view = new FilteredView(capture, query, groups, scanHere);
      await view.catchUp();
      return rowPage(view, { count: 0 }, [], () => []);
    };
    const [all, errors, warnings] = await Promise.all(['', 'is:error', 'is:warning'].map(pageOf));
    expect([all.errors, all.warnings]).toEqual([errors.matching, warnings.matching]);
    expect(all.errors).toBeGreaterThan(0);
  },
);

test('property: any filter text parses, or is refused in words', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom('is:', 'took>', '/', '"', '-', '\\', '(', ' ', 'method:'));
  fc.assert(
    fc.property(fc.array(piece), (pieces) => {
      const outcome = (() => {
        try {
          return parseFilter(pieces.join(''));
        } catch (error) {
          return error.code;
        }
      })();
      expect(Array.isArray(outcome) || outcome === 'input').toBe(true);
    }),
  );
});

test('property: the index does not depend on how the bytes arrive', () => {
  const bytes = readFileSync(SAMPLE);
  const indexOf = (chunks) => {
    const index = new CaptureIndex();
    for (const chunk of chunks) index.ingest(chunk);
    return Array.from({ length: index.count }, (_, at) => [
      index.offsets.get(at),
      index.lengths.get(at),
      index.facts(at),
    ]);
  };
  fc.assert(fc.property(cuts, (places) => void expect(indexOf(cutAt(bytes, places))).toEqual(indexOf([bytes]))));
});

test('a capture opens the same after an editor has saved it, and damage is reported rather than fatal', async () => {
  const text = readFileSync(SAMPLE, 'utf8');
  const variant = (content) => opened(writeFile(scratchFolder(), 'c.jsonl', content));
  const clean = await labels(await opened(SAMPLE), '-nothing');
  for (const content of [
    `\ufeff${text}`,
    text.replaceAll('\n', '\r\n'),
    text.trimEnd(),
    text.replaceAll(',"', ', "').replaceAll('":', '": '),
    text.replaceAll('\n', '\n\n'),
  ]) {
    const capture = await variant(content);
    expect([await labels(capture, '-nothing'), capture.damage]).toEqual([clean, undefined]);
  }
  const torn = await variant(text.slice(0, -20));
  expect([await labels(torn), torn.damage]).toEqual([
    clean.slice(0, -1),
    expect.stringContaining('last line is incomplete'),
  ]);
  expect((await variant(`${text}scribble\n`)).damage).toContain('1 line could not be read as entries');
  expect((await variant(text.replace('"dir":"in"', '"dir":"IN"'))).damage).toContain('1 line could not');
  await expect(variant(text.replace('"format":1', '"format":2'))).rejects.toThrow('has format 2');
});

test.each([
  ['"exchange":{"method"', '"exchange":null,"x":{"method"'],
  ['"headers":[["authorization"', '"other":[["authorization"'],
  ['"method":"POST"', '"method":POST'],
  ['"n":2,"t":10', '"n":2,"t":99999999999999999999'],
])('with %s changed to %s, HAR names the entry and the call still has its detail', async (sound, damaged) => {
  const capture = await opened(
    writeFile(scratchFolder(), 'c.jsonl', readFileSync(SAMPLE, 'utf8').replace(sound, damaged)),
  );
  const view = new FilteredView(capture, '', GROUPS, scanHere);
  await view.catchUp();
  await expect(text(exportText(view, 'har', new OutboundMasker()))).rejects.toThrow(
    'Entry 2 of the capture is damaged.',
  );
  expect(atOnce(new Bodies(capture, 'id').detail(2)).parts.map(({ label }) => label)).toEqual(['Request', 'Response']);
});

test('a reply changes what its row matches, while the filter stands', async () => {
  const { record, rows } = await recording();
  record('out', { id: 1, method: 'first' });
  record('out', { id: 2, method: 'second' });
  expect((await rows('-needle')).matching).toBe(2);
  record('in', { id: 1, result: { text: 'needle' } });
  await expect.poll(async () => (await rows('-needle')).rows.map(({ label }) => label)).toEqual(['second']);
});

test('progress, later rounds and events sit under their request, whatever came between', async () => {
  const { record, recorder, rows } = await recording();
  const call = (id, name, more) => record('out', { id, method: 'tools/call', params: { name, ...more } });
  call(1, 'first', { _meta: { progressToken: 1 } });
  call(2, 'second');
  await rows('');
  record('in', { method: 'notifications/progress', params: { progressToken: 1, progress: 5 } });
  recorder.report({ kind: 'event', title: 'reconnect', text: 'retry', during: 1 });
  record('in', { id: 1, result: { resultType: 'input_required', requestState: 's' } });
  call(3, 'first', { requestState: 's' });
  expect((await rows('')).rows.map(({ nested, summary }) => `${nested ? '>' : ''}${summary}`)).toEqual([
    'first',
    '>5',
    '>retry',
    '>first',
    'second',
  ]);
});

test("the ids of the server, the client and an app's page do not get mixed up", async () => {
  const { record, recorder, rows } = await recording();
  const ofApp = (dir, value) => recorder.message({ dir, value, text: JSON.stringify(value), note: 'app' });
  record('out', { id: 1, method: 'ours' });
  record('in', { id: 1, method: 'theirs' });
  ofApp('in', { id: 1, method: 'pages' });
  record('out', { id: 1, result: { to: 'theirs' } });
  ofApp('out', { id: 1, result: { to: 'pages' } });
  expect((await rows('')).rows.map(({ label, outcome }) => [label, outcome])).toEqual([
    ['ours', undefined],
    ['theirs', 'to=theirs'],
    ['app: pages', 'to=pages'],
  ]);
});

test('property: junk among the lines costs only itself', async () => {
  const lines = readFileSync(SAMPLE, 'utf8').trimEnd().split('\n');
  const folder = scratchFolder();
  const junk = fc.tuple(fc.constantFrom('', ...lines.slice(1)), fc.nat(120), fc.string());
  await fc.assert(
    fc.asyncProperty(junk, async ([line, length, tail]) => {
      const capture = await Capture.open(
        writeFile(folder, 'c.jsonl', [...lines, line.slice(0, length) + tail, ''].join('\n')),
      );
      expect(await labels(capture, '-id:77 -zzzzz')).toEqual(expect.arrayContaining(['tools/call', 'roots/list']));
      capture.close();
    }),
  );
});

test('a flood is kept whole and in order', async () => {
  const { record, rows, writer } = await recording();
  for (let n = 0; n < 50_000; n++)
    record('in', { method: 'notifications/message', params: { level: 'info', data: `读 ${n}` } });
  expect(await rows('')).toMatchObject({ matching: 50_000, start: 49_950 });
  const stored = readFileSync(writer.path, 'utf8').trim().split('\n').slice(1);
  expect(stored.every((line, n) => JSON.parse(line).message.params.data === `读 ${n}`)).toBe(true);
  expect((await rows('', 31_415)).rows[0].summary).toBe('info: 读 31415');
});

test('a line that is longer than a write keeps every character', async () => {
  const { recorder, writer } = await recording();
  const text = `${'é🎉'.repeat(400_000)}${'x'.repeat(2 ** 20)}🎉`;
  recorder.report({ kind: 'stderr', text });
  writer.flush();
  expect(JSON.parse(readFileSync(writer.path, 'utf8').split('\n')[1]).text === text).toBe(true);
});

test('each of two replies that come together can be read at once', async () => {
  const { record, bodies } = await recording();
  const numbers = [true, false].map((isError, id) => record('in', { id, result: { isError } }));
  expect(numbers.map((number) => bodies.result(number).isError)).toEqual([true, false]);
});

test('a message with line breaks is stored on one line, and shown as it was sent', async () => {
  const { record, rows, bodies } = await recording();
  record('in', '{\r\n  "method": "pretty"\r\n}');
  expect((await rows('')).total).toBe(1);
  expect(atOnce(bodies.detail(0)).parts[0].raw.text).toBe('{\r\n  "method": "pretty"\r\n}');
});

test('a runaway expression is abandoned, and the next search works', async () => {
  const { recorder, rows } = await recording(workerScanner(join(root, 'dist', 'search-worker.cjs')));
  recorder.report({ kind: 'stderr', text: `${'a'.repeat(60)}!` });
  expect((await rows('/(a+)+b/')).busy).toBe('searching');
  await expect.poll(() => rows('aaa!')).toMatchObject({ busy: undefined, matching: 1 });
});

test('a full disk is reported, not thrown', () => {
  const writer = CaptureWriter.create('/dev/full', 'test');
  writer.close();
  expect(writer.failure).toContain('no space left on device');
});

test.each([
  [-32601, undefined],
  [-32000, 'error'],
])("an App's refusal of its teardown with %d has the level %s", (code, level) => {
  const lines = [];
  const recorder = new Recorder({ nextNumber: 1, elapsed: () => 0, append: (line) => lines.push(line) }, new Masker());
  const note = (dir, value) => recorder.message({ dir, value, text: JSON.stringify(value), note: 'app' });
  note('out', { id: 1, method: 'ui/resource-teardown' });
  note('in', { id: 1, error: { code, message: 'No' } });
  expect(JSON.parse(lines[1]).level).toBe(level);
});
