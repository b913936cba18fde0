// JSON Schema validation of what a server sent, under a deadline: its patterns and references may never end.
import { createContext, Script } from 'node:vm';
import { compileSchema, type JsonError, type JsonSchema } from 'json-schema-library';
import type { Validation, Violation } from '../../shared/checks.ts';
import { messageOf } from '../../shared/failure.ts';
import { clip, formatDuration } from '../../shared/format.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';

const DEADLINE = 1000;
/** A large value gets a second more for each of these. */
const CHARACTERS_A_SECOND = 500_000;
const QUICK_SCHEMA = 4000;
const QUICK_VALUE = 1000;
const MOST_VIOLATIONS = 50;
const LONGEST_QUOTE = 120;
/** Earlier revisions name no default dialect, and their servers mostly wrote draft 7. */
const FIRST_WITH_DIALECT = '2025-11-25';

const caller = { script: new Script('work()'), context: createContext({}) };

/** The context is no sandbox. It is there because only a script can be given a time limit. */
function withDeadline<Value>(
  size: number,
  quick: boolean,
  work: () => Value,
): { value: Value } | { unchecked: string } {
  const timeout = DEADLINE + Math.round((size / CHARACTERS_A_SECOND) * 1000);
  caller.context.work = work;
  try {
    return { value: quick ? work() : (caller.script.runInContext(caller.context, { timeout }) as Value) };
  } catch (error) {
    const late = (error as NodeJS.ErrnoException).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (late) return { unchecked: `validation took more than ${formatDuration(timeout)}` };
    return { unchecked: error instanceof RangeError ? 'the schema refers to itself without end' : messageOf(error) };
  } finally {
    caller.context.work = undefined;
  }
}

/** A deadline starts a thread, which costs more than a small validation. Only these keywords can make one slow. */
export function isQuick(schema: string, json: string): boolean {
  return (
    schema.length < QUICK_SCHEMA &&
    json.length < QUICK_VALUE &&
    !/pattern|ref"|format|unique|unevaluated|Of"|"if"|\\u/i.test(schema)
  );
}

export type Compiled = ReturnType<typeof compileSchema>;

export function compile(schema: unknown, dialect = 'draft-2020-12'): Compiled {
  const named = isRecord(schema) && typeof schema.$schema === 'string';
  return compileSchema(schema as JsonSchema, named ? {} : { draft: dialect });
}

export function dialectFor(schema: unknown, revision = FIRST_WITH_DIALECT): string | undefined {
  return revision < FIRST_WITH_DIALECT && compile(schema).schemaErrors?.length ? 'draft-07' : undefined;
}

/** A number that floating point may have changed is not quoted. */
function quote(value: unknown): string {
  const json = JSON.stringify(value) ?? '';
  return /\d{16}|e\+/.test(json) ? 'what the schema gives' : clip(json, LONGEST_QUOTE);
}

function codeOf({ code }: JsonError): string {
  return typeof code === 'string' ? code : '';
}

function typeOf(value: unknown): string {
  return value === null ? 'null' : Array.isArray(value) ? 'array' : typeof value;
}

const BOUNDS = new Map([
  ['minimum-error', ['minimum', 'must be at least #']],
  ['maximum-error', ['maximum', 'must be at most #']],
  ['exclusive-minimum-error', ['exclusiveMinimum', 'must be above #']],
  ['exclusive-maximum-error', ['exclusiveMaximum', 'must be below #']],
  ['multiple-of-error', ['multipleOf', 'must be a multiple of #']],
  ['min-length-error', ['minLength', 'must have a length of at least #']],
  ['min-length-one-error', ['minLength', 'must not be empty']],
  ['max-length-error', ['maxLength', 'must have a length of at most #']],
  ['min-items-error', ['minItems', 'must have a length of at least #']],
  ['min-items-one-error', ['minItems', 'must not be empty']],
  ['max-items-error', ['maxItems', 'must have a length of at most #']],
  ['min-properties-error', ['minProperties', 'has too few members: the least is #']],
  ['max-properties-error', ['maxProperties', 'has too many members: the most is #']],
  ['pattern-error', ['pattern', 'must match #']],
  ['enum-error', ['enum', 'must be one of #']],
  ['const-error', ['const', 'must be #']],
]);

