import { canonicalJson } from '../json-paths.ts';
import { JsonNode, jsonObject } from '../json.ts';

/** What differs from client to client, or from round to round of one request. */
const INCIDENTAL = new Set(['_meta', 'inputResponses', 'requestState', 'task']);

export interface Question {
  method: string;
  /** Without what is incidental. */
  params: JsonNode;
  /** Equal for requests that ask the same. */
  key: string;
}

export function questionOf(method: string, params: JsonNode | undefined): Question {
  const essential = [...(params?.members ?? [])].filter(
    ([name, value]) =>
      !INCIDENTAL.has(name) && !(name === 'arguments' && ['{}', 'null'].includes(canonicalJson(value))),
  );
  const kept = JsonNode.of(jsonObject(essential.map(([name, value]) => [name, value.raw])));
  return { method, params: kept, key: `${method} ${canonicalJson(kept)}` };
}
