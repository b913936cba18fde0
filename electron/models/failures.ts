// What a provider's refusal means, and what to do about it.
import { Failure } from '../../shared/failure.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import type { Endpoint } from './endpoint.ts';
import type { OfferedTool } from './tools.ts';

interface Refusal {
  status: number;
  body: string;
  retryAfter: string | undefined;
}

/** Providers point at a tool by its place, as `tools.2.input_schema` or `tools[2].function`, or quote its name. */
function blamedTool(words: string, tools: OfferedTool[]): OfferedTool | undefined {
  const place = /\btools[.[](\d+)/.exec(words)?.[1];
  if (place !== undefined) return tools[Number(place)];
  const quoted = new Set(Array.from(words.matchAll(/(?:['"`]|function |tool )([\w-]+)/g), ([, name]) => name));
  return /schema|parameters/i.test(words) ? tools.find(({ alias }) => quoted.has(alias)) : undefined;
}

export function explainStatus(
  { status, body, retryAfter }: Refusal,
  endpoint: Endpoint,
  tools: OfferedTool[],
): Failure {
  const error = tryParseJson(body) === undefined ? undefined : JsonNode.of(body).get('error');
  const evidence = error?.get('message')?.string ?? error?.string ?? body;
  const failure = (message: string, hint: string): Failure =>
    new Failure('http', `${message} (HTTP ${status}).`, { hint, evidence, status });
  const tool = status >= 400 && blamedTool(`${evidence} ${error?.get('param')?.string ?? ''}`, tools);
  if (status === 429)
    return failure(
      'The provider is limiting your requests',
      `${/^\d+$/.test(retryAfter ?? '') ? `It asks you to wait ${retryAfter} s.` : 'Wait a little.'} If it lasts, check your quota.`,
    );
  if (status === 401 || status === 403)
    return endpoint.key
      ? failure('The provider refused the key', 'Check the key, and that it may use this model.')
      : failure('The provider wants a key', "Add one to the model's settings.");
  if (tool)
    return failure(
      `The provider rejects the definition of the tool ${tool.name}, of ${tool.server.name}`,
      'Change its input schema, or leave its server out. The checks list what some clients reject.',
    );
  if (status === 404)
    return failure(
      `There is no model named ${endpoint.name} at ${endpoint.url}`,
      'Check the name, and the address, which usually ends in /v1.',
    );
  if (status >= 500) return failure('The provider failed or is overloaded', 'Try again later.');
  if (status === 413 || (status >= 400 && /context (length|window|size)|too long/i.test(evidence)))
    return failure('The request is too long for the model', 'Send less: a shorter conversation, or fewer tools.');
  if (status >= 400) return failure('The provider rejected the request', 'Its own words may say why.');
  return failure(
    status >= 300 ? 'The address redirects, and Porthole does not follow' : 'The address did not answer with a stream',
    'Give the base of the API itself, which usually ends in /v1.',
  );
}
