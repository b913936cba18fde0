// Whether what came of a step is what its script expects.
import { clip, formatDuration, oneLine } from '../../shared/format.ts';
import { canonicalJson, followPath, parsePath } from '../../shared/json-paths.ts';
import { compactJson, JsonNode } from '../../shared/json.ts';
import { type Expectations, TOOL_ERROR } from '../../shared/scripts.ts';
import { mapStrings } from './references.ts';

export interface Observed {
  result?: JsonNode;
  /** The server's own refusal. */
  refusal?: string;
  took: number;
  leaked: string[];
}

/** Looks at strings as they read, and at the JSON too, so that a number can be looked for. */
function mentions(result: JsonNode, text: string): boolean {
  let found = result.raw.includes(text);
  if (!found) {
    mapStrings(result.raw, (content, token) => {
      found ||= content.includes(text);
      return token;
    });
  }
  return found;
}

/** `quotable` is the same expectations with placeholders for secrets. */
export function unmetExpectations(
  { error = false, contains = [], values = {}, within, leaks }: Expectations,
  { result, refusal, took, leaked }: Observed,
  quotable: Expectations,
  mask: (text: string) => string,
): string[] {
  const quote = (text: string): string => oneLine(clip(mask(text), 200));
  const failed = refusal !== undefined || result?.get('isError')?.raw === 'true';
  const says = (text: string): boolean => (result ? mentions(result, text) : (refusal?.includes(text) ?? false));
  const words = refusal ?? (result && followPath(result, ['content', 0, 'text'])?.string);
  if (failed && !error) return [refusal ? quote(refusal) : `${TOOL_ERROR}${words ? `: ${quote(words)}` : '.'}`];

  const unequal = Object.entries(values).flatMap(([path, json]) => {
    const actual = result && followPath(result, parsePath(path) ?? []);
    if (actual && canonicalJson(actual) === canonicalJson(JsonNode.of(json))) return [];
    return `${quote(path)} is ${actual ? quote(compactJson(actual.raw)) : 'absent'}, not ${quote(quotable.values?.[path] ?? '')}.`;
  });
  return [
    error && !failed && 'An error was expected, but the step succeeded.',
    failed && typeof error === 'string' && !says(error) && `The error does not say "${quote(String(quotable.error))}".`,
    ...contains.map(
      (text, index) => !says(text) && `The result does not contain "${quote(quotable.contains?.[index] ?? '')}".`,
    ),
    ...unequal,
    within !== undefined && took > within && `It took ${formatDuration(took)}, more than ${formatDuration(within)}.`,
    leaks?.length === 0 && leaked.length > 0 && `Nothing may leak, but ${leaked.join(', ')} did.`,
    ...(leaks ?? []).map((name) => !leaked.includes(name) && `${quote(name)} was expected to leak, and did not.`),
  ].filter((failure) => typeof failure === 'string');
}
