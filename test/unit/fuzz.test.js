// Damaged input, followed through everything that reads it. FUZZ_RUNS=2000 digs deeper, from a fresh seed.
import { buffer } from 'node:stream/consumers';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { atOnce } from '../../shared/steps.ts';
import { Bodies } from '../../shared/capture/bodies.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { exportText } from '../../electron/capture/exports.ts';
import { FilteredView } from '../../electron/capture/filtered-view.ts';
import { readRow } from '../../shared/capture/rows.ts';
import { scan } from '../../electron/capture/scan.ts';
import { figuresOf, overviewOf } from '../../shared/capture/statistics.ts';
import { Checker } from '../../electron/checks/checker.ts';
import { Recording } from '../../electron/capture/recording.ts';
import { StdoutReader } from '../../electron/transports/stdio/stdout-reader.ts';
import { Failure } from '../../shared/failure.ts';
import { GROUPS } from '../../shared/filter.ts';
import { cutAt, cuts } from '../support/cuts.js';
import { memoryTimeline } from '../support/engine.js';
import { root } from '../support/paths.js';
import { scratchFolder, writeFile } from '../support/scratch.js';
import { OutboundMasker } from '../../electron/secrets/outbound-masker.ts';

const RUNS = process.env.FUZZ_RUNS ? { numRuns: Number(process.env.FUZZ_RUNS), seed: Date.now() } : {};
const SAMPLE = join(root, 'test', 'fixtures', 'format-1', 'capture.jsonl');
const CAPTURE = readFileSync(SAMPLE, 'utf8');
const HEADER = CAPTURE.slice(0, CAPTURE.indexOf('\n') + 1);
const SECRET = { name: 'TOKEN', value: 'made-up-4471-secret' };
const REQUESTS = ['initialize', 'tools/list', 'tools/call', 'resources/read', 'prompts/get'];
const STDOUT = [
  { id: 0, result: { protocolVersion: '2025-11-25', capabilities: { tools: {} }, serverInfo: { name: 'a' } } },
  { id: 1, result: { tools: [{ name: 'a', inputSchema: { type: 'object', properties: { b: { type: 'string' } } } }] } },
  { method: 'notifications/progress', params: { progressToken: 2, progress: 1, total: 2, message: 'half' } },
  { method: 'notifications/message', params: { level: 'error', logger: 'a', data: SECRET.value } },
  { id: 'a', method: 'elicitation/create', params: { message: 'who', requestedSchema: { type: 'object' } } },
  { id: 2, result: { content: [{ type: 'text', text: 'done' }], structuredContent: { a: 1 }, isError: false } },
  { id: 3, result: { contents: [{ uri: 'a://b', text: 'c' }] } },
  { id: 4, error: { code: -32602, message: 'no', data: {} } },
]
  .map((message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`)
  .join('');

const piece = fc.oneof(
  fc.string({ unit: 'binary', maxLength: 3 }),
  fc.constantFrom('\n', '\r', '\ufeff', '"', '\\', '{', '}', '[', ',', ':', '-', 'Content-Length: 2\r\n\r\n'),
);
const oddValue = fc.constantFrom(
  ...'null true -1 0.5 1e999 99999999999999999999 "" "__proto__" "constructor" [] [null] [[]] {}'.split(' '),
  '{"toString":0}',
  '"\\ud800"',
);
const VALUE = /(?<=[:[,])("[^"\\]*"(?!:)|[\d.-]+|true|false|\{[^{}]*\}|\[[^[\]]*\])/g;

/** Splices junk in, or gives a value another type so that the JSON stays valid. */
function damaged(whole) {
  const splice = fc.tuple(fc.nat(), fc.nat(12), piece).map(([place, length, put]) => (text) => {
    const at = place % text.length;
    return text.slice(0, at) + put + text.slice(at + length);
  });
  const retype = fc.tuple(fc.nat(), fc.boolean(), oddValue).map(([choice, scalar, put]) => (text) => {
    const values = [...text.matchAll(scalar ? /(?<=:)("[^"\\]*"|[\d.-]+)/g : VALUE)];
    const { index, 0: old } = values[choice % values.length];
    return text.slice(0, index) + put + text.slice(index + old.length);
  });
  return fc
    .array(fc.oneof(splice, retype, retype), { minLength: 1, maxLength: 4 })
    .map((changes) => changes.reduce((text, change) => change(text), whole));
}

/** A refusal in words is a right answer. Any other error is a fault. */
async function unlessRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (error instanceof Failure) return undefined;
    throw error;
  }
}

async function viewOf(capture, query) {
  const view = new FilteredView(capture, query, GROUPS, async (job) => scan(job));
  await view.catchUp();
  return view;
}

async function readEveryWay(path, attempt = (work) => work()) {
  const capture = await Capture.open(path);
  try {
    const view = await viewOf(capture, '-absent');
    const bodies = new Bodies(capture, 'id');
    for (const position of view.rows.slice(0, Infinity)) {
      const { label, summary } = readRow(capture, position);
      expect([typeof label, typeof summary]).toEqual(['string', 'string']);
      await attempt(() => atOnce(bodies.detail(position)));
    }
    overviewOf(capture.index);
    atOnce(figuresOf(view));
    const hasHttp = view.entries().some((position) => capture.index.kind(position) === 'http');
    for (const format of hasHttp ? ['capture', 'har'] : ['capture'])
      await attempt(() => buffer(exportText(view, format, new OutboundMasker())));
    const checker = new Checker(path);
    checker.finish();
    for (const { message } of checker.report.findings) expect(typeof message).toBe('string');
    await attempt(async () => (await Recording.open(path)).capture.close());
    return capture.damage;
  } finally {
    capture.close();
  }
}

function recordStdout(chunks) {
  const { timeline, lines } = memoryTimeline([SECRET]);
  for (const [id, method] of REQUESTS.entries()) {
    const value = { jsonrpc: '2.0', id, method, params: { name: 'a', _meta: { progressToken: id } } };
    timeline.message({ dir: 'out', value, text: JSON.stringify(value) });
  }
  const reader = new StdoutReader(timeline, { received() {}, lost() {} }, Infinity, expect.unreachable);
  for (const chunk of chunks) reader.push(chunk);
  reader.end();
  return lines.join('\n');
}

test('whatever a server writes, and however it is cut, makes the same sound and masked capture', () => {
  const folder = scratchFolder();
  return fc.assert(
    fc.asyncProperty(damaged(STDOUT), cuts, async (stdout, places) => {
      const recorded = recordStdout([stdout]);
      expect(recordStdout(cutAt(stdout, places))).toBe(recorded);
      expect(recorded).not.toContain(SECRET.value);
      expect(await readEveryWay(writeFile(folder, 'c.jsonl', `${HEADER}${recorded}\n`))).toBeUndefined();
    }),
    RUNS,
  );
});

test('a damaged capture is read or refused in words, by every reader', () => {
  const folder = scratchFolder();
  return fc.assert(
    fc.asyncProperty(damaged(CAPTURE), async (text) => {
      await unlessRefused(() => readEveryWay(writeFile(folder, 'c.jsonl', text), unlessRefused));
    }),
    RUNS,
  );
});

test('any filter picks some of the rows, or is refused in words', async () => {
  const capture = await Capture.open(SAMPLE);
  const all = Array.from((await viewOf(capture, '')).rows.slice());
  const query = 'method:tools/ -"a phrase" /ex(p|\\d)+/i kind:request id:1 status:2xx took>1.5s size<2kB is:error';
  await fc.assert(
    fc.asyncProperty(fc.subarray(query.split(' ')), fc.nat(), piece, async (terms, place, put) => {
      const text = terms.join(' ');
      const at = place % (text.length + 1);
      const view = await unlessRefused(() => viewOf(capture, text.slice(0, at) + put + text.slice(at)));
      expect(all).toEqual(expect.arrayContaining([...(view?.rows.slice(0, Infinity) ?? [])]));
    }),
    RUNS,
  );
  capture.close();
});
