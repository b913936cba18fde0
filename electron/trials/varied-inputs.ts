// Many inputs for one tool: the usual two, then each edge at each place, then random mixtures.
import { JsonNode } from '../../shared/json.ts';
import { Shape } from '../../shared/schema/shape.ts';
import { edgeValues, randomValue } from './edge-values.ts';
import { Inputs } from './inputs.ts';
import { edited, type Path } from './json-edits.ts';
import { Random } from './random.ts';

const MOST_PLACES = 500;
const MOST_CHANGES = 3;
/** After this many repeats in a row, the schema has nothing new to give. */
const MOST_REPEATS = 200;

interface Place {
  path: Path;
  shape: Shape;
  /** Undefined stands for leaving it out. */
  edges: (string | undefined)[];
}

export interface VariedInput {
  json: string;
  /** The places where it differs from a usual input. */
  changed: string[];
}

/** The shape of a member or an item. Among alternatives, the first that has one. */
export function shapeWithin(shape: Shape, key: string | number): Shape | undefined {
  const owners = shape.kind === 'union' ? shape.branches : [shape];
  const parts = owners.map((owner) =>
    typeof key === 'string'
      ? owner.fields.find(({ name }) => name === key)?.shape
      : owner.kind === 'array' && (owner.positions[key] ?? owner.rest),
  );
  return parts.find((part) => part instanceof Shape);
}

function placesIn(root: JsonNode, rootShape: Shape): Place[] {
  const places: Place[] = [];
  const queue = [{ node: root, shape: rootShape, path: [] as Path }];
  for (const { node, shape, path } of queue) {
    for (const child of node.children()) {
      if (places.length >= MOST_PLACES) return places;
      const inner = { shape: shapeWithin(shape, child.key) ?? shape.rest, path: [...path, child.key] };
      places.push({ ...inner, edges: [undefined, ...edgeValues(inner.shape, child)] });
      queue.push({ ...inner, node: child });
    }
    if (node.type === 'object')
      places.push({ path: [...path, 'unlisted'], shape: shape.rest, edges: ['"text"', '7', 'null'] });
  }
  return places;
}

const nameOf = ({ path }: Place): string => JSON.stringify(path);

export class VariedInputs {
  private readonly random: Random;
  private readonly least: JsonNode;
  private readonly full: JsonNode;
  private readonly places: Place[];
  private readonly avoided = new Set<string>();
  private fullFails = false;

  constructor(schema: JsonNode | undefined, seed: number) {
    const inputs = new Inputs(seed);
    this.random = new Random(seed);
    this.least = JsonNode.of(inputs.argumentsFor(schema, 'least'));
    this.full = JsonNode.of(inputs.argumentsFor(schema, 'full'));
    this.places = placesIn(this.full, Shape.ofArguments(schema));
  }

  /** Leaves alone from now on what this input changed, since more of it would only end the server again. */
  avoid({ json, changed }: VariedInput): void {
    for (const place of changed) this.avoided.add(place);
    this.fullFails ||= json === this.full.raw;
  }

  /** No input comes twice, so a small schema gives few. */
  *[Symbol.iterator](): Generator<VariedInput> {
    const seen = new Set<string>();
    let repeats = 0;
    for (const input of this.withRepeats()) {
      const isNew = !seen.has(input.json) && !input.changed.some((place) => this.avoided.has(place));
      repeats = isNew ? 0 : repeats + 1;
      if (repeats > MOST_REPEATS + this.places.length) return;
      seen.add(input.json);
      if (isNew) yield input;
    }
  }

  private *withRepeats(): Generator<VariedInput> {
    const { least, full, places } = this;
    yield* [least, full].map(({ raw }) => ({ json: raw, changed: [] }));
    // Every place has its turn before any has a second, so that a short run covers them all.
    const rounds = Math.max(...places.map(({ edges }) => edges.length));
    for (let round = 0; round < rounds; round++)
      for (const place of places.filter(({ edges }) => round < edges.length))
        yield { json: this.change(least, place, place.edges[round]), changed: [nameOf(place)] };
    for (;;) yield this.mixture();
  }

  /** What `base` lacks on the way to the place is taken from the full input. */
  private change(base: JsonNode, { path }: Place, json: string | undefined): string {
    const member = String(path[0]);
    const changed = JsonNode.of(edited(path.length > 1 ? this.full : base, path, json));
    return path.length > 1 ? edited(base, [member], changed.get(member)?.raw) : changed.raw;
  }

  private mixture(): VariedInput {
    const { between } = this.random;
    const pick = <Item>(items: Item[]): Item | undefined => items[between(0, items.length - 1)];
    const places = Array.from({ length: between(1, MOST_CHANGES) }, () => pick(this.places) ?? []).flat();
    let json = (this.fullFails || between(0, 1) === 0 ? this.least : this.full).raw;
    for (const place of places) {
      const value = between(0, 1) === 0 ? randomValue(place.shape, this.random) : undefined;
      json = this.change(JsonNode.of(json), place, value ?? pick(place.edges));
    }
    return { json, changed: places.map(nameOf) };
  }
}
