// `${step:ID.PATH}`, `${env:NAME}` and `${secret:NAME}` in what a step sends or expects. `$${…}` stays literal.
// `${secret:NAME:number}` is sent as a number.
import { MASKED } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { followPath, parsePath, type PathKey } from '../../shared/json-paths.ts';
import { type JsonNode, mapTokens, tryParseJson } from '../../shared/json.ts';
import type { Expectations, Step } from '../../shared/scripts.ts';

const STEP_REFERENCE = /\$(\$?)\{(step|env|secret):((?<=secret:)[\w.-]+(?=:number\})|[^{}]+)(?::number)?\}/g;
const LIVE_REFERENCE = /((?<!\$)\$\{(?:step|env|secret):[^{}]+\})/;
const NUMBER_REFERENCE = /^\$\{secret:[\w.-]+:number\}$/;

export interface Reference {
  source: string;
  body: string;
}

export interface Sources {
  /** By step id. */
  results: ReadonlyMap<string, JsonNode>;
  outside: (reference: Reference) => string;
  /** Why a value from the step with that id may not be used here, if it may not. */
  objection?: (id: string, json: string) => string | undefined;
}

export function mapStrings(json: string, rewrite: (text: string, token: string) => string): string {
  return mapTokens(json, (token) => (token.startsWith('"') ? rewrite(JSON.parse(token) as string, token) : token));
}

export const escapeText = (text: string): string => text.replace(STEP_REFERENCE, (whole) => `$${whole}`);

/** What a step's text stands for: literal text at the even places, and references between them. */
export function splitAtReferences(text: string): string[] {
  return text
    .split(LIVE_REFERENCE)
    .map((part, index) => (index % 2 === 1 ? part : part.replace(STEP_REFERENCE, (whole) => whole.slice(1))));
}

/** For JSON that is to be sent as it stands. */
export function escapeReferences(json: string): string {
  return mapStrings(json, (text, token) => {
    const escaped = escapeText(text);
    return escaped === text ? token : JSON.stringify(escaped);
  });
}

export function referencesOf(step: Omit<Step, 'key'>): Reference[] {
  const found: Reference[] = [];
  const texts = [
    JSON.stringify([step.subject, step.expect.contains, step.expect.error]),
    step.arguments,
    step.meta ?? '{}',
    ...step.answers,
    ...Object.values(step.expect.values ?? {}),
  ];
  for (const json of texts) {
    mapStrings(json, (text, token) => {
      for (const [, escaped, source = '', body = ''] of text.matchAll(STEP_REFERENCE))
        if (!escaped) found.push({ source, body });
      return token;
    });
  }
  return found;
}

/** The step's id and the path into its result. */
export function splitStepReference(body: string): [id: string, path: PathKey[]] | undefined {
  const [id, ...path] = parsePath(body) ?? [];
  return typeof id === 'string' ? [id, path] : undefined;
}

function valueOf(body: string, { results, objection }: Sources): JsonNode {
  const [id = '', path = []] = splitStepReference(body) ?? [];
  const result = results.get(id);
  const value = result && followPath(result, path);
  const fault = value && objection?.(id, value.raw);
  if (fault) throw new Failure('input', `\${step:${body}} ${fault}`);
  if (value && value.raw.search(MASKED) === -1) return value;
  if (value)
    throw new Failure(
      'input',
      `\${step:${body}} is masked in the recording, as a secret, a hidden word or a path is. Send step "${id}" live first.`,
    );
  const cause = result ? `the result of step "${id}" has no such value` : `step "${id}" has given no result`;
  throw new Failure('input', `\${step:${body}} cannot be filled in: ${cause}.`);
}

export function resolveText(text: string, sources: Sources): string {
  return text.replace(STEP_REFERENCE, (whole, escaped: string, source: string, body: string) => {
    if (escaped) return whole.slice(1);
    if (source !== 'step') return sources.outside({ source, body });
    const value = valueOf(body, sources);
    return value.string ?? value.raw;
  });
}

/** A string that is one step reference and nothing else becomes that value, whatever its type. */
export function resolveJson(json: string, sources: Sources): string {
  return mapStrings(json, (text, token) => {
    const body = /^\$\{step:([^{}]+)\}$/.exec(text)?.[1];
    if (body !== undefined) return valueOf(body, sources).raw;
    const resolved = resolveText(text, sources);
    if (!NUMBER_REFERENCE.test(text)) return resolved === text ? token : JSON.stringify(resolved);
    if (typeof tryParseJson(resolved) === 'number') return resolved.trim();
    throw new Failure('input', `${text} cannot be filled in: its value is not a number.`);
  });
}

/** A variable or a secret is always text, whatever the tool wants. */
export const isOutsideReference = (text: string): boolean => /^\$\{(env|secret):[^{}]+\}$/.test(text);

export function resolveExpectations(expect: Expectations, sources: Sources): Expectations {
  const { contains, error, values = {} } = expect;
  return {
    ...expect,
    contains: contains?.map((text) => resolveText(text, sources)),
    // Any error says the empty text.
    error: typeof error === 'string' ? resolveText(error, sources) || true : error,
    values: Object.fromEntries(Object.entries(values).map(([path, json]) => [path, resolveJson(json, sources)])),
  };
}
