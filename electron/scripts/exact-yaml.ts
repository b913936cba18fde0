// YAML whose numbers keep their digits, on the way to JSON and back.
import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  Pair,
  parseDocument,
  Scalar,
  type ScalarTag,
  YAMLMap,
  YAMLSeq,
} from 'yaml';
import { Failure } from '../../shared/failure.ts';
import { formatCount } from '../../shared/format.ts';
import { type JsonNode, jsonObject, tryParseJson } from '../../shared/json.ts';

const DEEPEST = 200;
const MOST_REPEATED = 5_000_000;

class Digits {
  constructor(readonly text: string) {}
}

const DIGITS_TAG: ScalarTag = {
  tag: 'tag:yaml.org,2002:float',
  default: true,
  test: /^(?:[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))$/,
  identify: (value) => value instanceof Digits,
  resolve: (text) => new Digits(text),
  stringify: ({ value }) => (value as Digits).text,
};

export type YamlPath = readonly PropertyKey[];

export class ExactYaml {
  readonly document: Document;
  private readonly lines = new LineCounter();
  private readonly anchors = new Map<string, Node>();
  /** How much more the walk may meet, which aliases could otherwise multiply without end. */
  private allowance: number;

  constructor(
    text: string,
    private readonly fileName: string,
  ) {
    this.allowance = 4 * text.length + MOST_REPEATED;
    this.document = parseDocument(text.replace(/\r\n?/g, '\n'), {
      lineCounter: this.lines,
      prettyErrors: false,
      // The library's own check takes quadratic time.
      uniqueKeys: false,
      schema: 'core',
      customTags: (tags) => [DIGITS_TAG, ...tags],
    });
    const [error] = [...this.document.errors, ...this.document.warnings];
    if (error) throw this.faultAtOffset(error.pos[0], describePasteFault(text) ?? describeSyntaxError(error));
  }

  /** Every scalar is the text that was typed, except that what `isJson` picks becomes JSON text. */
  read(isJson: (path: YamlPath) => boolean): unknown {
    const walk = (raw: unknown, path: YamlPath): unknown => {
      if (isJson(path)) return this.json(raw, path.length);
      const node = this.enter(raw, path.length);
      if (isSeq(node)) return node.items.map((item, index) => walk(item, [...path, index]));
      if (isMap(node)) return Object.fromEntries(this.entries(node, (value, key) => walk(value, [...path, key])));
      return isScalar(node) && node.value !== null ? node.source : null;
    };
    return walk(this.document.contents, []);
  }

  /** In the order written. */
  keysOf(topKey: string): string[] {
    const map = this.document.get(topKey);
    return isMap(map) ? [...this.entries(map, () => true).keys()] : [];
  }

  /** Names the line of the value at `path`, or of the nearest one around it. */
  fault(path: YamlPath, message: string): Failure {
    const node = this.document.getIn(path, true);
    if (!isNode(node) && path.length > 0) return this.fault(path.slice(0, -1), message);
    return this.faultAt(node, message);
  }

  private json(raw: unknown, depth: number): string {
    const node = this.enter(raw, depth);
    if (isSeq(node)) return `[${node.items.map((item) => this.json(item, depth + 1)).join(',')}]`;
    if (isMap(node)) return jsonObject(this.entries(node, (value) => this.json(value, depth + 1)));
    const value = isScalar(node) ? node.value : null;
    if (!(value instanceof Digits)) return JSON.stringify(value);
    if (tryParseJson(value.text) === undefined)
      throw this.faultAt(node, 'JSON does not write a number this way. Put it in quotes if it is text.');
    return value.text;
  }

  private enter(raw: unknown, depth: number): unknown {
    if (isNode(raw) && !isAlias(raw) && raw.anchor) this.anchors.set(raw.anchor, raw);
    const node = isAlias(raw) ? this.anchors.get(raw.source) : raw;
    if (isAlias(raw) && !node)
      throw this.faultAt(raw, 'This alias has no anchor. Put text that begins with * in quotes.');
    if (depth > DEEPEST) throw this.faultAt(raw, `Values may be nested ${DEEPEST} levels deep at most.`);
    this.allowance -= 8 + ((isScalar(node) && node.source?.length) || 0);
    if (this.allowance < 0)
      throw this.faultAt(raw, `Aliases may repeat ${formatCount(MOST_REPEATED)} characters at most.`);
    return node;
  }

  private entries<Value>(map: YAMLMap, convert: (value: unknown, key: string) => Value): Map<string, Value> {
    const entries = new Map<string, Value>();
    for (const { key, value } of map.items) {
      const name = isScalar(key) ? key.source : undefined;
      if (name === undefined)
        throw this.faultAt(map, 'A key has to be text. Put a value that begins with { in quotes.');
      if (entries.has(name)) throw this.faultAt(key, 'This key is given twice.');
      this.allowance -= name.length;
      entries.set(name, convert(value, name));
    }
    return entries;
  }

  private faultAt(node: unknown, message: string): Failure {
    return this.faultAtOffset((isNode(node) && node.range?.[0]) || 0, message);
  }

  private faultAtOffset(offset: number, message: string): Failure {
    return new Failure('input', `${this.fileName}, line ${this.lines.linePos(offset).line || 1}: ${message}`);
  }
}

/** What copying from a web page or a chat leaves in a text, and YAML's own error does not name. */
function describePasteFault(text: string): string | undefined {
  if (/^\s*```/.test(text)) return 'The script is inside a Markdown code block. Remove the lines with ```.';
  return /^[ -]*([\w-]+:)?\u00a0/m.test(text)
    ? 'A no-break space stands where YAML needs a plain one. Replace those in the indentation and after keys.'
    : undefined;
}

function describeSyntaxError({ code, message }: { code: string; message: string }): string {
  if (code === 'MULTIPLE_DOCS') return 'A script is one YAML document, and a second begins here.';
  if (code === 'RESOURCE_EXHAUSTION') return `Values may be nested ${DEEPEST} levels deep at most.`;
  // What follows a colon is a piece of the file, which could be a secret.
  const cause = message.replace(/: .*/s, '');
  return `This is not valid YAML: ${cause}. Text with ": ", " #" or, inside { } or [ ], a reference needs quotes.`;
}

export function yamlOf(json: JsonNode): Node {
  if (json.type === 'array') return Object.assign(new YAMLSeq(), { items: json.items.map(yamlOf) });
  if (json.type === 'object') {
    const items = Array.from(json.members, ([key, value]) => new Pair(new Scalar(key), yamlOf(value)));
    return Object.assign(new YAMLMap(), { items });
  }
  const scalar = new Scalar<unknown>(json.type === 'number' ? new Digits(json.raw) : JSON.parse(json.raw));
  // Block scalars cannot hold every pattern of white space.
  if (/^\s|[^\S\n]\n|\n[^\S\n]+$|\n\n$|\r/.test(json.string ?? '')) scalar.type = Scalar.QUOTE_DOUBLE;
  return scalar;
}
