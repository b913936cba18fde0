// A schema's rules, in words.
import { clip } from '../../shared/format.ts';
import type { Shape } from '../../shared/schema/shape.ts';
import { isTag } from './draft.ts';

/** zod gives every integer these bounds, which nobody chose. */
const SAFE_INTEGER_BOUND = /^-?9007199254740991$/;

function range(shape: Shape, least: string, most: string, unit = ''): string | undefined {
  const [min, max] = [least, most].map((keyword) => shape.keyword(keyword)?.raw.replace(SAFE_INTEGER_BOUND, ''));
  const words =
    min && max ? (min === max ? min : `${min} to ${max}`) : min ? `at least ${min}` : max && `at most ${max}`;
  return words && (unit ? `${words} ${unit}${(max || min) === '1' ? '' : 's'}` : words);
}

function kindOf(shape: Shape): string {
  switch (shape.kind) {
    case 'choice':
      return shape.choices.length === 1 ? 'constant' : `one of ${shape.choices.length}`;
    case 'union':
      return `one of ${shape.branches.length} kinds`;
    case 'json':
      return 'any JSON';
    case 'array':
      return shape.positions.length > 0 ? 'tuple' : 'list';
    case 'object':
      return shape.isOpen && shape.fields.length === 0 ? 'map' : 'object';
    default:
      return shape.keyword('format')?.string ?? shape.kind;
  }
}

export function describeShape(shape: Shape, required: boolean): string {
  const rule = (words: string, keyword: string): string | undefined => {
    const node = shape.keyword(keyword);
    return node && node.type !== 'boolean' ? `${words} ${node.string ?? node.raw}` : undefined;
  };
  const flag = (keyword: string, words: string): string | false => shape.keyword(keyword)?.raw === 'true' && words;
  const rules = [
    kindOf(shape) + (shape.nullable ? ' or null' : ''),
    required && 'required',
    flag('deprecated', 'deprecated'),
    range(shape, 'minimum', 'maximum'),
    rule('above', 'exclusiveMinimum'),
    rule('below', 'exclusiveMaximum'),
    rule('a multiple of', 'multipleOf'),
    range(shape, 'minLength', 'maxLength', 'character'),
    range(shape, 'minItems', 'maxItems', 'item'),
    flag('uniqueItems', 'no repeats'),
    rule('matching', 'pattern'),
  ];
  return clip(rules.filter(Boolean).join(', '), 300);
}

/** What to call a branch of a union: its tag, its title, the name it is defined under, or what it holds. */
export function nameBranch(branch: Shape, union: Shape): string {
  const own = (keyword: string): string | undefined => {
    const node = branch.keyword(keyword);
    return node === union.keyword(keyword) ? undefined : node?.string;
  };
  const fields = branch.kind === 'object' ? branch.fields : [];
  const name =
    fields.find(isTag)?.shape.choices[0]?.label ??
    own('title') ??
    own('$ref')?.split('/').at(-1) ??
    (branch.choices.length > 0 || fields.length > 0
      ? [...branch.choices.map(({ label }) => label), ...fields.map((field) => field.name)].slice(0, 6).join(', ')
      : branch.kind === 'array' && branch.positions.length === 0
        ? `list of ${kindOf(branch.rest)}`
        : kindOf(branch));
  return clip(name, 80);
}
