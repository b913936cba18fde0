// The values in which two answers differ.
import { clip, oneLine } from '../../shared/format.ts';
import { type Difference, differences, parsePath } from '../../shared/json-paths.ts';
import { compactJson, JsonNode, jsonObject, tryParseJson } from '../../shared/json.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import { differInStandIns, hasStandIn, pairNames } from './stand-ins.ts';

const SHOWN = 160;

export interface Change {
  path: string;
  /** JSON text. Null on the side that lacks the value. */
  before: string | null;
  after: string | null;
}

export function jsonInside(node: JsonNode | undefined): JsonNode | undefined {
  const text = node?.string ?? '';
  return /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined ? JsonNode.of(text) : undefined;
}

/** A member whose name is masked on one side seems to have gone, and another to have come. */
function withMaskedNamesPaired(all: Difference[]): Difference[] {
  if (!all.some(({ path }) => hasStandIn(path))) return all;
  const [gone, come] = [all.filter(({ after }) => !after), all.filter(({ before }) => !before)];
  // With its depth, so that a placeholder cannot stand for several steps of a path.
  const nameOf = ({ path }: Difference): string => {
    const keys = parsePath(path) ?? [path];
    return JSON.stringify([keys.length, ...keys]);
  };
  const pairs = pairNames(gone.map(nameOf), come.map(nameOf));
  const paired = new Set(pairs.flatMap(([earlier, later]) => [gone[earlier], come[later]]));
  return [
    ...all.filter((difference) => !paired.has(difference)),
    ...pairs.flatMap(([earlier, later]) =>
      withMaskedNamesPaired([...differences(gone[earlier]?.before, come[later]?.after, come[later]?.path)]),
    ),
  ];
}

function isOnlyMasked({ path, before, after }: Difference): boolean {
  if (!before || !after || before.isContainer || after.isContainer) return false;
  const textOf = ({ string, raw }: JsonNode): string =>
    /(^|\.)blob$/.test(path) ? Buffer.from(string ?? '', 'base64').toString() : (string ?? raw);
  return differInStandIns(textOf(before), textOf(after));
}

/** Goes on into text that holds JSON on both sides. */
function* deepDifferences(before: JsonNode | undefined, after: JsonNode | undefined, path = ''): Generator<Difference> {
  for (const difference of withMaskedNamesPaired([...differences(before, after, path)])) {
    const [earlier, later] = [jsonInside(difference.before), jsonInside(difference.after)];
    if (earlier && later) yield* deepDifferences(earlier, later, difference.path);
    else if (!isOnlyMasked(difference)) yield difference;
  }
}

export function isIgnored(path: string, ignored: string[]): boolean {
  const spellings = [path, path.replace(/\[\d+\]/g, '[*]')];
  return ignored.some((start) =>
    spellings.some((spelling) => spelling.startsWith(start) && /^([.[]|$)/.test(spelling.slice(start.length))),
  );
}

type Masking = Pick<OutboundMasker, 'maskJson'>;

/** Masked under its own name, and before it is cut short: either may be what shows it to be a credential. */
function shownValue(node: JsonNode | undefined, path: string, masker: Masking): string | null {
  if (!node) return null;
  const name = parsePath(path)?.findLast((key) => typeof key === 'string') ?? '';
  const [masked] = JsonNode.of(masker.maskJson(jsonObject([[name, node.raw]]))).children();
  return compactJson(masked?.raw ?? 'null');
}

/** Long values are shown from shortly before where they part. */
export function rowOf({ path, before, after }: Change): [path: string, before: string, after: string] {
  let common = 0;
  while (before && after && common < before.length && before[common] === after[common]) common++;
  const from = common > SHOWN / 2 ? common - 30 : 0;
  const show = (json: string | null): string =>
    json === null ? '(absent)' : oneLine((from > 0 ? '…' : '') + clip(json.slice(from), SHOWN));
  return [path || '(the whole answer)', show(before), show(after)];
}

/** Takes comparable answers. `ignored` has the paths to leave out, in which `[*]` stands for any index. */
export function changesBetweenAnswers(
  earlier: JsonNode | undefined,
  later: JsonNode | undefined,
  ignored: string[],
  masker: Masking,
): Change[] {
  return [...deepDifferences(earlier, later)]
    .filter(({ path }) => !isIgnored(path, ignored))
    .map(({ path, before, after }) => ({
      path,
      before: shownValue(before, path, masker),
      after: shownValue(after, path, masker),
    }));
}
