// Values at and past the edges of a schema, as JSON, the likeliest to matter first. A validator says which are valid.
// None is an exploit: there is no command, no path that leads upwards and no address of a real host.
import type { JsonNode } from '../../shared/json.ts';
import type { Shape } from '../../shared/schema/shape.ts';
import { numberIn } from './inputs.ts';
import type { Random } from './random.ts';

const LONG_TEXT = 10_000;
const LONG_LIST = 200;
/** An edge that would be longer than this is left untried. */
const LONGEST = 200_000;
const MOST_CHOICES = 50;

const NUMBERS = [0, -1, 1, 2, 0.5, 100, 1000, 2 ** 31, -(2 ** 31) - 1, Number.MAX_SAFE_INTEGER, 1e308, 1e-9];
const TEXTS = ['', ' ', 'é漢😀', 'a\nb', `'"\\`, '([*', 'a\0b', '%s %', '<a>&', '0', 'null', 'constructor'];
const OTHER_TYPES = ['null', '"text"', '7', 'true', '[]', '{}', '"7"'];
const LETTERS = Array.from('abcXYZ019 _-.,:;!?#@+=()[]{}\t\nßé漢😀');

/** Each bound that the schema gives, and its neighbours. */
function aroundBounds(shape: Shape, keywords: string[]): number[] {
  return keywords.flatMap((keyword) => numberIn(shape, keyword) ?? []).flatMap((at) => [at, at - 1, at + 1]);
}

function sizes(wanted: number[], unit: number): number[] {
  return wanted.filter((size) => Number.isInteger(size) && size >= 0 && size * unit <= LONGEST);
}

function ofOwnKind(shape: Shape, usual: JsonNode): string[] {
  switch (shape.kind) {
    case 'integer':
    case 'number':
      return [...aroundBounds(shape, ['minimum', 'maximum', 'exclusiveMinimum', 'exclusiveMaximum']), ...NUMBERS].map(
        String,
      );
    case 'boolean':
      return ['true', 'false'];
    case 'choice':
      return ['"unlisted"', ...shape.choices.slice(0, MOST_CHOICES).map(({ json }) => json)];
    case 'array': {
      const item = usual.items.at(-1)?.raw ?? 'null';
      const lengths = sizes([0, ...aroundBounds(shape, ['minItems', 'maxItems']), 2, LONG_LIST], item.length);
      return lengths.map((length) => `[${Array(length).fill(item).join(',')}]`);
    }
    case 'object':
      return ['{}'];
    case 'union':
      return shape.branches.filter(({ kind }) => kind !== 'union').flatMap((branch) => ofOwnKind(branch, usual));
    default: {
      const lengths = sizes([0, ...aroundBounds(shape, ['minLength', 'maxLength']), LONG_TEXT], 1);
      return [...lengths.map((length) => 'a'.repeat(length)), ...TEXTS].map((text) => JSON.stringify(text));
    }
  }
}

/** `usual` is a value that fits. */
export function edgeValues(shape: Shape, usual: JsonNode): string[] {
  return [...new Set([...ofOwnKind(shape, usual), ...OTHER_TYPES])];
}

/** A text or a number from between the edges. Other kinds have none. */
export function randomValue(shape: Shape, { between }: Random): string | undefined {
  if (shape.kind === 'string') {
    const length = between(1, Math.max(1, Math.min(numberIn(shape, 'maxLength') ?? Infinity, 2 ** between(1, 5))));
    return JSON.stringify(Array.from({ length }, () => LETTERS[between(0, LETTERS.length - 1)]).join(''));
  }
  if (shape.kind !== 'integer' && shape.kind !== 'number') return undefined;
  const reach = 10 ** between(1, 5);
  const low = Math.ceil(Math.max(numberIn(shape, 'minimum') ?? -reach, -reach));
  const high = Math.floor(Math.min(numberIn(shape, 'maximum') ?? Infinity, low + 2 * reach));
  return String(between(low, Math.max(low, high)) + (shape.kind === 'number' ? between(0, 3) / 4 : 0));
}
