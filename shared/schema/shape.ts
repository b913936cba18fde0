// What a schema asks for, in the terms of a form. Parts are worked out when they are asked for, so recursion is free.
import { compactJson, JsonNode } from '../json.ts';
import { References } from './references.ts';

const TYPES = ['string', 'number', 'integer', 'boolean', 'object', 'array'] as const;
const MOST_LAYERS = 64;
const IMPLIED_TYPES = {
  object: ['properties', 'additionalProperties', 'patternProperties'],
  array: ['items', 'prefixItems'],
};
const SHAPING_KEYWORDS = ['type', '$ref', 'const', 'enum', 'allOf', 'anyOf', 'oneOf', 'properties', 'items'];

type SchemaType = (typeof TYPES)[number];
export type ShapeKind = SchemaType | 'choice' | 'union' | 'json';

export interface Choice {
  json: string;
  label: string;
}

export interface Field {
  name: string;
  shape: Shape;
  required: boolean;
}

/** Which way each choice between branches or types has gone. */
interface Decisions {
  unions: ReadonlySet<number>;
  type?: SchemaType;
}

function typesOf(schema: JsonNode): string[] {
  const type = schema.get('type');
  return (type?.type === 'array' ? type.items : [type]).flatMap((node) => node?.string ?? []);
}

function isNull(schema: JsonNode): boolean {
  return typesOf(schema).join() === 'null' || schema.get('const')?.raw === 'null';
}

/** An `anyOf` or `oneOf`. */
interface Union {
  start: number;
  /** Apart from null. */
  branches: JsonNode[];
  nullable: boolean;
}

/** Each branch's shape has its union among its layers, and would otherwise read all its siblings again. */
const knownUnions = new WeakMap<JsonNode, Union[]>();

/** Branches that only add rules, such as "one of these two is required", give the user nothing to choose. */
function unionsOf(schema: JsonNode): Union[] {
  const unions =
    knownUnions.get(schema) ??
    ['oneOf', 'anyOf'].flatMap((keyword) => {
      const { start = 0, items = [] } = schema.get(keyword) ?? {};
      if (!items.some((branch) => SHAPING_KEYWORDS.some((shaping) => branch.get(shaping)))) return [];
      const branches = items.filter((branch) => !isNull(branch));
      return { start, branches, nullable: branches.length < items.length };
    });
  knownUnions.set(schema, unions);
  return unions;
}

function choicesOf(schema: JsonNode): Choice[] | undefined {
  const only = schema.get('const');
  const names = only ? [schema.get('title')] : (schema.get('enumNames')?.items ?? []);
  return (only ? [only] : schema.get('enum')?.items)?.map((node, index) => ({
    json: node.type === 'string' ? JSON.stringify(node.string) : compactJson(node.raw),
    label: names[index]?.string || node.string || compactJson(node.raw),
  }));
}

/** For each document, so that a definition is worked out once, however often it is referred to. */
const knownParts = new WeakMap<References, Map<string, Shape>>();

export class Shape {
  readonly kind: ShapeKind;
  readonly nullable: boolean;
  readonly choices: Choice[];
  /** A reference that leads out of the document, or nowhere. */
  unresolved: string | undefined;
  /** All of these apply: the schemas given, and what they stand for through `$ref`, `allOf` and "this or null". */
  private readonly layers: JsonNode[] = [];
  private readonly types: SchemaType[];
  private readonly union: Union | undefined;
  private knownFields: Field[] | undefined;
  private knownBranches: Shape[] | undefined;
  private knownRest: Shape | undefined;

  private constructor(
    private readonly references: References,
    sources: JsonNode[],
    private readonly decided: Decisions = { unions: new Set() },
  ) {
    for (const source of sources) this.addLayer(source);
    const { layers } = this;
    const open = layers.flatMap(unionsOf).filter(({ start }) => !decided.unions.has(start));
    this.union = open.find(({ branches }) => branches.length > 1);
    const choices = layers.map(choicesOf).find(Boolean) ?? this.choicesOfUnion() ?? [];
    this.choices = choices.filter(({ json }) => json !== 'null');
    this.nullable =
      choices.length > this.choices.length ||
      open.some(({ nullable }) => nullable) ||
      layers.some((layer) => typesOf(layer).includes('null') || layer.get('nullable')?.raw === 'true');
    this.types = decided.type ? [decided.type] : this.allowedTypes();
    if (this.choices.length > 0) this.kind = 'choice';
    else this.kind = this.union || this.types.length > 1 ? 'union' : (this.types[0] ?? 'json');
  }

  static of(schema: JsonNode | undefined): Shape {
    return new Shape(new References(schema ?? JsonNode.of('{}')), schema ? [schema] : []);
  }

  /** Arguments are an object, whether or not their schema says so. */
  static ofArguments(schema: JsonNode | undefined): Shape {
    const { references, layers } = Shape.of(schema);
    return new Shape(references, layers, { unions: new Set(), type: 'object' });
  }

  keyword(name: string): JsonNode | undefined {
    return this.layers.find((layer) => layer.get(name))?.get(name);
  }