/** The library's own messages quote the value, which may be a secret or megabytes long. */
function wordsFor(error: JsonError): string {
  const [code, { schema, value, key }] = [codeOf(error), error.data];
  const rules = isRecord(schema) ? schema : {};
  const [keyword, words] = BOUNDS.get(code) ?? [];
  if (keyword && words)
    return words.replace('#', () =>
      keyword === 'pattern' ? clip(String(rules.pattern), LONGEST_QUOTE) : quote(rules[keyword]),
    );
  if (code.startsWith('format-')) return `is not a valid ${String(rules.format)}`;
  switch (code) {
    case 'type-error':
      return `must be of type ${[rules.type].flat().join(' or ')}, not ${typeOf(value)}`;
    case 'required-property-error':
      return `lacks the required ${quote(key)}`;
    case 'no-additional-properties-error':
    case 'unevaluated-property-error':
    case 'additional-items-error':
    case 'invalid-data-error':
      return 'is not allowed by the schema';
    case 'unique-items-error':
      return 'repeats an earlier item';
    case 'any-of-error':
    case 'one-of-error':
      return 'matches none of its alternatives';
    case 'multiple-one-of-error':
      return 'matches more than one alternative of oneOf';
    default:
      return `breaks the schema's rule "${code.replace(/-error$/, '')}"`;
  }
}

/** "Matches no alternative" helps little. Where only one is of the right type and tag, its own errors say more. */
function narrowed(root: Compiled, error: JsonError): JsonError[] {
  const { schema, value: given, pointer } = error.data;
  const keyword = error.code === 'any-of-error' ? 'anyOf' : error.code === 'one-of-error' ? 'oneOf' : '';
  const branches: unknown = isRecord(schema) && schema[keyword];
  if (!Array.isArray(branches)) return [error];
  // For oneOf, the library gives the value as JSON text.
  const value = keyword === 'oneOf' ? tryParseJson(String(given)) : given;
  const candidates = branches
    .map((branch) => root.compileSchema(branch as JsonSchema).validate(value, pointer).errors)
    .filter(
      (errors) =>
        !errors.some(({ code, data }) => code === 'const-error' || (code === 'type-error' && data.pointer === pointer)),
    );
  const [only = []] = candidates;
  return candidates.length === 1 && only.length > 0 ? only.flatMap((inner) => narrowed(root, inner)) : [error];
}

/** A placeholder is not the value that the server sent, and big numbers that differ may have been rounded alike. */
function isArtefact(error: JsonError): boolean {
  const [code, { value }] = [codeOf(error), error.data];
  if (code === 'unique-items-error') return /\d{16}|\[masked:/.test(JSON.stringify(value) ?? '');
  return typeof value === 'string' && value.includes('[masked:') && !code.includes('propert');
}

/** `size` is the length of the value's JSON. `schema` is called within the deadline. */
export function validate(schema: () => Compiled, value: unknown, size: number, quick = false): Validation {
  const outcome = withDeadline(size, quick, (): Validation => {
    const root = schema();
    const errors = root
      .validate(value)
      .errors.slice(0, MOST_VIOLATIONS)
      .flatMap((error) => narrowed(root, error))
      .filter((error) => !isArtefact(error));
    const violations = errors.flatMap((error): Violation[] =>
      error.code === 'ref-error'
        ? []
        : [
            {
              at: clip(error.data.pointer.slice(1), 300),
              message: wordsFor(error),
              soft: codeOf(error).startsWith('format-'),
            },
          ],
    );
    const whole = violations.length === errors.length && !root.schemaErrors?.length;
    return {
      violations: violations.slice(0, MOST_VIOLATIONS),
      unchecked: whole ? undefined : 'part of the schema is invalid, or outside it',
    };
  });
  return 'value' in outcome ? outcome.value : { violations: [], ...outcome };
}

/** Judges a tool's result by its output schema. A result that reports an error is free of it. */
export function validateOutput(schema: () => Compiled, result: Record<string, unknown>, size: number): Validation {
  if (result.isError === true) return { violations: [] };
  if (result.structuredContent !== undefined) return validate(schema, result.structuredContent, size);
  return { violations: [{ at: '', message: 'is missing, though the tool has an output schema' }] };
}
