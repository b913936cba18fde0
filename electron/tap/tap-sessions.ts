// Tells apart the clients that share one HTTP tap, since each numbers its own requests.
import type { HeaderList, RpcMessage, Timeline } from '../../shared/entries.ts';
import { isRecord } from '../../shared/json.ts';
import { endpointName, sessionIdIn } from './tap-session-names.ts';

const MOST_REMEMBERED = 1000;

const labelOf = (value: unknown): string => (typeof value === 'object' ? '{}' : String(value as string));

/** The id and progress token that a request takes up while its POST lasts. */
function claimsOf({ id, method, params }: RpcMessage): string[] {
  if (method === undefined || id === undefined) return [];
  const token = isRecord(params) && isRecord(params._meta) ? params._meta.progressToken : undefined;
  return [`id ${labelOf(id)}`, ...(token === undefined ? [] : [`token ${labelOf(token)}`])];
}

interface Lane {
  timeline: Timeline;
  claimed: Set<string>;
  /** The ids of the server's requests that wait for an answer. */
  asked: Set<string>;
}

export interface Seat {
  timeline: Timeline;
  leave(): void;
}

/**
 * A timeline pairs by id, and clients without a session all use the same ids. So POSTs that would clash get
 * different timelines. The others share one, which links a task or a round of input to the request that began it.
 */
class Session {
  private readonly lanes: Lane[] = [];

  constructor(
    private readonly newTimeline: () => Timeline,
    /** Over SSE every reply comes on the one stream, whatever POST asked for it. */
    private readonly oneStream: boolean,
  ) {}

  seat(messages: RpcMessage[]): Seat {
    const claims = this.oneStream ? [] : messages.flatMap(claimsOf);
    const answers = messages.flatMap(({ id, method }) => (method === undefined ? [labelOf(id)] : []));
    const free = this.lanes.filter(({ claimed }) => !claims.some((claim) => claimed.has(claim)));
    const { timeline, claimed, asked } =
      free.find((lane) => answers.some((id) => lane.asked.has(id))) ?? free[0] ?? this.addLane();
    for (const id of answers) asked.delete(id);
    for (const claim of claims) claimed.add(claim);
    return { timeline, leave: () => claims.splice(0).forEach((claim) => claimed.delete(claim)) };
  }

  private addLane(): Lane {
    const [inner, asked] = [this.newTimeline(), new Set<string>()];
    const timeline: Timeline = {
      report: (report) => inner.report(report),
      message(message) {
        const { id, method } = message.value;
        if (message.dir === 'in' && method !== undefined && id !== undefined) asked.add(labelOf(id));
        return inner.message(message);
      },
    };
    const lane = { timeline, asked, claimed: new Set<string>() };
    this.lanes.push(lane);
    return lane;
  }
}

export class TapSessions {
  private readonly sessions = new Map<string, Session>();

  constructor(private readonly newTimeline: () => Timeline) {}

  /** Where an HTTP request's messages, and those of its response, are recorded. */
  seat(url: string, headers: HeaderList, messages: RpcMessage[]): Seat {
    const stream = `stream ${endpointName(url)}`;
    const posted = messages.length > 0 && this.sessions.has(stream);
    return this.session(posted ? stream : `id ${sessionIdIn(headers) ?? ''}`).seat(messages);
  }

  /** Where a stream is recorded once it has announced its endpoint. */
  announced(endpoint: string, streamUrl: string): Timeline {
    return this.session(`stream ${endpointName(endpoint, streamUrl)}`).seat([]).timeline;
  }

  private session(name: string): Session {
    const session = this.sessions.get(name) ?? new Session(this.newTimeline, name.startsWith('stream '));
    this.sessions.delete(name);
    this.sessions.set(name, session);
    if (this.sessions.size > MOST_REMEMBERED) this.sessions.delete(this.sessions.keys().next().value ?? '');
    return session;
  }
}
