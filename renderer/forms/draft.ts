// What the user has entered in a form, and its way to and from JSON text.
import { compactJson, indentJson, JsonNode, jsonObject } from '../../shared/json.ts';
import { pointerTo } from '../../shared/schema/references.ts';
import { type Field, Shape } from '../../shared/schema/shape.ts';
import { alternativesOf, encodeJson, encodeTyped, holds } from '../../shared/tool-arguments.ts';

const DEEPEST = 24;
/** A longer list or map is edited as JSON. */
const MOST_ROWS = 200;
const MOST_FIELDS_UNASKED = 40;
const KEPT_SHAPES = 8;

export interface Entry {
  name: string;
  value?: Draft;
}

/** A field that was never touched has no draft. */
export type Draft =
  | { kind: 'text'; text: string }
  /** Picked, not typed: a choice, null, or an empty value. */
  | { kind: 'picked'; json: string }
  | { kind: 'json'; text: string }
  | { kind: 'omitted' }
  | { kind: 'object'; members: ReadonlyMap<string, Draft | undefined>; entries: Entry[] }
  | { kind: 'array'; items: (Draft | undefined)[] }
  | { kind: 'branch'; index: number; value?: Draft };

export interface Reading {
  json: string;
  /** By JSON pointer. Text that does not fit its field is in `json` as a string, so that nothing typed is lost. */
  faults: Map<string, string>;
}

export const EMPTY_OBJECT = { kind: 'object', members: new Map(), entries: [] } satisfies Draft;

const shapes = new Map<string, Shape>();

export function shapeOf(schema: string): Shape {
  const shape = shapes.get(schema) ?? Shape.ofArguments(JsonNode.of(schema));
  shapes.set(schema, shape);
  if (shapes.size > KEPT_SHAPES) shapes.delete(shapes.keys().next().value ?? '');
  return shape;
}

/** Whether a required object is small enough to show untouched. One that requires itself never is. */
export function opensUnasked(shape: Shape): boolean {
  const shown = [shape];
  let count = 0;
  for (const { kind, fields, branches, positions } of shown) {
    const parts = kind === 'union' ? branches.slice(0, 1) : kind === 'array' ? positions : [];
    count += kind === 'object' ? fields.length : parts.length;
    if (count > MOST_FIELDS_UNASKED) return false;
    shown.push(...parts, ...(kind === 'object' ? fields : []).flatMap((field) => (field.required ? field.shape : [])));
  }
  return true;
}

export function isBlank(draft: Draft | undefined): boolean {
  switch (draft?.kind) {
    case undefined:
      return true;
    case 'text':
    case 'json':
      return draft.text === '';
    case 'object':
      return [...draft.members.values()].every(isBlank) && draft.entries.every(isBlankEntry);
    case 'array':
      return draft.items.every(isBlank);
    case 'branch':
      return isBlank(draft.value);
    default:
      return false;
  }
}

function isBlankEntry({ name, value }: Entry): boolean {
  return name === '' && isBlank(value);
}

/** What a required field sends while it is empty, where that is one value. */
export function blankValue({ kind, defaultValue, choices }: Shape): string | undefined {
  if (defaultValue !== undefined) return defaultValue;
  if (choices.length === 1) return choices[0]?.json;
  return kind === 'string' ? '""' : kind === 'boolean' ? 'false' : undefined;
}

class Reader {
  readonly faults = new Map<string, string>();

  read(shape: Shape, draft: Draft | undefined, required: boolean, at: string): string | undefined {
    if (draft?.kind === 'omitted') return undefined;
    if (draft?.kind === 'picked') return draft.json;
    if (draft?.kind === 'branch')
      // Choosing a branch is enough to send it, if it has something to say, such as its own name.
      return this.read(
        shape.branches[draft.index] ?? shape,
        draft.value,
        required || isSelfNamed(shape, draft.index),
        at,
      );
    if (draft?.kind === 'text' || draft?.kind === 'json') {
      const { kind, text } = draft;
      if ((kind === 'text' && shape.kind === 'string' ? text : text.trim()) === '')
        return this.read(shape, undefined, required, at);
      const { json, fault } = kind === 'json' ? encodeJson(text) : encodeTyped({ shape }, text);
      if (fault) this.faults.set(at, fault);
      return json ?? JSON.stringify(text);
    }
    if (!required && isBlank(draft)) return undefined;
    if (draft) return draft.kind === 'object' ? this.object(shape, draft, at) : this.array(shape, draft.items, at);
    const blank = blankValue(shape) ?? this.untouched(shape, at);
    if (blank === undefined) this.faults.set(at, 'is required');
    return blank;
  }

  private untouched(shape: Shape, at: string): string | undefined {
    const [first] = shape.branches;
    if (!opensUnasked(shape)) return undefined;
    if (first) return this.read(first, undefined, true, at);
    if (shape.kind === 'object') return this.object(shape, EMPTY_OBJECT, at);
    return shape.kind === 'array' ? this.array(shape, [], at) : undefined;
  }

  private object(shape: Shape, { members, entries }: Draft & { kind: 'object' }, at: string): string {
    const named = shape.fields.map((field) => ({ ...field, value: members.get(field.name) }));
    const added = entries.flatMap((entry) =>
      isBlankEntry(entry) ? [] : { ...entry, shape: shape.rest, required: true },
    );
    const sent = new Map<string, string>();
    for (const { name, shape: part, value, required } of [...named, ...added]) {
      const json = this.read(part, value, required, pointerTo(at, name));
      if (json === undefined) continue;
      if (sent.has(name)) this.faults.set(pointerTo(at, name), 'is given twice');
      sent.set(name, json);
    }
    return jsonObject(sent);
  }

