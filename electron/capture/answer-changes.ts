// The values in which two answers differ.
import { clip, oneLine } from '../../shared/format.ts';
import { type Difference, differences, parsePath } from '../../shared/json-paths.ts';
import { compactJson, JsonNode, jsonObject, tryParseJson } from '../../shared/json.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';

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

/** Goes on into text that holds JSON on both sides. */
function* deepDifferences(before: JsonNode | undefined, after: JsonNode | undefined, path = ''): Generator<Difference> {
  for (const difference of differences(before, after, path)) {
    const [earlier, later] = [jsonInside(difference.before), jsonInside(difference.after)];
    if (earlier && later) yield* deepDifferences(earlier, later, difference.path);
    else yield difference;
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