  get defaultValue(): string | undefined {
    const raw = this.keyword('default')?.raw;
    return raw && compactJson(raw);
  }

  get branches(): Shape[] {
    const { references, layers, union, decided } = this;
    if (this.kind !== 'union') return [];
    return (this.knownBranches ??= union
      ? union.branches.map(
          (branch) =>
            new Shape(references, [branch, ...layers], {
              ...decided,
              unions: new Set(decided.unions).add(union.start),
            }),
        )
      : this.types.map((type) => new Shape(references, layers, { ...decided, type })));
  }

  /** An object's named members. Those that only a condition brings are offered too, as optional. */
  get fields(): Field[] {
    if (this.knownFields) return this.knownFields;
    const sources = new Map<string, JsonNode[]>();
    const propertiesOf = (layer: JsonNode): [string, JsonNode][] => [...(layer.get('properties')?.members ?? [])];
    for (const [name, schema] of this.layers.flatMap(propertiesOf))
      sources.set(name, [...(sources.get(name) ?? []), schema]);
    const conditional = this.layers.flatMap((layer) => [
      ...['then', 'else'].flatMap((keyword) => layer.get(keyword) ?? []),
      ...['dependentSchemas', 'dependencies'].flatMap((keyword) => [...(layer.get(keyword)?.members.values() ?? [])]),
    ]);
    for (const [name, schema] of this.part(conditional).layers.flatMap(propertiesOf))
      if (!sources.has(name)) sources.set(name, [schema]);
    const required = new Set(
      this.layers.flatMap((layer) => layer.get('required')?.items.flatMap((item) => item.string ?? []) ?? []),
    );
    for (const name of required) if (!sources.has(name)) sources.set(name, []);
    return (this.knownFields = Array.from(sources, ([name, schemas]) => ({
      name,
      shape: this.part(schemas),
      required: required.has(name),
    })));
  }

  /** The fixed positions of a tuple. */
  get positions(): Shape[] {
    return (this.keyword('prefixItems') ?? this.keyword('items'))?.items.map((item) => this.part([item])) ?? [];
  }

  /** An array's items after its positions, or the values of an object's unnamed members. */
  get rest(): Shape {
    return (this.knownRest ??= this.part(this.restSchemas.filter(({ type }) => type === 'object').slice(0, 1)));
  }

  /** Whether the schema invites more than its named members or positions. */
  get isOpen(): boolean {
    const { restSchemas } = this;
    if (restSchemas.length > 0) return restSchemas.some(({ raw }) => raw !== 'false');
    return this.kind === 'array' ? this.positions.length === 0 : !this.keyword('properties');
  }

  private get restSchemas(): JsonNode[] {
    const items = this.keyword('items');
    const schemas =
      this.kind === 'array'
        ? [items?.type === 'array' ? this.keyword('additionalItems') : items]
        : [this.keyword('additionalProperties'), ...(this.keyword('patternProperties')?.members.values() ?? [])];
    return schemas.filter((schema) => schema !== undefined);
  }

  private part(sources: JsonNode[]): Shape {
    const { references } = this;
    const parts = knownParts.get(references) ?? new Map<string, Shape>();
    const key = sources.map(({ start }) => start).join();
    const shape = parts.get(key) ?? new Shape(references, sources);
    knownParts.set(references, parts.set(key, shape));
    return shape;
  }

  private addLayer(schema: JsonNode): void {
    const { layers } = this;
    if (layers.length === MOST_LAYERS || layers.some(({ start }) => start === schema.start)) return;
    layers.push(schema);
    const target = this.targetOf(schema);
    if (target) this.addLayer(target);
    else this.unresolved ??= schema.get('$ref')?.string;
    for (const part of schema.get('allOf')?.items ?? []) this.addLayer(part);
    for (const { branches } of unionsOf(schema)) {
      const [only, other] = branches;
      if (only && !other) this.addLayer(only);
    }
  }

  private targetOf(schema: JsonNode): JsonNode | undefined {
    const reference = (schema.get('$ref') ?? schema.get('$dynamicRef'))?.string;
    return reference === undefined ? undefined : this.references.resolve(reference);
  }

  /** A union of constants is an enum whose values have titles. */
  private choicesOfUnion(): Choice[] | undefined {
    const lists = this.union?.branches.map((branch) => choicesOf(branch) ?? choicesOf(this.targetOf(branch) ?? branch));
    return lists?.every((list) => list !== undefined) ? lists.flat() : undefined;
  }

  private allowedTypes(): SchemaType[] {
    const stated = this.layers.map(typesOf).filter((types) => types.length > 0);
    if (stated.length === 0)
      return (['object', 'array'] as const).filter((type) => IMPLIED_TYPES[type].some((key) => this.keyword(key)));
    const allowed = TYPES.filter((type) =>
      stated.every((types) => types.includes(type) || (type === 'integer' && types.includes('number'))),
    );
    return allowed.filter((type) => type !== 'integer' || !allowed.includes('number'));
  }
}
