// Makes up values that fit a JSON Schema. The same seed gives the same values.
import { compactJson, JsonNode, jsonObject } from '../../shared/json.ts';
import { Shape } from '../../shared/schema/shape.ts';
import { isSecretArgument } from '../secrets/argument-secrets.ts';
import { Random } from './random.ts';
import { makeString } from './strings.ts';

/** Below this, only what is required is filled in, which ends most recursion. */
const DEEPEST_OPTIONAL = 3;
/** A schema that requires itself, or a million items, gets an input that does not fit. */
const DEEPEST = 16;
const MOST_VALUES = 2000;
const MOST_CHOICES = 20;

/** `least` has only what is required, and keeps to defaults. `full` has every member, with switches on. */
export type Fullness = 'least' | 'full';

type Member = [name: string, json: string];

export function numberIn(shape: Shape, keyword: string): number | undefined {
  const value = Number(shape.keyword(keyword)?.raw);
  return Number.isFinite(value) ? value : undefined;
}

/** The number nearest to `wanted` that fits. */
function makeNumber(shape: Shape, wanted: number): number {
  const [above, below] = [numberIn(shape, 'exclusiveMinimum'), numberIn(shape, 'exclusiveMaximum')];
  const low = Math.max(numberIn(shape, 'minimum') ?? -Infinity, above ?? -Infinity);
  const high = Math.min(numberIn(shape, 'maximum') ?? Infinity, below ?? Infinity);
  const step = numberIn(shape, 'multipleOf') || 1;
  const nearest = Math.round(Math.min(Math.max(wanted, low), high) / step);
  const fits = (value: number): boolean =>
    value >= low &&
    value <= high &&
    value !== above &&
    value !== below &&
    (shape.kind !== 'integer' || Number.isInteger(value));
  const candidates = [0, 1, -1, 2, -2].map((offset) => Number(((nearest + offset) * step).toPrecision(15)));
  return candidates.find(fits) ?? (low + high) / 2;
}

export class Inputs {
  private readonly random: Random;
  private fullness: Fullness = 'least';
  private given: Member | undefined;
  private made = 0;

  constructor(seed = 1) {
    this.random = new Random(seed);
  }

  /** A JSON object, as text: a tool's arguments, or the content of a form. */
  argumentsFor(schema: JsonNode | undefined, fullness: Fullness, given?: Member): string {
    this.given = given;
    this.fullness = fullness;
    this.made = 0;
    const json = this.value(Shape.ofArguments(schema), '', 0);
    return json.startsWith('{') ? json : '{}';
  }

  /** The least input and the fullest, then one for each other value of a required choice, which often picks the action. */
  allArgumentsFor(schema: JsonNode | undefined): string[] {
    const usual = [this.argumentsFor(schema, 'least'), this.argumentsFor(schema, 'full')];
    const untried = Shape.ofArguments(schema)
      .fields.filter(({ required, shape }) => required && shape.kind === 'choice')
      .flatMap(({ name, shape }) => shape.choices.slice(0, MOST_CHOICES).map(({ json }): Member => [name, json]))
      .filter(([name, json]) => !usual.some((input) => JsonNode.of(input).get(name)?.raw === json));
    const others = untried.slice(0, MOST_CHOICES).map((member) => this.argumentsFor(schema, 'full', member));
    return [...new Set([...usual, ...others])];
  }

  /** Text for something that has a name and no schema, such as a prompt's argument. */
  textFor(name: string): string {
    return makeString({ name }, this.random);
  }

