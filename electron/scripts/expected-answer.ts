// Turns an answer into the `expect` of a step.
import { MASKED } from '../../shared/entries.ts';
import { extendPath } from '../../shared/json-paths.ts';
import { JsonNode, jsonObject } from '../../shared/json.ts';
import { isIgnored, jsonInside } from '../capture/answer-changes.ts';
import { escapeReferences } from './references.ts';

type Member = [path: string, json: string];

/** Whole values where it can, so that an added item shows too. It goes inside those that hold what must be left out. */
function valuesOf(node: JsonNode, path: string, ignored: string[]): Member[] {
  if (isIgnored(path, ignored)) return [];
  const inner = jsonInside(node);
  const holdsSecret = node.raw.search(MASKED) !== -1;
  const holdsIgnored = ignored.some((one) => isIgnored(one, [path]));
  if (path && !holdsSecret && !holdsIgnored) return [[path, escapeReferences(node.raw)]];
  const whole = inner ?? node;
  const children = whole.type === 'array' ? [...whole.items.entries()] : [...whole.members];
  return children.flatMap(([key, child]) =>
    String(key).search(MASKED) === -1 ? valuesOf(child, extendPath(path, key), ignored) : [],
  );
}

/** Takes a comparable answer, masked. Gives JSON. */
export function expectationOf(answer: string | undefined, failed: boolean, ignored: string[]): string {
  // `_meta` has lost what the protocol puts there, so it cannot be expected whole.
  const values = answer === undefined ? [] : valuesOf(JsonNode.of(answer), '', [...ignored, '_meta']);
  const members: Member[] = [];
  if (failed) members.push(['error', 'true']);
  if (values.length > 0) members.push(['values', jsonObject(values)]);
  return jsonObject(members);
}
