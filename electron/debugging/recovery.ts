// Gives a failed call the stack that its SDK swallowed. The hooks tell of every exception that passes the user's
// code, most of which are caught and harmless, so only one whose message is in the reply is kept.
import { setTimeout as sleep } from 'node:timers/promises';
import type { RpcId, RpcMessage, Timeline, WireMessage } from '../../shared/entries.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import { pipesRead } from '../base/waiting.ts';
import { isId } from '../transports/transport.ts';

const MOST_KEPT = 200;
/** stderr is another pipe than the reply's, and may be read later. */
const LATE_RECORD = 100;

/** What a reply says went wrong, if it does. */
function complaintIn({ error, result }: RpcMessage): string | undefined {
  if (isRecord(error)) return [error.message, error.data].filter((text) => typeof text === 'string').join('\n');
  if (!isRecord(result) || result.isError !== true || !Array.isArray(result.content)) return undefined;
  const texts = result.content.flatMap((part) => (isRecord(part) && typeof part.text === 'string' ? part.text : []));
  return texts.length > 0 ? texts.join('\n') : undefined;
}

const WORD = /\w\w/;

/** Whether the reply ends where an empty message would stand, or holds the message, and not as part of a word. */
function quotes(complaint: string, message: string): boolean {
  if (message === '') return /(^|:)$/.test(complaint.trim());
  const [first, last] = [message.charAt(0), message.slice(-1)];
  for (let at = complaint.indexOf(message); at !== -1; at = complaint.indexOf(message, at + message.length))
    if (!WORD.test(complaint.charAt(at - 1) + first) && !WORD.test(last + complaint.charAt(at + message.length)))
      return true;
  return false;
}

export class Recovery {
  private readonly sentAt = new Map<RpcId, number>();
  private thrown: { stack: string; message: string; at: number }[] = [];

  constructor(private readonly timeline: Timeline) {}

  readonly readRecord = (json: string): void => {
    const record = tryParseJson(json);
    const { stack, message, method, host, path, outcome } = isRecord(record) ? record : ({} as Record<string, unknown>);
    const at = performance.now();
    if (typeof stack === 'string' && typeof message === 'string') {
      if (this.thrown.push({ stack, message: message.trim(), at }) > MOST_KEPT) this.thrown.shift();
    } else if (typeof method === 'string' && typeof host === 'string' && typeof path === 'string' && isId(outcome))
      this.timeline.report({ kind: 'event', title: `${method} ${host}`, text: `${path} ⇒ ${outcome}`, hookedAt: at });
    else this.timeline.report({ kind: 'stderr', text: json });
  };

  noteMessage({ dir, value }: WireMessage): void {
    const { id, method } = value;
    if (!isId(id)) return;
    if (dir === 'out' && method !== undefined) this.sentAt.set(id, performance.now());
    if (dir === 'out' || method !== undefined) return;
    const [since, complaint] = [this.sentAt.get(id), complaintIn(value)];
    this.sentAt.delete(id);
    if (since !== undefined && complaint !== undefined) void this.recover(id, since, complaint);
  }

  private async recover(id: RpcId, since: number, complaint: string): Promise<void> {
    await pipesRead();
    if (this.report(id, since, complaint)) return;
    await sleep(LATE_RECORD, undefined, { ref: false });
    this.report(id, since, complaint);
  }

  private report(id: RpcId, since: number, complaint: string): boolean {
    // Of equal messages, the first is where it was thrown, and the others are where it was thrown again.
    const [match] = this.thrown
      .filter(({ at, message }) => at >= since && quotes(complaint, message))
      .toSorted((a, b) => b.message.length - a.message.length);
    if (!match) return false;
    this.thrown = this.thrown.filter((other) => other !== match);
    this.timeline.report({ kind: 'stderr', text: match.stack, trace: { began: match.at, during: id } });
    return true;
  }
}
