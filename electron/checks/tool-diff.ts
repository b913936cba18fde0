// How one listing of tools differs from another. The order of keys and of tools means nothing.
import { type Difference, showHidden, type ToolChange } from '../../shared/checks.ts';
import { clip } from '../../shared/format.ts';
import { compactJson, JsonNode } from '../../shared/json.ts';
import { pointerTo } from '../../shared/schema/references.ts';

const MOST_DIFFERENCES = 50;
const DEEPEST = 32;
const LONGEST = 2000;
/** How much of a long text's unchanged start is shown before the change. */
const LEAD = 200;

/** Definitions as JSON text, by name. */
export type Listing = ReadonlyMap<string, string>;

export function listingOf(definitions: string[]): Listing {
  return new Map(definitions.map((text) => [JsonNode.of(text).get('name')?.string ?? '', text]));
}

function differenceOf(path: string, before: JsonNode | undefined, after: JsonNode | undefined): Difference {
  const bothText = (before ?? after)?.type === 'string' && (after ?? before)?.type === 'string';
  const [old, now] = [before, after].map((node) => node && (bothText ? node.string : compactJson(node.raw)));
  let same = 0;
  if (old && now && Math.max(old.length, now.length) > LONGEST)
    while (same < old.length && old[same] === now[same]) same++;
  const shown = (text: string | undefined): string | undefined =>
    text && showHidden(clip(same > LEAD ? `…${text.slice(same - LEAD)}` : text, LONGEST));
  return { path: showHidden(clip(path, 300)), before: shown(old), after: shown(now) };
}

function* compare(
  path: string,
  before: JsonNode | undefined,
  after: JsonNode | undefined,
  depth: number,
): Generator<Difference> {
  if (before?.raw === after?.raw) return;
  if (before && after && before.type === after.type && before.isContainer && depth < DEEPEST) {
    const [old, now] = [before, after].map(
      (node) => new Map(Array.from(node.children(), (child) => [child.key, child])),
    );
    for (const key of new Set([...(old?.keys() ?? []), ...(now?.keys() ?? [])]))
      yield* compare(pointerTo(path, key), old?.get(key), now?.get(key), depth + 1);
  } else if (before?.string === undefined || before.string !== after?.string) yield differenceOf(path, before, after);
}

export function diffTools(before: Listing, after: Listing): ToolChange[] {
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((key): ToolChange[] => {
    const [old, now, name] = [before.get(key), after.get(key), showHidden(clip(key, 200))];
    if (old === undefined || now === undefined) return [{ name, kind: now ? 'added' : 'removed', differences: [] }];
    const differences: Difference[] = [];
    for (const difference of compare('', JsonNode.of(old), JsonNode.of(now), 0))
      if (differences.push(difference) === MOST_DIFFERENCES) break;
    return differences.length > 0 ? [{ name, kind: 'changed', differences }] : [];
  });
}
