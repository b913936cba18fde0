// Faults below JSON-RPC: what is on stdout, and HTTP's statuses and headers.
import type { CheckRule } from '../../shared/check-rules.ts';
import { headerIn, type HttpHalf } from '../../shared/entries.ts';
import { sessionIdIn } from '../tap/tap-session-names.ts';
import type { Fault } from './findings.ts';
import type { StoredEntry } from './stored-entry.ts';

/** What a transport or the peer has already told of, by the title of its event. */
const REPORTED = new Map<string | undefined, [CheckRule, Fault['level'], where: string]>([
  ['framing fault', ['framing', 'error', 'stdout']],
  ['byte order mark', ['framing', 'error', 'stdout']],
  ['unexpected status', ['http-status', 'error', 'POST']],
  ['unexpected content type', ['http-header', 'error', 'POST']],
  ['unexpected batch', ['invalid-message', 'error', 'a batch']],
  ['not UTF-8', ['encoding', 'error', 'a message']],
  ['endless list changes', ['list-changed', 'warning', 'a list']],
  ['paging stopped', ['paging', 'error', 'a list']],
]);
/** Answers to a GET that say something about this client or stream, not about the server's conduct. */
const FAIR_REFUSALS = new Set([401, 403, 405, 409, 429]);

export function reportedFault({ kind, title, text = '' }: StoredEntry): Fault | undefined {
  if (kind === 'stdout')
    return {
      rule: 'stray-stdout',
      level: 'error',
      where: 'stdout',
      kind: '',
      message: `A line is not a message: ${text.slice(0, 200)}`,
    };
  if (title === 'not a message')
    return {
      rule: 'invalid-message',
      level: 'error',
      where: 'an HTTP body',
      kind: '',
      message: `It is not JSON-RPC: ${text.slice(0, 200)}`,
    };
  const [rule, level, where] = REPORTED.get(title) ?? [];
  return rule && level && where ? { rule, level, where, message: text } : undefined;
}

/** `established` is false while the transport and the revision are still being found out, when refusals are normal. */
export function* exchangeFaults(request: HttpHalf, response: HttpHalf, established: boolean): Generator<Fault> {
  const { method: where = '' } = request;
  const { status = 0 } = response;
  const sessionId = sessionIdIn(response.headers);
  if (sessionId && /[^\x21-\x7e]/.test(sessionId))
    yield {
      rule: 'http-header',
      level: 'error',
      where,
      message: 'The session id has characters other than visible ASCII.',
    };
  if (!established) return;
  if (status >= 500)
    return yield { rule: 'http-status', level: 'warning', where, message: `The server answered ${status}.` };
  if (where !== 'GET' || headerIn(request.headers, 'last-event-id') !== undefined) return;
  const type = headerIn(response.headers, 'content-type')?.split(';')[0]?.trim().toLowerCase();
  if (status === 200 && type !== 'text/event-stream')
    yield {
      rule: 'http-header',
      level: 'error',
      where,
      message: `The stream is labelled ${type ?? 'with no type'}, not text/event-stream.`,
    };
  if (status >= 400 && !FAIR_REFUSALS.has(status))
    yield {
      rule: 'http-status',
      level: 'warning',
      where,
      message: `It was answered ${status}. A server without a stream answers 405.`,
    };
}
