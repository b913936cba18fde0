// A recording as a server, on stdio or on loopback HTTP.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Readable, Writable } from 'node:stream';
import { DEFAULTS } from '../../shared/defaults.ts';
import { formatSize } from '../../shared/format.ts';
import { LineSplitter } from '../base/line-splitter.ts';
import { parseMessages } from '../transports/transport.ts';
import { listenOnLoopback, type LoopbackListener } from '../transports/http/loopback-listener.ts';
import type { Recording } from '../capture/recording.ts';
import { errorReply, Player, type ReplayOptions, type Send } from './player.ts';

const MOST_SESSIONS = 1000;
const LARGEST_BATCH = 2 ** 16;
const NOT_A_MESSAGE = errorReply(-32700, 'This is not a JSON-RPC message.');
const TOO_LARGE = errorReply(-32600, `A request may be ${formatSize(DEFAULTS.maxMessageSize)} at most.`);

/** Messages of one turn go out in one write, or a flood would spend its time in system calls. */
function writerTo(stream: Writable, frame: (message: string) => string): Send {
  let batch = '';
  const flush = (): Promise<void> =>
    new Promise((resolve) => {
      const text = batch;
      batch = '';
      if (text === '' || stream.writableEnded || stream.write(text, () => resolve())) resolve();
    });
  return (message, isLast) => {
    if (batch === '') setImmediate(() => void flush());
    batch += frame(message);
    return isLast || batch.length > LARGEST_BATCH ? flush() : undefined;
  };
}

/** Resolves once the input has ended and what it asked has been answered. */
export async function replayOnStreams(
  recording: Recording,
  options: ReplayOptions,
  input: Readable,
  output: Writable,
): Promise<void> {
  const player = new Player(recording, options);
  const send = (player.sendUnasked = writerTo(output, (message) => `${message}\n`));
  const answering = new Set<Promise<void>>();
  const onLine = (line: string): void => {
    const messages = parseMessages(line);
    if (messages.length === 0 && line.trim() !== '') void send(NOT_A_MESSAGE);
    for (const { text } of messages) {
      const answer = player.receive(text, send).finally(() => answering.delete(answer));
      answering.add(answer);
    }
  };
  const lines = new LineSplitter(onLine, DEFAULTS.maxMessageSize, () => void send(TOO_LARGE));
  const decoder = new TextDecoder();
  input.on('data', (bytes: Buffer) => lines.push(decoder.decode(bytes, { stream: true })));
  await once(input, 'end');
  onLine(lines.take());
  await Promise.all(answering);
  player.close();
  await new Promise((resolve) => setImmediate(() => output.write('', resolve)));
}

async function readBody(request: IncomingMessage): Promise<string | undefined> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    if ((size += chunk.length) <= DEFAULTS.maxMessageSize) chunks.push(chunk);
  }
  return size > DEFAULTS.maxMessageSize ? undefined : new TextDecoder().decode(Buffer.concat(chunks));
}

function refuse(response: ServerResponse, status: number, body: string): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(body);
}

function openStream(response: ServerResponse): Send {
  response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-cache' }).flushHeaders();
  return writerTo(response, (message) => `data: ${message.replace(/[\r\n]/g, ' ')}\n\n`);
}

/** Each legacy session goes through the recording by itself. Modern clients have none, and share one way through. */
export function replayOnLoopback(
  recording: Recording,
  options: ReplayOptions,
  port: number,
): Promise<LoopbackListener> {
  const sessions = new Map<string, Player>();
  const shared = new Player(recording, options);

  function endSession(id: string): void {
    sessions.get(id)?.close();
    sessions.delete(id);
  }

  function startSession(response: ServerResponse): Player {
    const [id, player] = [randomUUID(), new Player(recording, options)];
    if (sessions.set(id, player).size > MOST_SESSIONS) endSession(sessions.keys().next().value ?? '');
    response.setHeader('mcp-session-id', id);
    return player;
  }

  async function post(request: IncomingMessage, response: ServerResponse, known: Player): Promise<void> {
    const body = await readBody(request);
    if (body === undefined) return refuse(response, 413, TOO_LARGE);
    const messages = parseMessages(body);
    if (messages.length === 0) return refuse(response, 400, NOT_A_MESSAGE);
    const methods = messages.flatMap(({ value }) => (value.id === undefined ? [] : (value.method ?? [])));
    const player = methods.includes('initialize') ? startSession(response) : known;
    const send = methods.length > 0 ? openStream(response) : () => {};
    await Promise.all(
      messages.map(({ text }) => {
        const cancellation = new AbortController();
        response.on('close', () => cancellation.abort());
        return player.receive(text, send, cancellation);
      }),
    );
    if (methods.length === 0) response.writeHead(202).end();
    else if (!methods.includes('subscriptions/listen')) response.end();
  }

  return listenOnLoopback(port, (request, response) => {
    const id = request.headers['mcp-session-id']?.toString();
    const player = id === undefined ? shared : sessions.get(id);
    if (!player) refuse(response, 404, errorReply(-32001, 'There is no such session.'));
    else if (request.method === 'POST') post(request, response, player).catch(() => response.destroy());
    else if (request.method === 'GET' && id !== undefined) player.sendUnasked = openStream(response);
    else if (request.method === 'DELETE' && id !== undefined) {
      endSession(id);
      response.end();
    } else response.writeHead(405, { allow: 'POST' }).end();
  });
}
