// Recorded requests that hold placeholders for secrets, each of which stands for whatever a client sends in its place.
import { MASKED, MASKED_NAME } from '../../shared/entries.ts';
import { canonicalJson, extendPath } from '../../shared/json-paths.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { Question } from '../../shared/capture/question.ts';
import type { Exchange } from '../capture/recording.ts';
import { fitsAround } from '../capture/stand-ins.ts';

type Leaves = Map<string, JsonNode>;

/** Requests that differ only in the names of their placeholders. */
interface Pattern {
  leaves: Leaves;
  exchanges: Exchange[];
}

/** Requests with placeholders at the same paths, and as much text before and after those of the first path. */
interface Layout {
  before: number;
  after: number;
  /** By that text. */
  patterns: Map<string, Pattern[]>;
}

const SECRET = new RegExp(`(?!${MASKED_NAME.source})${MASKED.source}`, 'g');

const textAround = (recorded: JsonNode | undefined): string[] =>
  (recorded?.string ?? '').split(SECRET).filter((_, index) => index % 2 === 0);
const textOf = (sent: JsonNode | undefined): string => sent?.string ?? sent?.raw ?? '';
const endsOf = (text: string, { before, after }: Layout): string =>
  text.slice(0, before) + text.slice(text.length - after);

export function fitsPlaceholders(recorded: JsonNode | undefined, sent: JsonNode | undefined): boolean {
  return fitsAround(textAround(recorded), textOf(sent));
}

/** The values that hold no others, by path. Those at `whole` are not gone into. */
function leavesOf(params: JsonNode, whole: string[] = []): Leaves {
  const leaves: Leaves = new Map();
  const queue: [string, JsonNode][] = [['', params]];
  const stops = new Set(whole);
  for (const [path, node] of queue) {
    const children = stops.has(path) ? [] : [...(node.type === 'array' ? node.items.entries() : node.members)];
    if (children.length === 0) leaves.set(path, node);
    for (const [key, child] of children) queue.push([extendPath(path, key), child]);
  }
  return leaves;
}

/** Equal for requests that differ at `paths` only. */
function keyWithout(paths: string[], method: string, leaves: Leaves): string {
  const masked = new Set(paths);
  const lines = Array.from(leaves, ([path, node]) => `${path} ${masked.has(path) ? '' : canonicalJson(node)}`);
  return `${method}\n${lines.toSorted().join('\n')}`;
}

function ensure<Value>(map: Map<string, Value>, key: string, make: () => Value): Value {
  const value = map.get(key) ?? make();
  map.set(key, value);
  return value;
}

/** Looks a request up by all that is not masked, so the time does not grow with the recording. */
export class MaskedRequests {
  private readonly groups = new Map<string, { paths: string[]; byRest: Map<string, Map<string, Layout>> }>();

  constructor(exchanges: Exchange[]) {
    const patterns = new Map<string, Pattern>();
    for (const exchange of exchanges.filter(({ key }) => key.search(SECRET) !== -1))
      ensure(patterns, exchange.key.replace(SECRET, '[masked]'), () => this.addPattern(exchange)).exchanges.push(
        exchange,
      );
  }

  /** In the order recorded. */
  matching({ method, params }: Question): Exchange[] {
    const found = [...this.groups.values()].flatMap(({ paths, byRest }) => {
      const sent = leavesOf(params, paths);
      const first = textOf(sent.get(paths[0] ?? ''));
      return [...(byRest.get(keyWithout(paths, method, sent))?.values() ?? [])]
        .flatMap((layout) => layout.patterns.get(endsOf(first, layout)) ?? [])
        .filter(({ leaves }) => paths.every((path) => fitsPlaceholders(leaves.get(path), sent.get(path))));
    });
    return found.length === 1 && found[0]
      ? found[0].exchanges
      : found.flatMap(({ exchanges }) => exchanges).toSorted((a, b) => a.position - b.position);
  }

  private addPattern({ method, params }: Question): Pattern {
    const leaves = leavesOf(params);
    const paths = [...leaves.keys()].filter((path) => textAround(leaves.get(path)).length > 1).toSorted();
    const first = leaves.get(paths[0] ?? '');
    const around = textAround(first);
    const [before, after] = [around[0]?.length ?? 0, around.at(-1)?.length ?? 0];
    const { byRest } = ensure(this.groups, paths.join('\n'), () => ({ paths, byRest: new Map() }));
    const layouts = ensure(byRest, keyWithout(paths, method, leaves), () => new Map<string, Layout>());
    const layout = ensure(layouts, `${before} ${after}`, () => ({ before, after, patterns: new Map() }));
    const pattern: Pattern = { leaves, exchanges: [] };
    ensure(layout.patterns, endsOf(textOf(first), layout), () => []).push(pattern);
    return pattern;
  }
}
