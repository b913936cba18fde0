// Results as plain text. Whatever is passed in has been masked.
import { formatSize } from '../../shared/format.ts';
import { indentJson, type JsonNode } from '../../shared/json.ts';

function describeBytes(what: string, block: JsonNode, base64: string, how: string): string {
  const size = formatSize(Buffer.byteLength(base64, 'base64'));
  return `[${what}: ${block.get('mimeType')?.string ?? 'no type'}, ${size}; use ${how} for its data]`;
}

function describeBlock(block: JsonNode): string {
  const type = block.get('type')?.string ?? 'content';
  const data = block.get('data')?.string;
  if (type === 'text') return block.get('text')?.string ?? block.raw;
  return data === undefined ? indentJson(block.raw) : describeBytes(type, block, data, '--json');
}

export function describeResult(result: JsonNode): string {
  const structured = result.get('structuredContent');
  const parts = result.get('content')?.items.map(describeBlock) ?? [];
  // Servers are told to repeat structured content as text; once is enough.
  const repeated = structured && parts.some((part) => part.replace(/\s/g, '') === structured.raw.replace(/\s/g, ''));
  return [...parts, ...(structured && !repeated ? [indentJson(structured.raw)] : [])].join('\n');
}

/** For a prompt, and for a sampling request. */
export function describeMessages(holder: JsonNode): string {
  return (holder.get('messages')?.items ?? [])
    .map((message) => {
      const content = message.get('content') ?? message;
      const blocks = content.type === 'array' ? content.items : [content];
      return `${message.get('role')?.string ?? 'no role'}: ${blocks.map(describeBlock).join('\n')}`;
    })
    .join('\n');
}

export function describeContents(result: JsonNode): string {
  const contents = result.get('contents')?.items ?? [];
  return contents
    .map((part) => {
      const blob = part.get('blob')?.string;
      const body =
        part.get('text')?.string ??
        (blob === undefined ? indentJson(part.raw) : describeBytes('binary', part, blob, '--save FILE or --json'));
      return contents.length > 1 ? `==> ${part.get('uri')?.string} <==\n${body}` : body;
    })
    .join('\n');
}
