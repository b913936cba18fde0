// Splits a stored tool result, prompt, resource or sampling request into parts that the window can show.
import type { About, Content, ContentPart } from '../content.ts';
import { MASKED } from '../entries.ts';
import { clip } from '../format.ts';
import { canonicalJson } from '../json-paths.ts';
import { contentOf, readString, surveyJson } from '../json-survey.ts';
import { JsonNode, tryParseJson } from '../json.ts';
import type { Steps } from '../steps.ts';
import { outlineOf, pageOf, pagesIn } from './outline.ts';

const MOST_PARTS = 200;
/** Larger text is shown as text. */
const LARGEST_JSON = 4_000_000;
/** Two values are compared in one go. */
const LARGEST_COMPARED = 100_000;
const MEDIA_TYPE = /^(image|audio)\/[\w.+-]+\s*(;|$)/i;
const NOT_BASE64 = /[^\w+/=\s-]/;
const MARKDOWN_SIGNS = /^(```|\|? ?:?-{3,}:? ?\|)|\*\*\w[^*\n]{0,200}\*\*|\]\(https?:/m;
const HEADING = /^#{1,6} \S/m;
/** A line of a .env, TOML or YAML file, in which `# text` is a comment. */
const SETTING = /^(export )?[\w.-]{1,80} ?=|^[a-z][\w.-]{0,80}:( \S+)?\r?$/m;

/** A text's bytes in UTF-8, which Node can count without making them. */
type SizeOf = (text: string) => number;

export function looksLikeMarkdown(text: string): boolean {
  return MARKDOWN_SIGNS.test(text) || (HEADING.test(text) && !SETTING.test(text));
}

function short(node: JsonNode | undefined, length = 2000): string | undefined {
  return node?.type === 'string' ? clip(node.preview(length + 1), length) : undefined;
}

function annotationsOf(block: JsonNode): string | undefined {
  const audience = block.get('annotations', 'audience')?.items.flatMap((item) => short(item, 20) ?? []) ?? [];
  const priority = block.get('annotations', 'priority')?.preview(8);
  const words = [
    audience.length > 0 && `for the ${audience.slice(0, 2).join(' and ')}`,
    priority && `priority ${priority}`,
  ];
  return words.filter(Boolean).join(', ') || undefined;
}

function jsonPart(label: string, node: JsonNode, repeats?: boolean): ContentPart {
  return { type: 'json', label, outline: outlineOf(node, []), ...(repeats && { repeats }) };
}

function isTextOf(structured: JsonNode, block: JsonNode | undefined): boolean {
  const node = block?.get('text');
  if (!node || node.raw.length + structured.raw.length > LARGEST_COMPARED) return false;
  const text = node.string ?? '';
  return tryParseJson(text) !== undefined && canonicalJson(JsonNode.of(text)) === canonicalJson(structured);
}

function* textPart(node: JsonNode, about: About, sizeOf: SizeOf): Steps<ContentPart> {
  const at = [node.start];
  // Of a long text, only the beginning is kept.
  let [text, length, size] = ['', 0, 0];
  yield* readString(node, (piece) => {
    if (length < LARGEST_JSON) text += piece;
    length += piece.length;
    size += sizeOf(piece);
  });
  const first = { ...pageOf(text, 0), pages: pagesIn(length) };
  const json = length < LARGEST_JSON && /^\s*[{[]/.test(text) ? yield* surveyJson(text, Infinity) : undefined;
  return {
    ...about,
    type: 'text',
    at,
    size,
    first,
    json: json && outlineOf(json, at),
    markdown: !json && (about.mimeType ? /markdown/i.test(about.mimeType) : looksLikeMarkdown(first.text)),
  };
}

function* measureBase64(node: JsonNode): Steps<{ size: number; damage: 'invalid' | 'masked' | undefined }> {
  let [length, end, isDamaged] = [0, '', false];
  yield* readString(node, (piece) => {
    length += piece.length;
    end = (end + piece.slice(-2)).slice(-2);
    isDamaged ||= NOT_BASE64.test(piece);
  });
  const size = Math.floor(((length - end.split('=').length + 1) * 3) / 4);
  return { size, damage: isDamaged ? (node.raw.search(MASKED) === -1 ? 'invalid' : 'masked') : undefined };
}

/** A content block, or the contents of a resource. */
function* partOf(block: JsonNode, role: string | undefined, sizeOf: SizeOf): Steps<ContentPart> {
  const type = short(block.get('type'), 80);
  const body = (type === 'resource' && block.get('resource')) || block;
  const [uri, mimeType] = [short(body.get('uri'), 8000), short(body.get('mimeType'), 200)];
  const about = { role, uri, mimeType, annotations: annotationsOf(block) };
  const [text, data] = [body.get('text'), body.get('data') ?? body.get('blob')];
  if (type === 'resource_link' && uri !== undefined) {
    const size = block.get('size');
    return {
      ...about,
      type: 'link',
      uri,
      name: short(block.get('title') ?? block.get('name'), 200),
      description: short(block.get('description')),
      size: size?.type === 'number' ? Number(size.raw) : undefined,
    };
  }
  if (type === undefined || ['text', 'image', 'audio', 'resource'].includes(type)) {
    if (text?.type === 'string') return yield* textPart(text, about, sizeOf);
    if (data?.type === 'string') {
      const media = MEDIA_TYPE.exec(mimeType ?? '')?.[1]?.toLowerCase() as 'image' | 'audio' | undefined;
      return { ...about, type: media ?? 'binary', at: [body.start], ...(yield* measureBase64(data)) };
    }
  }
  return { role, ...jsonPart(type?.replace('_', ' ') ?? 'untyped content', block) };
}

function blocksOf(content: JsonNode | undefined): JsonNode[] {
  return content?.type === 'array' ? content.items : content ? [content] : [];
}

export function* readContent(
  holder: JsonNode,
  sizeOf: SizeOf = (text) => new TextEncoder().encode(text).length,
): Steps<Content> {
  const blocks = [
    ...blocksOf(holder.get('content') ?? holder.get('contents')).map((block) => ({ block, role: undefined })),
    ...blocksOf(holder.get('messages')).flatMap((message) =>
      blocksOf(message.get('content') ?? message).map((block) => ({ block, role: short(message.get('role'), 40) })),
    ),
  ];
  const parts: ContentPart[] = [];
  for (const { block, role } of blocks.slice(0, MOST_PARTS)) parts.push(yield* partOf(block, role, sizeOf));
  if (blocks.length > MOST_PARTS) parts.push(jsonPart(`The first ${MOST_PARTS} parts are above. All of them`, holder));
  const structured = holder.get('structuredContent');
  if (structured) {
    const firstJson = blocks[parts.findIndex((part) => part.type === 'text' && part.json)];
    parts.push(jsonPart('Structured content', structured, isTextOf(structured, firstJson?.block)));
  }
  const known = ['content', 'contents', 'messages', 'isError', '_meta', 'resultType'];
  // A result of some other shape is not an empty one.
  if (parts.length === 0 && [...holder.members.keys()].some((key) => !known.includes(key)))
    parts.push(jsonPart('No content. The result holds', holder));
  return { parts, whole: outlineOf(holder, []) };
}

export function* base64In(block: JsonNode): Steps<string> {
  const data = block.get('data') ?? block.get('blob');
  return data?.type === 'string' ? yield* contentOf(data) : '';
}
