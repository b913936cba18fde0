// A script's rehearsals as one capture that can leave the machine, and still be presented.
import { BODY_KEY } from '../../shared/entries.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import type { Script } from '../../shared/scripts.ts';
import type { Capture } from '../capture/capture.ts';
import { inBatches, maskEntry } from '../capture/exports.ts';
import { readableHead } from '../../shared/capture/rows.ts';
import { htmlOfBlob, VIEW_TYPE } from '../mcp-apps/view-resource.ts';
import { type OpenRehearsal, viewRequestsOf } from '../scripts/open-rehearsal.ts';
import { LINKS, maskedOutcome } from '../scripts/playback.ts';
import { markIn, recordedSteps } from '../scripts/step-marks.ts';
import type { PageSetup } from './page-file.ts';
import type { PageMasker } from './page-masker.ts';
import { entriesOf, type Rehearsals } from './script-page.ts';

const replaced = (line: string, { start, end }: JsonNode, json: string): string =>
  line.slice(0, start) + json + line.slice(end);

/** Field by field, since a word to hide may be a part of the mark's own keys. */
function maskMark(line: string, masker: PageMasker): string | undefined {
  const mark = markIn(line);
  if (!mark) return undefined;
  const { key, outcome } = mark.step;
  const masked = outcome && { ...maskedOutcome(outcome, masker), view: outcome.view && masker.mask(outcome.view) };
  return JSON.stringify({ ...readableHead(line), text: masker.mask(mark.text), step: { key, outcome: masked } });
}

/** An App's page is masked as a page, so that its code goes on working. */
function maskAppPage(line: string, masker: PageMasker): string | undefined {
  const contentIn = (text: string): JsonNode | undefined =>
    JsonNode.of(text).get('message', 'result', 'contents')?.items[0];
  const content = line.includes('mcp-app') && tryParseJson(line) !== undefined ? contentIn(line) : undefined;
  const member = content?.get('text') ? 'text' : 'blob';
  const page = content?.get(member);
  if (page?.string === undefined || content?.get('mimeType')?.string?.replace(/[\s"]/g, '').toLowerCase() !== VIEW_TYPE)
    return undefined;
  const encoding = member === 'text' ? 'utf8' : 'base64';
  const html = masker.maskPage(member === 'text' ? page.string : htmlOfBlob(page.string));
  // A summary holds the start of the page.
  const rest = maskEntry(replaced(line, page, '""').replace(/"summary":"(?:[^"\\]|\\.)*",/, ''), masker);
  const place = contentIn(rest)?.get(member);
  return place ? replaced(rest, place, JSON.stringify(Buffer.from(html).toString(encoding))) : rest;
}

/** What followed the last step, which is where the clicks in an App are. Its numbers go on from `after`. */
function* tailOf(
  { capture }: OpenRehearsal,
  updated: Pick<Capture, 'line'>,
  after: { n: number; t: number },
): Generator<string> {
  const end = Math.max(...Array.from(recordedSteps(capture).values(), ({ last }) => last));
  for (let position = end + 1; position < capture.index.count; position++) {
    const line = updated.line(position);
    const head = readableHead(line);
    if (head.n === undefined) continue;
    for (const link of ['n', ...LINKS] as const) head[link] &&= head[link] + after.n;
    head.t = (head.t ?? 0) + after.t;
    yield JSON.stringify(head).slice(0, -1) + line.slice(line.search(BODY_KEY));
  }
}

function* linesOf({ steps }: Script, [inUse, ...others]: Rehearsals, { mask }: PageMasker): Generator<string> {
  const updated = inUse.updatedFor(steps, mask);
  let last = '';
  for (const position of entriesOf(inUse, steps)) yield (last = updated.line(position));
  const isCurrent = (rehearsal: OpenRehearsal): boolean => rehearsal.appsOutdatedFrom(steps) === Infinity;
  const clicked = new Set(isCurrent(inUse) ? viewRequestsOf(inUse.capture) : []);
  for (const other of others.filter(isCurrent)) {
    const known = clicked.size;
    for (const request of viewRequestsOf(other.capture)) clicked.add(request);
    const { n = 0, t = 0 } = readableHead(last);
    if (clicked.size > known) for (last of tailOf(other, other.updatedFor(steps, mask), { n, t })) yield last;
  }
}

function* maskedLines(lines: Iterable<string>, masker: PageMasker): Generator<string> {
  for (const line of lines) yield `${maskMark(line, masker) ?? maskAppPage(line, masker) ?? maskEntry(line, masker)}\n`;
}

export async function* recordingText(
  script: Script,
  rehearsals: Rehearsals,
  { masker }: PageSetup,
): AsyncGenerator<string> {
  for (const { capture } of rehearsals) await masker.studyCapture(capture);
  const { header } = rehearsals[0].capture;
  yield `${JSON.stringify({ ...header, name: masker.mask(`${script.title} (rehearsal)`), pid: undefined })}\n`;
  yield* inBatches(maskedLines(linesOf(script, rehearsals, masker), masker));
}
