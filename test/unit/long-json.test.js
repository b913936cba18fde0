import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CaptureWriter } from '../../electron/capture/capture-writer.ts';
import { Capture } from '../../electron/capture/capture.ts';
import { Recorder } from '../../electron/capture/recorder.ts';
import { Masker } from '../../electron/secrets/masker.ts';
import { Placeholders } from '../../electron/secrets/placeholders.ts';
import { Bodies } from '../../shared/capture/bodies.ts';
import { readContent } from '../../shared/capture/result-content.ts';
import { contentOf, lazyValue, surveyJson } from '../../shared/json-survey.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { atOnce } from '../../shared/steps.ts';
import { scratchFolder } from '../support/scratch.js';

const TOKEN = 'made-up-Zq81xLw0Pk37vTn5';
const survey = (text, deepest = Infinity) => atOnce(surveyJson(text, deepest));
const reply = (result, indent) => JSON.stringify({ jsonrpc: '2.0', id: 1, result }, null, indent);
const rows = Array.from({ length: 12_000 }, (_, id) => ({ id, tags: ['a', {}], note: `row "${id}" of the table` }));

/** Records a message in steps or at once. `meanwhile` runs after the first step. */
function record(text, inSteps, meanwhile = () => {}) {
  const [lines, leaks, placeholders] = [[], [], new Placeholders()];
  const masker = new Masker([{ name: 'TOKEN', value: TOKEN }]);
  const sink = { nextNumber: 1, elapsed: () => 0, append: (line) => lines.push(line) };
  const recorder = new Recorder(sink, masker, (leak) => leaks.push(leak), placeholders);
  const value = JSON.parse(text);
  if (inSteps) {
    const steps = recorder.prepare(survey(text), value);
    steps.next();
    meanwhile(masker);
    atOnce(steps);
  }
  recorder.message({ dir: 'in', text, value });
  return { line: lines[0], leaks, placeholders };
}

test('a survey accepts exactly what JSON.parse does', () => {
  const piece = fc.constantFrom(
    ...'{}[],:"\\ \n\t\0-+.eE01u'.split(''),
    'true',
    'null',
    '"a"',
    '"a":',
    '\\u00e9',
    '\u00a0',
  );
  const edited = fc
    .tuple(fc.json(), fc.nat(), fc.nat(2), fc.string({ unit: piece, maxLength: 2 }))
    .map(([json, at, cut, added]) => json.slice(0, at % json.length) + added + json.slice((at % json.length) + cut));
  const agrees = (text) => (survey(text) === undefined) === (tryParseJson(text) === undefined);
  fc.assert(fc.property(fc.oneof(edited, fc.string({ unit: piece })), agrees), { seed: 1, numRuns: 5000 });
  expect([survey('[[[]]]', 3)?.count, survey('[[[]]]', 2)]).toEqual([1, undefined]);
  const long = 'a'.repeat(400_000);
  for (const broken of [`"${long}`, `"${long}\n"`, `"${long}\\x"`, `["${long}"`])
    expect(survey(broken)).toBeUndefined();
});

test('a surveyed text reads as an unsurveyed one does', () => {
  const text = reply({ rows, byName: Object.fromEntries(rows.map(({ id }) => [`n${id}`, id])) }, 1);
  const glance = (root) =>
    ['rows', 'byName'].map((name) => {
      const list = root.get('result', name);
      const around = list.childAround(list.start + 50_000)[0];
      return [list.end, list.count, around, ...[0, 100, 11_999].map((at) => list.children(at).next().value.raw)];
    });
  const expected = glance(JsonNode.of(text));
  const node = survey(text);
  expect(glance(node)).toEqual(expected);
  expect(JsonNode.of(text).index).toBe(node.index);
  expect(JSON.stringify(lazyValue(node), null, 1) === text).toBe(true);
});

test.each(['😀', '\\ud83d\\ude00', '\\"'])('no cut divides %s', (character) => {
  const json = `{"content":[{"text":"a${character.repeat(300_000)}"}]}`;
  const { text } = JSON.parse(json).content[0];
  const node = survey(json);
  expect(atOnce(contentOf(node.get('content').items[0].get('text'))) === text).toBe(true);
  expect(atOnce(readContent(node)).parts[0].size).toBe(Buffer.byteLength(text));
});

test('a secret is masked in steps as it is at once, wherever a cut falls', () => {
  const prose = 'Some plain words. '.repeat(16_000);
  const start = reply({ prose }).indexOf('Some');
  const cut = survey(reply({ prose })).index.cuts[0].at - start;
  const across = (secret, before, at = cut) => `${prose.slice(0, at - before)}${secret} ${prose.slice(at)}`;
  const hex = Buffer.from(TOKEN).toString('hex');
  const texts = [
    ...[0, 1, 5, 12, 23, 24].map((before) => reply({ prose: across(TOKEN, before) })),
    reply({ prose: across(` ${hex}`, 20) }),
    // Where one search ends and the next begins.
    ...[2, 12].map((before) => reply({ prose: across(TOKEN, before, 2 ** 18 - start) })),
    ...[0, 1].map((indent) => reply({ [TOKEN]: 1, rows: rows.slice(0, 4000), last: `it is ${TOKEN}` }, indent)),
  ];
  for (const text of texts) {
    const [stepped, whole] = [record(text, true), record(text, false)];
    expect(stepped.line === whole.line).toBe(true);
    expect(stepped.leaks).toEqual(whole.leaks);
    expect(stepped.leaks.length).toBeGreaterThan(0);
    expect(stepped.placeholders.resolve('"[masked:TOKEN]"')).toBe(whole.placeholders.resolve('"[masked:TOKEN]"'));
  }
  const forged = record(reply({ prose: across('[masked:TOKEN]', 4) }), true);
  expect(forged.placeholders.resolve('"[masked:TOKEN]"')).toBe('"[masked:TOKEN]"');
});

test('a secret that is learned between two steps is masked too', () => {
  const late = 'made-up-Hd62pQr9Ys14';
  const { line } = record(reply({ late, rows }), true, (masker) => masker.learn([{ name: 'LATE', value: late }]));
  expect(line.slice(0, 1000)).toContain('{"late":"[masked:LATE]"');
});

test('lines wait behind a long one, closing writes them all, and it reads back whole', async () => {
  const writer = CaptureWriter.create(join(scratchFolder(), 'long.jsonl'), 'long');
  // A slow disk, so that the line takes several turns.
  writer.onWritten = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
  const recorder = new Recorder(writer, new Masker());
  const text = `${'é😀 '.repeat(600_000)}needle`;
  for (const line of ['before', text, 'after']) recorder.report({ kind: 'event', title: 'said', text: line });
  expect(readFileSync(writer.path, 'utf8').includes('needle')).toBe(false);
  writer.close();
  const capture = await Capture.open(writer.path);
  const bodies = new Bodies(capture, 'id');
  const at = (entry) => [bodies.line(entry).get('text').start];
  const read = [0, 1, 2].map((entry) => atOnce(bodies.text(entry, at(entry))));
  expect([read[0], read[1] === text, read[2]]).toEqual(['before', true, 'after']);
  expect(atOnce(bodies.find(1, at(1), 'NEEDLE', 0, true)).count).toBe(1);
  capture.close();
});
