// A conversation in the library's terms. Every text passes the masker here, each time that it is sent.
import { randomUUID } from 'node:crypto';
import type { JSONSchema7, LanguageModelV3FunctionTool, LanguageModelV3Message } from '@ai-sdk/provider';
import { jsonObjectProblem, mapTokens } from '../../shared/json.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import { maskProse, type OfferedTool } from './tools.ts';

export interface ModelCall {
  id: string;
  alias: string;
  /** As the model wrote them, which may not be JSON. */
  toolArguments: string;
}

export type Message =
  | { role: 'system' | 'user'; text: string }
  | { role: 'assistant'; text: string; calls: ModelCall[] }
  | { role: 'tool'; id: string; text: string; isError: boolean };

/** The library takes parsed JSON. A number that parsing would change passes through it as a string with this mark. */
const NUMBER_MARK = randomUUID();
const MARKED_NUMBER = new RegExp(String.raw`\\?"${NUMBER_MARK}([-+.\deE]+)\\?"`, 'g');

function parseExactly(json: string): unknown {
  const changes = (token: string): boolean => /^-?\d/.test(token) && String(Number(token)) !== token;
  return JSON.parse(mapTokens(json, (token) => (changes(token) ? `"${NUMBER_MARK}${token}"` : token)));
}

export function withExactNumbers(body: string): string {
  return body.replace(MARKED_NUMBER, '$1');
}

export function wireTool({ alias, definition }: OfferedTool, masker: OutboundMasker): LanguageModelV3FunctionTool {
  const description = definition.get('description')?.string;
  const schema = definition.get('inputSchema')?.raw ?? '{"type":"object"}';
  return {
    type: 'function',
    name: alias,
    description: description && maskProse(description, masker),
    inputSchema: parseExactly(masker.maskJson(schema)) as JSONSchema7,
  };
}

export function wireMessage(message: Message, masker: OutboundMasker): LanguageModelV3Message {
  const text = maskProse(message.text, masker);
  if (message.role === 'tool') {
    const output = { type: message.isError ? 'error-text' : 'text', value: text } as const;
    return { role: 'tool', content: [{ type: 'tool-result', toolCallId: message.id, toolName: '', output }] };
  }
  if (message.role !== 'assistant')
    return message.role === 'system'
      ? { role: 'system', content: text }
      : { role: 'user', content: [{ type: 'text', text }] };
  const calls = message.calls.map(({ id, alias, toolArguments }) => ({
    type: 'tool-call' as const,
    toolCallId: id,
    toolName: masker.mask(alias),
    input: jsonObjectProblem(toolArguments) ? {} : parseExactly(masker.maskJson(toolArguments)),
  }));
  return { role: 'assistant', content: [...(text ? [{ type: 'text' as const, text }] : []), ...calls] };
}