  /** Blank rows of a list are left out. In a tuple they would shift what follows, so there they count. */
  private array(shape: Shape, items: (Draft | undefined)[], at: string): string {
    const { positions, rest } = shape;
    const needed = Math.max(items.findLastIndex((item) => !isBlank(item)) + 1, leastPositions(shape));
    const sent = Array.from({ length: needed }, (_, index) =>
      this.read(positions[index] ?? rest, items[index], index < positions.length, pointerTo(at, index)),
    );
    return `[${sent.filter((json) => json !== undefined).join(',')}]`;
  }
}

function isSelfNamed(union: Shape, index: number): boolean {
  const branch = union.branches[index];
  return branch?.choices.length === 1 || (branch?.kind === 'object' && branch.fields.some(isTag));
}

/** A member whose one allowed value tells the branches of a union apart. */
export function isTag({ shape, required }: Field): boolean {
  return required && shape.choices.length === 1;
}

export function leastPositions(shape: Shape): number {
  const { length } = shape.positions;
  return Math.min(length, Number(shape.keyword('minItems')?.raw ?? length) || 0);
}

export function readValue(shape: Shape, draft: Draft | undefined, required: boolean): Partial<Reading> {
  const reader = new Reader();
  return { json: reader.read(shape, draft, required, ''), faults: reader.faults };
}

/** The arguments start out open, however many they are. */
export function rootDraft(shape: Shape, draft: Draft | undefined): Draft {
  if (shape.kind !== 'union') return draft ?? EMPTY_OBJECT;
  const { index = 0, value } = draft?.kind === 'branch' ? draft : {};
  return { kind: 'branch', index, value: rootDraft(shape.branches[index] ?? Shape.of(undefined), value) };
}

export function readForm(schema: string, draft: Draft | undefined): Reading {
  const shape = shapeOf(schema);
  const reader = new Reader();
  return { json: reader.read(shape, rootDraft(shape, draft), true, '') ?? '{}', faults: reader.faults };
}

/** How well a value suits a branch. Below zero it cannot be that branch. */
function fitness(branch: Shape, value: JsonNode): number {
  const scores = alternativesOf(branch).map((shape) => {
    if (!holds(shape, value)) return -1;
    if (shape.kind !== 'object') return shape.kind === 'json' ? 0 : shape.kind === 'choice' ? 2 : 1;
    const points = shape.fields.map(({ name, shape: part, required }) => {
      const member = value.get(name);
      if (!member) return required ? -2 : 0;
      return part.kind === 'choice' ? (holds(part, member) ? 100 : -100) : 1;
    });
    return points.reduce((sum, point) => sum + point, 1e6);
  });
  return Math.max(-1, ...scores);
}

/** A draft that sends `value`. What the fields cannot hold stays JSON. */
export function draftFrom(shape: Shape, value: JsonNode, depth = 0): Draft {
  const asJson = (): Draft => ({ kind: 'json', text: json.length < 60 ? json : indentJson(json) });
  const part = (of: Shape, node: JsonNode): Draft => draftFrom(of, node, depth + 1);
  const json = compactJson(value.raw);
  if (json === 'null') return { kind: 'picked', json };
  if (depth > DEEPEST || shape.kind === 'json') return asJson();
  if (shape.kind === 'union') {
    const scores = shape.branches.map((branch) => fitness(branch, value));
    const index = scores.indexOf(scores.reduce((best, score) => Math.max(best, score), 0));
    const branch = shape.branches[index];
    return branch ? { kind: 'branch', index, value: draftFrom(branch, value, depth && depth + 1) } : asJson();
  }
  if (!holds(shape, value)) return asJson();
  if (shape.kind === 'choice' && value.type === 'string') return { kind: 'picked', json: JSON.stringify(value.string) };
  if (shape.kind === 'choice' || shape.kind === 'boolean' || (depth > 0 && ['""', '[]', '{}'].includes(json)))
    return { kind: 'picked', json };
  if (shape.kind === 'array') {
    const { items } = value;
    const { positions, rest } = shape;
    if (items.length > MOST_ROWS || items.length < leastPositions(shape)) return asJson();
    return { kind: 'array', items: items.map((item, index) => part(positions[index] ?? rest, item)) };
  }
  if (shape.kind !== 'object') {
    const text = value.string ?? json;
    // A text box would turn a carriage return into a line feed.
    return encodeTyped({ shape }, text).fault || text.includes('\r') ? asJson() : { kind: 'text', text };
  }
  const members = new Map<string, Draft | undefined>();
  for (const { name, shape: of, required } of shape.fields) {
    const member = value.get(name);
    members.set(name, member ? part(of, member) : required ? { kind: 'omitted' } : undefined);
  }
  const others = [...value.members].filter(([name]) => !members.has(name));
  if (depth > 0 && others.length > MOST_ROWS) return asJson();
  return { kind: 'object', members, entries: others.map(([name, node]) => ({ name, value: part(shape.rest, node) })) };
}

/** `json` is a valid object. */
export function draftOf(schema: string, json: string): Draft {
  return draftFrom(shapeOf(schema), JsonNode.of(json));
}

/** A draft with each default filled in. */
export function defaultsOf(schema: string): Draft {
  const members = shapeOf(schema).fields.map(({ name, shape }): [string, Draft | undefined] => {
    const value = shape.keyword('default');
    return [name, value && draftFrom(shape, value, 1)];
  });
  return { ...EMPTY_OBJECT, members: new Map(members) };
}