  /** `turn` is the value's place in an array, so that items differ. */
  private value(shape: Shape, name: string, depth: number, turn = 0): string {
    if (depth > DEEPEST || ++this.made > MOST_VALUES) return 'null';
    const suggested = turn === 0 && this.suggestionFor(shape, name);
    if (suggested) return suggested;
    switch (shape.kind) {
      case 'choice':
        return this.pick(shape.choices, turn)?.json ?? 'null';
      case 'union':
        return this.value(this.branchOf(shape, depth), name, depth + 1, turn);
      case 'object':
        return this.object(shape, depth);
      case 'array':
        return this.array(shape, name, depth);
      case 'boolean':
        return String((this.fullness === 'full') === (turn === 0));
      case 'integer':
      case 'number':
        return JSON.stringify(makeNumber(shape, 1 + turn));
      default:
        return shape.kind === 'json' && shape.nullable ? 'null' : this.string(shape, name, turn);
    }
  }

  /** The schema's own example or default. A password is masked wherever it turns up, so it must not be a usual word. */
  private suggestionFor(shape: Shape, name: string): string | undefined {
    if (shape.kind === 'string' && isSecretArgument(name)) return undefined;
    const example = shape.keyword('examples')?.items[0];
    const usual = this.fullness === 'least' || !['boolean', 'choice', 'object', 'array'].includes(shape.kind);
    const json = example ? compactJson(example.raw) : usual && shape.defaultValue;
    return json && !['null', '""'].includes(json) ? json : undefined;
  }

  /** The first for the least input, and any for the full one. */
  private pick<Item>(items: Item[], turn: number): Item | undefined {
    const first = this.fullness === 'least' || turn > 0 ? 0 : this.random.between(0, items.length - 1);
    return items[(first + turn) % items.length];
  }

  private branchOf(shape: Shape, depth: number): Shape {
    const plain = shape.branches.filter(({ kind }) => kind !== 'object' && kind !== 'array');
    const branches = depth > DEEPEST_OPTIONAL && plain.length > 0 ? plain : shape.branches;
    // Beside a boolean or a number, a string is often only another spelling of it.
    const isString = ({ kind }: Shape): number => Number(kind === 'string');
    return (
      this.pick(
        branches.toSorted((a, b) => isString(a) - isString(b)),
        0,
      ) ?? Shape.of(undefined)
    );
  }

  private isFull(depth: number): boolean {
    return this.fullness === 'full' && depth < DEEPEST_OPTIONAL;
  }

  private object(shape: Shape, depth: number): string {
    const fewest = Math.min(numberIn(shape, 'minProperties') ?? 0, MOST_VALUES);
    const required = shape.fields.filter((field) => field.required);
    const optional = shape.fields.filter((field) => !field.required);
    const wanted = this.isFull(depth) ? (numberIn(shape, 'maxProperties') ?? Infinity) : fewest;
    const members = [...required, ...optional.slice(0, Math.max(0, wanted - required.length))].map(
      ({ name, shape: inner }): Member =>
        depth === 0 && this.given?.[0] === name ? this.given : [name, this.value(inner, name, depth + 1)],
    );
    while (members.length < fewest) members.push([`key${members.length}`, this.value(shape.rest, '', depth + 1)]);
    return jsonObject(members);
  }

  private array(shape: Shape, name: string, depth: number): string {
    const { positions } = shape;
    const usual = Math.max(positions.length, depth <= DEEPEST_OPTIONAL && shape.isOpen ? 1 : 0);
    const most = Math.min(numberIn(shape, 'maxItems') ?? Infinity, MOST_VALUES);
    const length = Math.min(Math.max(numberIn(shape, 'minItems') ?? 0, usual), most);
    const unique = shape.keyword('uniqueItems')?.raw === 'true';
    const items = Array.from({ length }, (_, index) =>
      this.value(positions[index] ?? shape.rest, name, depth + 1, unique ? index : 0),
    );
    return `[${items.join(',')}]`;
  }

  private string(shape: Shape, name: string, turn: number): string {
    const rules = {
      name,
      turn,
      format: shape.keyword('format')?.string,
      pattern: shape.keyword('pattern')?.string,
      shortest: numberIn(shape, 'minLength'),
      longest: numberIn(shape, 'maxLength'),
    };
    return JSON.stringify(makeString(rules, this.random));
  }
}
