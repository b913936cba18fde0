// One logical event stream, followed across as many HTTP connections as it takes.
import { noteEvent, type RpcId, type Timeline } from '../../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../../shared/failure.ts';
import { formatDuration, plural } from '../../../shared/format.ts';
import type { HttpOptions } from '../../../shared/options.ts';
import type { StreamStatus } from '../../../shared/servers.ts';
import type { Steps } from '../../../shared/steps.ts';
import type { Dropper, Incoming } from '../transport.ts';
import { deferred, waitAtMost } from '../../base/waiting.ts';
import { readEvents, recordMessages } from './event-reader.ts';
import { discardBody, type HttpReply, STREAM_TYPE } from './http-client.ts';
import { ReplayTally } from './replay-tally.ts';
import { retryAfter } from './retry-after.ts';

/** A server that asks for no wait, and ends each stream at once, would be asked in a tight loop. */
const HASTY_RECONNECTIONS = 20;
const SHORTEST_LATER_INTERVAL = 250;
const LONGEST_INTERVAL = 2 ** 31 - 1;
/** Servers on the SDK answer 409 until they notice that the last connection is gone. */
const PASSING_STATUSES = new Set([408, 409, 429]);

export interface StreamOwner {
  timeline: Timeline;
  options: HttpOptions;
  /** `resuming` is false only for the first GET of a fresh session. */
  get(lastEventId: string | undefined, resuming: boolean, signal: AbortSignal): Promise<HttpReply>;
  received(message: Incoming): void;
  changed(): void;
}

/** Where the stream of an unanswered request stands. */
export interface RequestPosition {
  id: RpcId;
  method: string;
  lastEventId: string;
}

interface Ending {
  failure?: Failure;
  /** The stream did its job for a while, so the count of failed attempts starts again. */
  healthy: boolean;
  /** How long the server asked us to stay away. */
  wait?: number;
}

export class ResumableStream {
  lastEventId: string | undefined;
  readonly status: StreamStatus;
  /** Cleared once the reply has come or is no longer awaited. */
  wanted = true;
  private interval: number;
  private connection = new AbortController();
  private droppedBy: Dropper | undefined;
  private readonly stopped = deferred();
  private readonly tally: ReplayTally;

  constructor(
    private readonly owner: StreamOwner,
    /** The request whose reply it carries. The stream for unsolicited messages has none. */
    private readonly request?: { id: RpcId; method: string; resumable: boolean },
  ) {
    this.interval = owner.options.defaultReconnectionInterval;
    this.status = {
      label: request ? `${request.method} stream` : 'notification stream',
      requestId: request?.id,
      state: 'opening',
      attempt: 0,
      drops: 0,
      replayed: 0,
      duplicates: 0,
    };
    this.tally = new ReplayTally(({ replayed, duplicates }) => {
      this.update({ replayed: this.status.replayed + replayed, duplicates: this.status.duplicates + duplicates });
      this.note(
        'stream resumed',
        `${plural(replayed, 'event')} replayed, ${plural(duplicates, 'duplicate')}`,
        duplicates > 0,
      );
    });
  }

  get signal(): AbortSignal {
    return this.connection.signal;
  }

  /** Absent unless the stream carries a reply that is still awaited, and can be resumed. */
  get position(): RequestPosition | undefined {
    const { request, lastEventId } = this;
    if (!this.wanted || !request?.resumable || !lastEventId) return undefined;
    return { id: request.id, method: request.method, lastEventId };
  }

  /** Cuts the connection as a network fault would. */
  drop(by: Dropper): void {
    this.droppedBy = by;
    this.connection.abort(new Failure('stream', `The stream was dropped by ${by}.`));
  }

  stop(): void {
    this.wanted = false;
    this.stopped.resolve();
    this.connection.abort(cancelled());
  }

  /** Reads `first`, or else opens a GET, and reconnects for as long as allowed. Rejects when it gives up. */
  async follow(first: HttpReply | 'open' | 'resume'): Promise<void> {
    const { maxReconnectionAttempts: most } = this.owner.options;
    let ending = typeof first === 'object' ? await this.read(first) : await this.connect(first === 'resume');
    for (let attempt = 0; this.wanted;) {
      if (ending.healthy) attempt = 0;
      this.reportEnding(ending);
      if (this.request && !(this.request.resumable && this.lastEventId))
        throw this.unresumable(
          ending.failure,
          this.request.resumable
            ? 'The server gave no event id, so it cannot be resumed.'
            : 'This revision cannot resume a stream.',
        );
      if (attempt++ === most) {
        this.update({ state: 'gaveUp' });
        const tried = most === 0 ? 'reconnection is turned off' : `${plural(most, 'reconnection attempt')} failed`;
        throw new Failure('stream', `The ${this.status.label} was lost, and ${tried}.`, {
          evidence: ending.failure?.message,
          hint: 'Retry opens it again where it stopped.',
        });
      }
      const shortest = this.status.drops > HASTY_RECONNECTIONS ? SHORTEST_LATER_INTERVAL : 0;
      const interval = Math.min(Math.max(this.interval, shortest, ending.wait ?? 0), LONGEST_INTERVAL);
      this.update({ state: 'waiting', attempt, retryAt: Date.now() + interval });
      this.note('waiting to reconnect', `attempt ${attempt} of ${most} in ${formatDuration(interval)}`);
      await waitAtMost(interval, this.stopped.promise);
      if (!this.wanted) return;
      this.note(
        `reconnect ${attempt} of ${most}`,
        this.lastEventId
          ? `GET with Last-Event-ID: ${this.lastEventId}`
          : 'GET without Last-Event-ID, as no event had an id',
      );
      ending = await this.connect(true);
    }
  }

