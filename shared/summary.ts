// The one line that stands for a message in Traffic.
import { clip, oneLine, plural } from './format.ts';
import type { JsonNode } from './json.ts';

const SUMMARY_LENGTH = 240;
export const SERVER_INFO_KEY = 'io.modelcontextprotocol/serverInfo';

/** Takes the result of a handshake of either era. */
export function serverInfoIn(handshake: JsonNode | undefined): JsonNode | undefined {
  return handshake?.get('serverInfo') ?? handshake?.get('_meta', SERVER_INFO_KEY);
}

const LISTED_NOUNS = { tools: 'tool', resources: 'resource', resourceTemplates: 'template', prompts: 'prompt' };

function words(...nodes: (JsonNode | string | undefined)[]): string {
  return nodes
    .map((node) => (typeof node === 'object' ? node.preview(SUMMARY_LENGTH) : node))
    .filter(Boolean)
    .join(' ');
}

function pairs(node: JsonNode | undefined): string {
  if (node?.type !== 'object') return words(node);
  let text = '';
  for (const child of node.children()) {
    if (text.length > SUMMARY_LENGTH) break;
    if (child.key !== '_meta') text += ` ${child.key}=${words(child)}`;
  }
  return text.trimStart();
}

function summarizeParams(method: string | undefined, params: JsonNode | undefined): string {
  switch (method) {
    case 'tools/call':
    case 'prompts/get':
      return words(params?.get('name'), pairs(params?.get('arguments')));
    case 'notifications/progress':
      return words(params?.get('progress'), params?.get('total') && 'of', params?.get('total'), params?.get('message'));
    case 'notifications/message':
      return words(`${words(params?.get('level'))}:`, params?.get('data'));
    case 'completion/complete':
      return `${words(params?.get('argument', 'name'))}=${words(params?.get('argument', 'value'))}`;
    case 'initialize':
      return '';
    default:
      return pairs(params);
  }
}

function summarizeResult(result: JsonNode | undefined): string {
  const server =
    result?.get('serverInfo') ?? (result?.get('supportedVersions') && result.get('_meta', SERVER_INFO_KEY));
  if (server) return words(server.get('name'), server.get('version'));
  for (const [key, noun] of Object.entries(LISTED_NOUNS)) {
    const list = result?.get(key);
    if (list) return plural(list.count, noun) + (result?.get('nextCursor')?.string ? ', more to come' : '');
  }
  const completions = result?.get('completion', 'values');
  if (completions) return plural(completions.count, 'value');
  const task = result?.get('task') ?? result;
  if (task?.get('taskId') && task.get('status')) return words('task', task.get('status'), task.get('statusMessage'));
  const messages = result?.get('messages');
  if (messages) return plural(messages.count, 'message');
  const content = result?.get('content') ?? result?.get('contents');
  const [first] = content?.type === 'array' ? content.children() : [content];
  return first
    ? words(first.get('text') ?? first.get('mimeType') ?? first.get('type') ?? first.get('uri'))
    : pairs(result);
}

export function summarizeMessage(message: JsonNode): string {
  const [method, error] = [message.get('method'), message.get('error')];
  if (method) return toSummary(summarizeParams(method.string, message.get('params')));
  if (error && error.type !== 'null')
    return toSummary(words(error.get('message') ?? error, error.get('code') && `(${words(error.get('code'))})`));
  return toSummary(summarizeResult(message.get('result')));
}

export function toSummary(text: string): string {
  return oneLine(clip(text, SUMMARY_LENGTH));
}
