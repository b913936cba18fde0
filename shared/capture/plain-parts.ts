import { type ContentPart, withoutRepeats } from '../content.ts';
import { clip } from '../format.ts';
import { indentJson, type JsonNode } from '../json.ts';
import { type ListedItem, listOf, type PlainPart } from '../plain-result.ts';
import { atOnce } from '../steps.ts';
import { readContent } from './result-content.ts';

const MOST_LISTED = 500;

function itemOf(item: JsonNode): ListedItem {
  const text = (name: string, length: number): string | undefined => {
    const value = item.get(name)?.string;
    return value ? clip(value, length) : undefined;
  };
  const argumentNames = [
    ...(item.get('inputSchema', 'properties')?.members.keys() ?? []),
    ...(item.get('arguments')?.items.flatMap((argument) => argument.get('name')?.string ?? []) ?? []),
  ];
  return {
    name: text('name', 200) ?? clip(item.raw, 200),
    detail: text('uri', 300) ?? text('uriTemplate', 300) ?? (clip(argumentNames.join(', '), 300) || undefined),
    description: text('description', 300) ?? text('title', 300),
  };
}

function plainPartOf(part: ContentPart, result: JsonNode): PlainPart {
  if (part.type === 'link') return part;
  const { role, uri, mimeType } = part;
  const about = { role, uri, mimeType };
  const node = result.at((part.type === 'json' ? part.outline.at : part.at)[0] ?? result.start);
  if (part.type === 'json') return { ...about, type: 'text', label: part.label, text: indentJson(node.raw) };
  const text = node.string ?? '';
  if (part.type === 'text') return { ...about, type: 'text', text: part.json ? indentJson(text) : text };
  const data = (node.get('data') ?? node.get('blob'))?.string;
  const url =
    part.damage || part.type === 'binary' ? undefined : `data:${mimeType?.split(';')[0]?.trim()};base64,${data}`;
  return { ...about, type: part.type, size: part.size, url };
}

/** `method` is that of the request which `result` answers. The result is masked already. */
export function plainResultOf(method: string, result: JsonNode): PlainPart[] {
  const list = listOf(method);
  const listed = list && result.get(list.member);
  if (!list || listed?.type !== 'array')
    return withoutRepeats(atOnce(readContent(result)).parts).map((part) => plainPartOf(part, result));
  const items = listed.items.slice(0, MOST_LISTED).map(itemOf);
  const continues = result.get('nextCursor')?.type === 'string';
  return [{ type: 'list', listing: { noun: list.noun, count: listed.count, items, continues } }];
}
