// Requests that are sent again once the client has supplied what the server asked for.
import { asFailure, Failure } from '../../shared/failure.ts';
import { JsonNode, jsonObject, withMembers } from '../../shared/json.ts';
import { isTask } from '../../shared/tasks.ts';
import type { Peer, Reply, RequestOptions } from './peer.ts';
import { RPC } from './rpc-errors.ts';

const MOST_ROUNDS = 100;

/** Answers a map of input requests. When one fails, the others are withdrawn. */
export async function answerAll(
  peer: Peer,
  requests: [string, JsonNode][],
  entry: number,
  signal?: AbortSignal,
): Promise<string> {
  const answers = await peer.whileOpen(signal, (open) =>
    Promise.all(
      requests.map(async ([key, request]) => {
        const params = request.get('params') ?? JsonNode.of('{}');
        const source = { entry, path: ['result', 'inputRequests', key, 'params'] };
        return [key, await peer.client.serve(request.get('method')?.string ?? '', params, source, open)] as const;
      }),
    ),
  );
  return jsonObject(answers);
}

/** In 2025-11-25, an error may name pages that the user has to visit first. */
async function visitedPages(peer: Peer, { details: { rpc } }: Failure, signal?: AbortSignal): Promise<boolean> {
  if (rpc?.code !== RPC.urlElicitationRequired || !peer.client.offers('url-elicitation')) return false;
  const pages = JsonNode.of(rpc.json).get('data', 'elicitations')?.items ?? [];
  for (const params of pages) {
    const answer = await peer.whileOpen(signal, (open) => peer.client.answerer({ kind: 'url', params }, open));
    if (JsonNode.of(answer).get('action')?.string !== 'accept') return false;
  }
  return pages.length > 0;
}

/** A result of a type that the client does not know must be taken as invalid. One without a type is complete. */
function requireKnownType(method: string, { result, text }: Reply): void {
  const { resultType = 'complete' } = result;
  if (resultType === 'complete' || resultType === 'input_required' || (resultType === 'task' && isTask(result))) return;
  throw new Failure(
    'protocol',
    `The result of ${method} is invalid: its resultType is ${JSON.stringify(resultType)}.`,
    {
      hint: 'Clients know "complete", "input_required", and "task" with a taskId.',
      evidence: text,
    },
  );
}

export async function requestInRounds(
  peer: Peer,
  method: string,
  params: string | undefined,
  options: RequestOptions,
): Promise<Reply> {
  let sent = params;
  for (let round = 0; round < MOST_ROUNDS; round++) {
    let reply: Reply;
    try {
      reply = await peer.request(method, sent, options);
    } catch (error) {
      if (await visitedPages(peer, asFailure(error), options.signal)) continue;
      throw error;
    }
    if (peer.modern) requireKnownType(method, reply);
    if (!peer.modern || reply.result.resultType !== 'input_required') return reply;
    const result = JsonNode.of(reply.text).get('result');
    const [requests, state] = [[...(result?.get('inputRequests')?.members ?? [])], result?.get('requestState')];
    if (requests.length === 0 && !state)
      throw new Failure('protocol', `${method} needs input, but the server says neither what nor for which state.`, {
        evidence: reply.text,
      });
    const added = new Map<string, string>();
    if (requests.length > 0) added.set('inputResponses', await answerAll(peer, requests, reply.entry, options.signal));
    if (state) added.set('requestState', state.raw);
    sent = withMembers(params ?? '{}', added);
  }
  throw new Failure('limit', `${method} still needed input after ${MOST_ROUNDS} rounds.`, {
    hint: 'The server may not be reading the answers, or its own requestState.',
  });
}
