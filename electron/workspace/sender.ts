// Sends what the user has typed into Traffic: once or many times, as a proper request or exactly as it stands.
import { setMaxListeners } from 'node:events';
import { MALFORMED, MASKED } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure, type Problem, toProblem } from '../../shared/failure.ts';
import { isRecord, JsonNode, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import { percentile } from '../../shared/percentile.ts';
import type { Sending } from '../../shared/traffic.ts';
import { standardHeaders } from '../protocol/mirrored-headers.ts';
import type { Session } from '../protocol/session.ts';
import { isId } from '../transports/transport.ts';
import { unlessAborted } from '../base/waiting.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { SavedServer } from './saved-server.ts';

const PLOT_COLUMNS = 250;

export interface Order {
  text: string;
  exact: boolean;
  times: number;
  concurrency: number;
}

/** Resolves with whether the server's answer, if there is one, reports a failure. */
type Send = (signal: AbortSignal) => Promise<boolean>;

/** A placeholder can come from a server too, so it stands only for a secret that this server has been sent before. */
function restoreSecrets(text: string, server: SavedServer): string {
  const { sentSecrets } = server.connected().capture.writer;
  return text.replace(MASKED, (placeholder, name: string) => {
    const secret = server.masker.reveal(name);
    if (secret === undefined) return placeholder;
    if (sentSecrets.has(name)) return JSON.stringify(secret).slice(1, -1);
    throw new Failure(
      'input',
      `${placeholder} stands for a secret that no earlier message took to this server as it is.`,
      {
        hint: 'Type the value in its place if the server should have it.',
      },
    );
  });
}

function asTyped({ peer, modern }: Session, typed: string): Send {
  const parsed = tryParseJson(typed);
  // On stdio a line break ends the message, and in JSON it is only white space.
  const text = parsed !== undefined && peer.transport.kind === 'stdio' ? typed.replace(/\s*[\r\n]\s*/g, '') : typed;
  const fields = isRecord(parsed) ? parsed : {};
  const id = isId(fields.id) ? fields.id : undefined;
  const method = typeof fields.method === 'string' ? fields.method : undefined;
  const value = (method ?? id) === undefined ? MALFORMED : { id, method };
  const headers = modern && method ? standardHeaders(method, JsonNode.of(text).get('params')?.raw) : undefined;
  return async (signal) => {
    peer.sentRaw.add(value.id).add(null);
    await unlessAborted(peer.transport.send({ text, value, modern, headers, abandoned: signal }), signal);
    return false;
  };
}

function asRequest(server: SavedServer, text: string): Send {
  const refuse = (fault: string): Failure =>
    new Failure('input', `The message ${fault}.`, { hint: 'To send it all the same, choose "Exactly as typed".' });
  const fault = jsonObjectProblem(text);
  if (fault) throw refuse(fault);
  const message = JsonNode.of(text);
  const [method, params] = [message.get('method')?.string, message.get('params')];
  if (method === undefined) throw refuse('has no method');
  if (params && params.type !== 'object') throw refuse('has params that are not an object');
  const { session } = server.connected();
  if (!message.get('id')) return () => session.peer.notify(method, params?.raw).then(() => false);
  const tool = method === 'tools/call' ? server.toolbox.listed(params?.get('name')?.string ?? '') : undefined;
  const headers = session.headersFor(tool, params?.get('arguments'));
  const onProgress = method === 'tools/call' ? (): void => {} : undefined;
  return async (signal) =>
    (await session.request(method, params?.raw, { signal, headers, onProgress })).result.isError === true;
}

export class Sender {
  readonly finished: Promise<void>;
  private readonly calls: { took: number; failed: boolean }[] = [];
  private readonly cancellation = new AbortController();
  private readonly startedAt = performance.now();
  private endedAt = this.startedAt;
  private problem: Problem | undefined;
  private begun = 0;

  /** Throws if the message cannot be sent that way. */
  constructor(
    private readonly server: SavedServer,
    { text, exact, times, concurrency }: Order,
  ) {
    const { session } = server.connected();
    const restored = restoreSecrets(text, server);
    server.masker.learn(secretsInArguments(restored));
    const send = exact ? asTyped(session, restored) : asRequest(server, restored);
    setMaxListeners(0, this.cancellation.signal);
    const lanes = Array.from({ length: Math.min(concurrency, times) }, () => this.keepSending(send, times));
    this.finished = Promise.all(lanes).then(() => {});
  }

  stop(): void {
    this.cancellation.abort(cancelled());
  }

  get state(): Sending {
    const { calls } = this;
    const sorted = Float64Array.from(calls, ({ took }) => took).toSorted();
    const share = Math.ceil(calls.length / PLOT_COLUMNS) || 1;
    const plot = Array.from({ length: Math.ceil(calls.length / share) }, (_, column) => {
      const group = calls.slice(column * share, (column + 1) * share);
      const times = group.map(({ took }) => took);
      return { low: Math.min(...times), high: Math.max(...times), failed: group.some(({ failed }) => failed) };
    });
    return {
      done: calls.length,
      errors: calls.filter(({ failed }) => failed).length,
      elapsed: this.endedAt - this.startedAt,
      p50: percentile(sorted, 50),
      p95: percentile(sorted, 95),
      slowest: sorted.at(-1),
      plot,
      problem: this.problem,
    };
  }

  private async keepSending(send: Send, times: number): Promise<void> {
    const { signal } = this.cancellation;
    while (this.begun++ < times && !signal.aborted) {
      const sentAt = performance.now();
      let failed = true;
      try {
        failed = await send(signal);
      } catch (error) {
        if (signal.aborted) return;
        this.problem ??= toProblem(error, this.server.masker.mask);
        if (['closed', 'exited', 'expired', 'limit'].includes(asFailure(error).code)) this.begun = times;
      }
      this.endedAt = performance.now();
      this.calls.push({ took: this.endedAt - sentAt, failed });
    }
  }
}
