// Stands in for the main process: it answers the requests that only read a capture, from the entries in the page.
import { FilteredRows, type Search } from '../../shared/capture/filtered-rows.ts';
import { lineTest } from '../../shared/capture/line-test.ts';
import { base64In, readContent } from '../../shared/capture/result-content.ts';
import { rowPage } from '../../shared/capture/row-page.ts';
import { figuresOf } from '../../shared/capture/statistics.ts';
import { Failure, toProblem } from '../../shared/failure.ts';
import type { Pattern } from '../../shared/filter.ts';
import type { Bridge, Input, Operation, Output } from '../../shared/ipc.ts';
import { JsonNode } from '../../shared/json.ts';
import { atOnce } from '../../shared/steps.ts';
import { bodies, CAPTURE_ID, contents, entries } from './page-data.ts';

/** A search gives way to typing and drawing after this many milliseconds. */
const LONGEST_TURN = 12;
/** A short search is awaited, so that the list does not flash empty. */
const SEARCH_PATIENCE = 60;
const MOST_HITS = 200;

const listeners = new Set<(captureIds: string[]) => void>();
let view: { key: string; rows: FilteredRows } | undefined;

const pause = (ms = 0): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

const search: Search = async (from, count, patterns, signal) => {
  const tests = patterns.map(lineTest);
  const found = new Uint32Array(Math.min(count, entries.index.count - from));
  for (let at = 0; at < found.length && !signal.aborted; await pause())
    for (const until = performance.now() + LONGEST_TURN; at < found.length; at++) {
      if (at % 64 === 0 && performance.now() > until) break;
      const line = entries.line(from + at);
      found[at] = tests.reduce((bits, test, bit) => (test(line) ? bits | (1 << bit) : bits), 0);
    }
  return found;
};

function viewOf({ query, groups }: Input<'getFigures'>): FilteredRows {
  const key = JSON.stringify([query, groups]);
  if (view?.key !== key) {
    const rows = new FilteredRows(entries, query, groups, search);
    rows.foldRepeats();
    rows.onProgress = () => listeners.forEach((listener) => listener([CAPTURE_ID]));
    view?.rows.cancel();
    view = { key, rows };
  }
  return view.rows;
}

async function settledView(request: Input<'getFigures'>): Promise<FilteredRows> {
  const rows = viewOf(request);
  await rows.catchUp();
  return rows;
}

function hitsIn(texts: string[], patterns: Pattern[]): string[] {
  const hits = patterns.flatMap((pattern) => {
    if (pattern.type !== 'expression') return pattern.type === 'text' ? pattern.text : [];
    const everywhere = new RegExp(pattern.expression, `${pattern.expression.flags}g`);
    return texts.flatMap((text) => text.match(everywhere) ?? []);
  });
  return [...new Set(hits)].slice(0, MOST_HITS);
}

function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const handlers: { [Name in Operation]?: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> } = {
  async getRows(request) {
    const rows = viewOf(request);
    await Promise.race([rows.catchUp(), pause(rows.rows.length < request.count ? SEARCH_PATIENCE : 0)]);
    return { ...rowPage(rows, request, [], hitsIn), damage: contents.damage };
  },
  async locateEntry({ number, ...request }) {
    const entry = entries.index.rowOf(entries.positionOf(number));
    return { entry, kind: entries.index.kind(entry), index: (await settledView(request)).indexOf(entry) };
  },
  getFigures: async (request) => atOnce(figuresOf(await settledView(request))),
  getNames: () => entries.index.names.distinct(),
  getDetail: ({ entry }) => atOnce(bodies.detail(entry)),
  getOutline: ({ entry, at, from }) => atOnce(bodies.outline(entry, at, from)),
  getText: ({ entry, at, page }) => atOnce(bodies.page(entry, at, page)),
  findInValue: ({ entry, at, sought, turn, asText }) => atOnce(bodies.find(entry, at, sought, turn, asText)),
  getContent: ({ entry, path }) => atOnce(readContent(bodies.line(entry).get('message', ...path) ?? JsonNode.of('{}'))),
  copyValue: ({ entry, at }) => navigator.clipboard.writeText(atOnce(bodies.text(entry, at))),
  copyText: ({ text }) => navigator.clipboard.writeText(text),
  saveContent({ entry, at, name, encoded }) {
    const base64 = encoded && atOnce(base64In(bodies.line(entry).at(at[0] ?? 0)));
    download(
      name,
      base64 === false ? atOnce(bodies.text(entry, at)) : Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)),
    );
    return name;
  },
  openLink: ({ url }) => void window.open(url, '_blank', 'noreferrer'),
};

const porthole: Bridge = {
  async request(name, input) {
    try {
      const handler = handlers[name];
      if (!handler) throw new Failure('state', 'This needs Porthole itself. A shared page can only be read.');
      return { value: await handler(input) };
    } catch (error) {
      return { problem: toProblem(error, (text) => text) };
    }
  },
  on(name, listener) {
    const onTraffic = listener as (captureIds: string[]) => void;
    if (name === 'traffic') listeners.add(onTraffic);
    return () => void listeners.delete(onTraffic);
  },
  pathOf: () => '',
};
Object.assign(window, { porthole });
