// Sends what the user has typed into Traffic: once or many times, as a proper request or exactly as it stands.
import { setMaxListeners } from 'node:events';
import { MALFORMED } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure, type Problem, toProblem } from '../../shared/failure.ts';
import { replaceValues } from '../../shared/json-values.ts';
import { isRecord, JsonNode, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import { percentile } from '../../shared/percentile.ts';
import type { Copied } from '../../shared/requests/fields.ts';
import type { Sending } from '../../shared/traffic.ts';
import { unlessAborted } from '../base/waiting.ts';
import { prepareCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import { standardHeaders } from '../protocol/mirrored-headers.ts';
import type { Provenance } from '../secrets/placeholders.ts';
import { isId } from '../transports/transport.ts';
import type { SavedServer } from './saved-server.ts';

const PLOT_COLUMNS = 250;

export interface Order extends Copied {
  text: string;
  exact: boolean;
  times: number;
  concurrency: number;
}

/** Resolves with whether the server's answer, if there is one, reports a failure. */
type Send = (signal: AbortSignal) => Promise<boolean>;

function messagesIn(json: string): JsonNode[] {
  const whole = JsonNode.of(json);
  return [whole, ...whole.items];
}

/** Learns its secrets and gives it real values. It may be a batch, or broken on purpose, so it is read as far as it makes sense. */
async function prepareText(run: ServerRun, text: string, provenance: Provenance): Promise<string> {
  const resolved = run.placeholders.resolve(text, provenance);
  const isJson = tryParseJson(text) !== undefined;
  const readable = isJson ? text : JSON.stringify((await import('jsonc-parser')).parse(text) ?? text);
  run.admit(readable, provenance);
  const prepared: (string | undefined)[] = [];
  for (const message of messagesIn(readable)) {
    const call = { method: message.get('method')?.string ?? '', params: message.get('params')?.raw, ...provenance };
    prepared.push((await prepareCall(run, call)).params);
  }
  if (!isJson) return resolved;
  const places = messagesIn(resolved).flatMap((message, index) => {
    const node = message.get('params');
    return node ? { node, params: prepared[index] } : [];
  });
  return replaceValues(resolved, places, ({ params }) => params);
}

async function asTyped(run: ServerRun, given: string, provenance: Provenance): Promise<Send> {
  const { peer, modern } = run.session;
  const typed = await prepareText(run, given, provenance);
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

async function asRequest(run: ServerRun, text: string, provenance: Provenance): Promise<Send> {
  const refuse = (fault: string): Failure =>
    new Failure('input', `The message ${fault}.`, { hint: 'To send it all the same, choose "Exactly as typed".' });
  const fault = jsonObjectProblem(text);
  if (fault) throw refuse(fault);
  const message = JsonNode.of(text);
  const [method, params] = [message.get('method')?.string, message.get('params')];
  if (method === undefined) throw refuse('has no method');
  if (params && params.type !== 'object') throw refuse('has params that are not an object');
  const prepared = await prepareCall(run, { method, params: params?.raw, asWritten: true, ...provenance });
  if (!message.get('id')) return () => run.session.peer.notify(method, prepared.params).then(() => false);
  const onProgress = method === 'tools/call' ? (): void => {} : undefined;
  return async (signal) => (await prepared.send({ signal, onProgress })).result.isError === true;
}

export class Sender {
  /** Rejects if the message cannot be sent that way. */
  readonly finished: Promise<void>;
  private readonly calls: { took: number; failed: boolean }[] = [];
  private readonly cancellation = new AbortController();
  private readonly startedAt = performance.now();
  private endedAt = this.startedAt;
  private problem: Problem | undefined;
  private begun = 0;

  constructor(
    private readonly server: SavedServer,
    order: Order,
  ) {
    setMaxListeners(0, this.cancellation.signal);
    this.finished = this.sendAll(order);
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

  private async sendAll({ text, exact, times, concurrency, ...copied }: Order): Promise<void> {
    const { server } = this;
    const send = await (exact ? asTyped : asRequest)(server.connected().run, text, server.provenanceOf(copied));
    await Promise.all(Array.from({ length: Math.min(concurrency, times) }, () => this.keepSending(send, times)));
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
