// A capture has a placeholder among the digits of base64 that held a secret, and a client would refuse those.
import { MASKED } from '../../shared/entries.ts';
import { JsonNode } from '../../shared/json.ts';
import { mapEncodedText } from '../secrets/encoded-text.ts';

const listed = (node: JsonNode | undefined): JsonNode[] => (node?.type === 'array' ? node.items : node ? [node] : []);

/** The members that the protocol says are base64, in their order. */
function bytesIn(result: JsonNode): JsonNode[] {
  return [result, ...listed(result.get('messages'))]
    .flatMap((holder) => listed(holder.get('content') ?? holder.get('contents')))
    .flatMap((block) => block.get('data') ?? block.get('blob') ?? block.get('resource', 'blob') ?? [])
    .toSorted((a, b) => a.start - b.start);
}

/** A text keeps all that stands around its placeholders. Of other data, only they are left. */
function encodedAgain(digits: string): string {
  let content = digits.match(MASKED)?.join('') ?? '';
  mapEncodedText(JSON.stringify({ data: digits }), (text) => (content = text), false);
  return Buffer.from(content).toString('base64');
}

export function withValidBase64(result: JsonNode): JsonNode {
  const { raw, start } = result;
  if (!raw.includes('[masked:')) return result;
  let [json, done] = ['', 0];
  for (const node of bytesIn(result)) {
    if (!node.string?.includes('[masked:')) continue;
    json += `${raw.slice(done, node.start - start)}"${encodedAgain(node.string)}"`;
    done = node.end - start;
  }
  return JsonNode.of(json + raw.slice(done));
}
