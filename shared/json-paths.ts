// Paths into JSON, such as `content[0].text`, and equality that ignores key order and spelling but keeps every digit.
import { JsonNode, tryParseJson } from './json.ts';

export type PathKey = string | number;

const PLAIN_KEY = /^[\w$@/-]+$/;
const PATH_PART = /(?:^|\.)([\w$@/-]+)|\[(-?\d{1,9})\]|\[("(?:[^"\\]|\\.)*")\]/y;

export function extendPath(path: string, key: PathKey): string {
  if (typeof key === 'string' && PLAIN_KEY.test(key)) return path ? `${path}.${key}` : key;
  return `${path}[${JSON.stringify(key)}]`;
}

/** Undefined when the text is no path. */
export function parsePath(text: string): PathKey[] | undefined {
  const keys: PathKey[] = [];
  for (PATH_PART.lastIndex = 0; PATH_PART.lastIndex < text.length;) {
    const [, name, index, quoted] = PATH_PART.exec(text) ?? [];
    const key = name ?? (index === undefined ? tryParseJson(quoted ?? '') : Number(index));
    if (typeof key !== 'string' && typeof key !== 'number') return undefined;
    keys.push(key);
  }
  return keys;
}

/** Goes on into a string that holds JSON, as many tools' text does. A negative index counts from the end. */
export function followPath(root: JsonNode, keys: PathKey[]): JsonNode | undefined {
  return keys.reduce<JsonNode | undefined>((node, key) => {
    const text = node?.string;
    const container = text !== undefined && tryParseJson(text) !== undefined ? JsonNode.of(text) : node;
    return typeof key === 'number' ? container?.items.at(key) : container?.get(key);
  }, root);
}

/** `1`, `1.0` and `10e-1` come out alike. */
function canonicalNumber(text: string): string {
  const [, sign = '', whole = '', fraction = '', exponent = '0'] =
    /^(-?)(\d+)(?:\.(\d+))?(?:e([+-]?\d+))?$/i.exec(text) ?? [];
  const digits = (whole + fraction).replace(/^0+/, '');
  let length = digits.length;
  while (digits[length - 1] === '0') length--;
  if (length === 0) return '0';
  return `${sign}${digits.slice(0, length)}e${Number(exponent) - fraction.length + digits.length - length}`;
}

/** One text for all JSON of equal meaning. */
export function canonicalJson(node: JsonNode): string {
  switch (node.type) {
    case 'object': {
      const members = Array.from(node.members, ([key, value]) => `${JSON.stringify(key)}:${canonicalJson(value)}`);
      return `{${members.toSorted().join(',')}}`;
    }
    case 'array':
      return `[${node.items.map(canonicalJson).join(',')}]`;
    case 'string':
      return JSON.stringify(node.string);
    case 'number':
      return canonicalNumber(node.raw);
    default:
      return node.raw;
  }
}

export interface Difference {
  path: string;
  /** Absent on the side that lacks the value. */
  before?: JsonNode;
  after?: JsonNode;
}

function childrenOf(node: JsonNode): ReadonlyMap<PathKey, JsonNode> {
  return node.type === 'array' ? new Map(node.items.entries()) : node.members;
}

export function* differences(
  before: JsonNode | undefined,
  after: JsonNode | undefined,
  path = '',
): Generator<Difference> {
  if (before?.raw === after?.raw) return;
  if (!before || !after || before.type !== after.type) return yield { path, before, after };
  if (before.type !== 'object' && before.type !== 'array') {
    if (canonicalJson(before) !== canonicalJson(after)) yield { path, before, after };
    return;
  }
  const [earlier, later] = [childrenOf(before), childrenOf(after)];
  for (const key of new Set([...earlier.keys(), ...later.keys()]))
    yield* differences(earlier.get(key), later.get(key), extendPath(path, key));
}
