// What an earlier answer comes to under the expectations that its step has now.
import { createHash } from 'node:crypto';
import { MASKED } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { followPath, parsePath } from '../../shared/json-paths.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Expectations, Step, StepOutcome } from '../../shared/scripts.ts';
import { orNothing } from '../base/or-nothing.ts';
import { unmetExpectations } from './expectations.ts';
import { resolveExpectations, type Sources } from './references.ts';

export interface Answer<Outcome = StepOutcome> {
  outcome: Outcome;
  /** Read only when it is needed, since it may be large. */
  read: () => JsonNode | undefined;
}

export const digestOfExpectations = ({ expect }: Step): string =>
  createHash('sha256').update(JSON.stringify(expect)).digest('hex').slice(0, 16);

const isMasked = (text: string): boolean => text.search(MASKED) !== -1;
/** So that `API_KEY` is not found in `[masked:API_KEY]`. */
const blanked = (text: string): string => text.replace(MASKED, '\uFFFD');

function outside(): never {
  throw new Failure('state', 'What a variable or a secret was at the time is not known.');
}

/** `results` are those of the other steps, by id. What cannot be judged neither passes nor fails. */
function judgedAgain<Outcome extends StepOutcome>(
  step: Step,
  { outcome, read }: Answer<Outcome>,
  results: Sources['results'],
  mask: (text: string) => string,
): Outcome {
  const { problem, took, response } = outcome;
  const expected = digestOfExpectations(step);
  if (outcome.expected === expected || (problem && problem.code !== 'rpc')) return outcome;
  const result = read();
  if (response !== undefined && !result) return { ...outcome, expected, failures: [], unchecked: true };

  const { error, contains = [], values = {}, within, leaks } = step.expect;
  const [refusal, leaked] = [problem?.message, outcome.leaked ?? []];
  const anyError = { error: Boolean(error) };
  const failures = new Set(unmetExpectations(anyError, { result, refusal, took, leaked }, anyError, mask));
  if (failures.size > 0 && !error) return { ...outcome, expected, failures: [...failures], unchecked: undefined };

  const text = result?.raw ?? refusal ?? '';
  const seen = { result: result && JsonNode.of(blanked(text)), refusal: refusal && blanked(refusal), took, leaked };
  let unchecked: true | undefined;
  /** `decidedBy` is the part of the answer that counts. A placeholder there may stand for what was expected. */
  const judge = (part: Expectations, decidedBy = ''): void => {
    const resolved = orNothing(() => resolveExpectations({ ...anyError, ...part }, { results, outside }));
    const unmet = resolved && unmetExpectations(resolved, seen, resolved, mask).filter((one) => !failures.has(one));
    if (!unmet || (unmet.length > 0 && isMasked(decidedBy))) unchecked = true;
    else for (const failure of unmet) failures.add(failure);
  };
  judge({ error }, text);
  for (const wanted of contains) judge({ contains: [wanted] }, text);
  for (const [path, json] of Object.entries(values))
    judge({ values: { [path]: json } }, (result && followPath(result, parsePath(path) ?? [])?.raw) ?? text);
  judge({ within });
  // An older recording tells of its leaks only in sentences.
  if (leaks && leaked.length === 0 && outcome.leaks.length > 0) unchecked = true;
  else judge({ leaks }, leaks?.length ? leaked.join() : '');
  return { ...outcome, expected, failures: [...failures], unchecked };
}

/** By key, for each of `steps` that has an answer. */
export function allJudgedAgain<Outcome extends StepOutcome>(
  steps: Step[],
  answerOf: (step: Step) => Answer<Outcome> | undefined,
  mask: (text: string) => string,
): Map<string, Outcome> {
  const results = new Map<string, JsonNode>();
  const outcomes = new Map<string, Outcome>();
  for (const step of steps) {
    const answer = answerOf(step);
    if (answer) outcomes.set(step.key, judgedAgain(step, answer, results, mask));
    const result = step.id === undefined ? undefined : answer?.read();
    if (result) results.set(step.id ?? '', result);
  }
  return outcomes;
}
