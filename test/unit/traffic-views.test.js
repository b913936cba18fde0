import { copyFileSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { CaptureLibrary } from '../../electron/capture/capture-library.ts';
import { atOnce } from '../../shared/steps.ts';
import { findInTree } from '../../shared/capture/find.ts';
import { outlineOf } from '../../shared/capture/outline.ts';
import { scan } from '../../electron/capture/scan.ts';
import { captureNotes } from '../../electron/storage/capture-notes.ts';
import { Branch, pathOf, rowOf } from '../../renderer/body/tree-model.ts';
import { suggest, timeRangeOf, withTimeRange } from '../../shared/filter-editing.ts';
import { parseFilter } from '../../shared/filter.ts';
import { JsonNode } from '../../shared/json.ts';
import { DEFAULT_LIMITS, limits, parseSize, sizeAsTyped } from '../../shared/limits.ts';
import { summarizeMessage } from '../../shared/summary.ts';
import { scratchFolder } from '../support/scratch.js';

const NAMES = { methods: ['tools/call', 'tools/list', 'ping'], tools: ['say "hi"'] };

test.each([
  ['x -me', ['x -method:']],
  ['method:LI', ['method:"tools/list" ']],
  ['tool:"sa', ['tool:"say \\"hi\\"" ']],
  ['is:p', ['is:pending ', 'is:pinned ']],
  ['is:error', []],
  ['"in a me', []],
  ['eviction', []],
])('after %s come %j', (typed, expected) => {
  expect(suggest(typed, NAMES).map(({ completed }) => completed)).toEqual(expected);
});

test('every value that is suggested is one that the filter takes', () => {
  const completions = suggest('', NAMES).flatMap(({ completed }) => suggest(completed, NAMES));
  expect(completions.length).toBeGreaterThan(30);
  for (const { completed } of completions) expect(parseFilter(completed)).toHaveLength(1);
});

test('a time range replaces the last one, and leaves phrases alone', () => {
  const query = withTimeRange('time>9 "a time<3 b" is:error', { from: 1200.7, to: 2000.2 });
  expect([query, timeRangeOf(query)]).toEqual(['"a time<3 b" is:error time>1.2 time<2.001', { from: 1200, to: 2001 }]);
});

test('property: a size reads back as it is shown', () => {
  fc.assert(fc.property(fc.integer({ min: 1e6, max: 1e13 }), (bytes) => parseSize(sizeAsTyped(bytes)) === bytes));
});

test.each([
  [{ method: 'completion/complete', params: { ref: {}, argument: { name: 'city', value: 'Os' } } }, 'city=Os'],
  [{ result: { completion: { values: ['Oslo', 'Osaka'] } } }, '2 values'],
  [{ result: { taskId: 'a', status: 'working', statusMessage: 'half done' } }, 'task working half done'],
  [{ result: { contents: [{ uri: 'a://b', mimeType: 'image/png', blob: '' }] } }, 'image/png'],
  [{ result: { role: 'assistant', content: { type: 'text', text: 'sampled' } } }, 'sampled'],
])('%j is summed up as %s', (message, summary) => {
  expect(summarizeMessage(JsonNode.of(JSON.stringify(message)))).toBe(summary);
});

function treeOf(text) {
  const document = JsonNode.of(text);
  const fetch = async ([start], from) => outlineOf(document.at(start), [], from);
  return { document, fetch, root: new Branch(outlineOf(document, [])) };
}

test('property: whatever is opened and closed, each row of a tree is found where it says it is', async () => {
  await fc.assert(
    fc.asyncProperty(fc.array(fc.jsonValue(), { minLength: 1 }), fc.array(fc.nat()), async (value, turns) => {
      const { root, fetch } = treeOf(JSON.stringify(value));
      for (const turn of turns) {
        const { parent, index } = root.slotAt(turn % root.rows);
        if (parent.open.has(index)) parent.collapse(index);
        else if (parent.child(index).count) await parent.expand(index, fetch);
      }
      const slots = Array.from({ length: root.rows }, (_, row) => root.slotAt(row));
      expect(slots.map(rowOf)).toEqual([...slots.keys()]);
      expect(slots.at(-1).index).toBe(slots.at(-1).parent.count - 1);
    }),
  );
});

test('a search in a tree leads to the value, however it is spelled and however far in', async () => {
  const { document, root, fetch } = treeOf(`{"list":[${'0,'.repeat(12_345)}{"a-b":"Gr\\u00f6\\u00dfe"}]}`);
  const { count, trail } = atOnce(findInTree(document, 'GRÖße', 0));
  expect([count, trail]).toEqual([1, [0, 12_345, 0]]);
  const parent = await (await root.expand(0, fetch)).expand(12_345, fetch);
  expect([pathOf({ parent, index: 0 }), root.rows]).toEqual(['.list[12345]["a-b"]', 12_348]);
});

test('a long word that nearly matches is given up', () => {
  expect(atOnce(findInTree(JsonNode.of(`["${'я'.repeat(200)}"]`), `${'Я'.repeat(100)}ж`, 0)).count).toBe(0);
});

test('the oldest captures are pruned, but none that is open, named or pinned', async () => {
  onTestFinished(() => void Object.assign(limits, DEFAULT_LIMITS));
  const notes = captureNotes(scratchFolder(), () => {});
  const library = new CaptureLibrary(scratchFolder(), scan, () => {}, notes);
  const made = {};
  for (const name of ['a live', 'b old', 'c named', 'd pinned', 'e with a pin', 'f viewed', 'g older', 'h newest']) {
    made[name] = await library.create(name);
    made[name].writer.writeLine(' '.repeat(10_000));
    made[name].writer.flush();
    if (name !== 'a live') library.finish(made[name].id);
  }
  library.annotate(made['c named'].id, () => ({ name: 'mine' }));
  library.annotate(made['d pinned'].id, () => ({ pinned: true }));
  library.annotate(made['e with a pin'].id, () => ({ pins: [1] }));
  await library.capture(made['f viewed'].id);
  limits.keptSize = 65_000;
  library.prune();
  expect(Object.keys(made).filter((name) => !existsSync(made[name].writer.path))).toEqual(['b old', 'g older']);
  expect(library.list()).toHaveLength(5);
  library.finish(made['a live'].id);
  library.remove(made['f viewed'].id);
});

test('removing a copy of a capture leaves the name of the original', async () => {
  const library = new CaptureLibrary(
    scratchFolder(),
    scan,
    () => {},
    captureNotes(scratchFolder(), () => {}),
  );
  const { id, writer } = await library.create('original');
  library.finish(id);
  const path = join(scratchFolder(), 'copy.jsonl');
  copyFileSync(writer.path, path);
  const copy = library.addFile(path);
  library.annotate(copy, () => ({ name: 'mine' }));
  library.remove(copy);
  expect([library.describe(id).name, existsSync(path)]).toEqual(['mine', true]);
});
