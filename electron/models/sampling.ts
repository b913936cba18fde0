// A model's draft of the answer to a server's sampling request.
import { Failure } from '../../shared/failure.ts';
import { type JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { Endpoint } from './endpoint.ts';
import { askModel, type ModelRequest } from './model.ts';
import { type OfferedTool, offerTools, textOfPart, textOfResult } from './tools.ts';
import type { Message } from './wire.ts';

function messagesOf(message: JsonNode, tools: OfferedTool[], masker: OutboundMasker): Message[] {
  const content = message.get('content');
  const parts = content?.type === 'array' ? content.items : content ? [content] : [];
  const ofType = (type: string): JsonNode[] => parts.filter((part) => part.get('type')?.string === type);
  const idOf = (part: JsonNode, name: string): string => masker.mask(part.get(name)?.string ?? '');
  const text = parts
    .filter((part) => !part.get('type')?.string?.startsWith('tool_'))
    .map(textOfPart)
    .join('\n');
  if (message.get('role')?.string === 'assistant') {
    const calls = ofType('tool_use').map((part) => ({
      id: idOf(part, 'id'),
      alias: tools.find(({ name }) => name === part.get('name')?.string)?.alias ?? idOf(part, 'name'),
      toolArguments: part.get('input')?.raw ?? '{}',
    }));
    return [{ role: 'assistant', text, calls }];
  }
  const results = ofType('tool_result').map((part): Message => ({
    role: 'tool',
    id: idOf(part, 'toolUseId'),
    text: textOfResult(part, masker),
    isError: part.get('isError')?.raw === 'true',
  }));
  return text ? [...results, { role: 'user', text }] : results;
}

function optionsOf(params: JsonNode, { mask }: OutboundMasker): ModelRequest['options'] {
  const number = (name: string): number | undefined =>
    params.get(name)?.type === 'number' ? Number(params.get(name)?.raw) : undefined;
  const mode = params.get('toolChoice', 'mode')?.string;
  return {
    maxOutputTokens: number('maxTokens'),
    temperature: number('temperature'),
    stopSequences: params.get('stopSequences')?.items.map(({ string }) => mask(string ?? '')),
    toolChoice: mode === 'required' || mode === 'none' ? { type: mode } : undefined,
  };
}

/** Gives a sampling result as JSON. Nothing is sent to the server. */
export async function draftSample(
  endpoint: Endpoint,
  params: JsonNode,
  masker: OutboundMasker,
  signal: AbortSignal,
): Promise<string> {
  const tools = offerTools([{ id: '', name: 'the request', tools: params.get('tools')?.items ?? [] }], masker);
  const system = params.get('systemPrompt')?.string;
  const messages: Message[] = [
    ...(system ? [{ role: 'system' as const, text: system }] : []),
    ...(params.get('messages')?.items ?? []).flatMap((message) => messagesOf(message, tools, masker)),
  ];
  const options = optionsOf(params, masker);
  const { text, calls, unfinished } = await askModel(endpoint, { messages, tools, masker, signal, options });
  if (unfinished && unfinished.code !== 'limit') throw unfinished;
  const uses = calls.map(({ id, alias, toolArguments }) => {
    const name = tools.find((tool) => tool.alias === alias)?.name ?? alias;
    const fault = jsonObjectProblem(toolArguments);
    if (fault) throw new Failure('protocol', `The model's input for ${name} ${fault}.`);
    return `{"type":"tool_use","id":${JSON.stringify(id)},"name":${JSON.stringify(name)},"input":${toolArguments}}`;
  });
  const words = JSON.stringify({ type: 'text', text });
  return masker.maskJson(
    jsonObject([
      ['role', '"assistant"'],
      ['content', uses.length > 0 ? `[${[...(text ? [words] : []), ...uses].join(',')}]` : words],
      ['model', JSON.stringify(endpoint.name)],
      ['stopReason', uses.length > 0 ? '"toolUse"' : unfinished ? '"maxTokens"' : '"endTurn"'],
    ]),
  );
}
