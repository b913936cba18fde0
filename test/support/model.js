// A stand-in for a model, on loopback. It streams chat completions and Anthropic's messages, and is as strict about
// tool names and unanswered calls as the providers are.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text as readAll } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

const pieces = (text = '') => text.match(/[^]{1,7}/g) ?? [];

function* completionChunks({ text, refusal, calls = [], hangs, breaks, finish }, model, idOf) {
  const head = { id: 'chatcmpl-1', object: 'chat.completion.chunk', created: 1, model };
  const chunk = (delta, finish_reason = null) => ({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  yield chunk({ role: 'assistant', content: null, refusal });
  for (const content of pieces(text)) yield chunk({ content });
  if (hangs || breaks) return;
  for (const [index, [name, json]] of calls.entries()) {
    yield chunk({ tool_calls: [{ index, id: idOf(index), type: 'function', function: { name, arguments: '' } }] });
    for (const piece of pieces(json)) yield chunk({ tool_calls: [{ index, function: { arguments: piece } }] });
  }
  yield chunk({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop'));
  yield { ...head, choices: [], usage: { prompt_tokens: 100, completion_tokens: 10, total_tokens: 110 } };
  yield '[DONE]';
}

function* messageEvents({ text, refusal, calls = [], hangs, breaks }, model, idOf) {
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model, content: [], stop_reason: null };
  yield { type: 'message_start', message: { ...message, usage: { input_tokens: 100, output_tokens: 1 } } };
  yield { type: 'ping' };
  const blocks = calls.map(([name, json], index) => [
    { type: 'tool_use', id: idOf(index), name, input: {} },
    pieces(json).map((partial_json) => ({ type: 'input_json_delta', partial_json })),
  ]);
  if (text)
    blocks.unshift([{ type: 'text', text: '' }, pieces(text).map((one) => ({ type: 'text_delta', text: one }))]);
  for (const [index, [content_block, deltas]] of blocks.entries()) {
    yield { type: 'content_block_start', index, content_block };
    for (const delta of deltas) yield { type: 'content_block_delta', index, delta };
    if (hangs || breaks) return;
    yield { type: 'content_block_stop', index };
  }
  const stop_reason = refusal ? 'refusal' : calls.length > 0 ? 'tool_use' : 'end_turn';
  yield { type: 'message_delta', delta: { stop_reason, stop_sequence: null }, usage: { output_tokens: 10 } };
  yield { type: 'message_stop' };
}

function faultIn({ tools = [], messages }) {
  const names = tools.map((tool) => tool.name ?? tool.function.name);
  if (names.some((name) => !/^[\w-]{1,64}$/.test(name)) || new Set(names).size < names.length) return 'bad tool names';
  const parts = messages.flatMap((one) => [one, ...(one.tool_calls ?? []), ...[one.content].flat()]).filter(Boolean);
  const answered = parts.map((part) => part.tool_call_id ?? part.tool_use_id);
  return parts.some(({ id }) => id && !answered.includes(id)) && 'a call has no result';
}

/** Gives `replies` in turn: `{ text, calls: [[name, json]], refusal, hangs, breaks, finish }` or `{ status, error, headers }`. */
export async function startModel(replies) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await readAll(request);
    const body = JSON.parse(raw);
    const count = requests.push({ raw, body, headers: request.headers });
    const anthropic = request.url === '/v1/messages';
    const fault = !anthropic && request.url !== '/v1/chat/completions' ? 'no such path' : faultIn(body);
    const reply = fault ? { status: 400, error: fault } : (replies[count - 1] ?? replies.at(-1));
    if (reply.status) {
      response.writeHead(reply.status, { 'content-type': 'application/json', ...reply.headers });
      return response.end(JSON.stringify({ error: { type: 'invalid_request_error', message: reply.error } }));
    }
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const event of (anthropic ? messageEvents : completionChunks)(reply, body.model, (n) => `call_${count}_${n}`))
      response.write(
        `${anthropic ? `event: ${event.type}\n` : ''}data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`,
      );
    if (!reply.hangs) response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => void server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, stop };
}