  private async connect(resuming: boolean): Promise<Ending> {
    this.connection = new AbortController();
    this.update({ state: 'opening' });
    let reply: HttpReply;
    try {
      reply = await this.owner.get(this.lastEventId, resuming, this.signal);
    } catch (error) {
      if (['expired', 'authorization', 'spawn'].includes(asFailure(error).code)) throw error;
      return this.ending(asFailure(error), false);
    }
    if (reply.failure && reply.status === 400 && this.lastEventId) return this.cannotReplay(reply.failure);
    if (reply.failure && reply.status < 500 && !PASSING_STATUSES.has(reply.status)) throw reply.failure;
    if (reply.failure) return { ...this.ending(reply.failure, false), wait: retryAfter(reply) };
    if (reply.type !== STREAM_TYPE) {
      discardBody(reply);
      throw new Failure(
        'protocol',
        `The GET was answered with ${reply.type || 'no content type'}, not an event stream.`,
      );
    }
    if (resuming) this.tally.reopened();
    return this.read(reply);
  }

  /** The server refuses the last event's id. A reply is then lost, but notifications can start afresh. */
  private cannotReplay(failure: Failure): Promise<Ending> {
    if (this.request) throw this.unresumable(failure, 'The server refused to resume it.');
    this.note(
      'not replayed',
      `${failure.message} Opening it afresh, so events since ${this.lastEventId} are lost`,
      true,
    );
    this.lastEventId = undefined;
    return this.connect(false);
  }

  private async read(reply: HttpReply): Promise<Ending> {
    this.update({ state: 'open' });
    let sawEvent = false;
    try {
      await readEvents(reply, this.owner.options.maxMessageSize, {
        onRetry: (interval) => (this.interval = Math.min(interval, LONGEST_INTERVAL)),
        onId: (id) => {
          sawEvent = true;
          this.lastEventId = id || undefined;
        },
        onEvent: ({ id, event, data }) => {
          sawEvent = true;
          return this.deliver(data, id, event, reply.entry);
        },
      });
      return this.ending(undefined, sawEvent || this.lastEventId !== undefined);
    } catch (error) {
      if (asFailure(error).code === 'limit') throw error;
      return this.ending(asFailure(error), sawEvent);
    } finally {
      this.tally.endBurst();
    }
  }

  private *deliver(data: string, eventId: string | undefined, type: string | undefined, via: number): Steps {
    if (data === '') return;
    const note = this.tally.classify(eventId, data);
    const messages = yield* recordMessages(this.owner.timeline, data, { via, eventId, note }, type);
    for (const message of note === 'duplicate' ? [] : messages) {
      const { id, method, error } = message.value;
      const anonymousError = error !== undefined && (id ?? null) === null;
      if (this.request && method === undefined && (id === this.request.id || anonymousError)) {
        this.wanted = false;
        this.tally.endBurst();
        message.answers = this.request.id;
      }
      this.owner.received(message);
    }
  }

  private ending(failure: Failure | undefined, healthy: boolean): Ending {
    return { failure, healthy: healthy || this.droppedBy !== undefined };
  }

  private reportEnding({ failure }: Ending): void {
    const position = this.lastEventId ? `after event ${this.lastEventId}` : 'with no event id to resume from';
    const wasOpen = this.status.state === 'open';
    if (this.droppedBy) this.note('stream dropped', `by ${this.droppedBy}, ${position}`, true);
    else if (!failure) this.note('stream ended', `by the server, ${position}`);
    else
      this.note(
        wasOpen ? 'stream broke' : 'stream refused',
        wasOpen ? `${failure.message}, ${position}` : failure.message,
        true,
      );
    if (wasOpen) this.status.drops++;
    this.droppedBy = undefined;
  }

  private unresumable(failure: Failure | undefined, reason: string): Failure {
    return new Failure('stream', `The ${this.status.label} ended early, without a response. ${reason}`, {
      evidence: failure && [failure.message, failure.details.evidence].filter(Boolean).join('\n'),
      hint: 'The request was not sent again, because it may have taken effect. Run it again if that is safe.',
    });
  }

  private note(title: string, text: string, warning = false): void {
    noteEvent(this.owner.timeline, title, `${text} (${this.status.label})`, {
      level: warning ? 'warning' : undefined,
      during: this.request?.id,
    });
  }

  private update(change: Partial<StreamStatus>): void {
    Object.assign(this.status, change);
    this.owner.changed();
  }
}
