// An error with `id: null` does not say what it answers. On stdio and SSE, that has to be worked out.
import type { RpcId } from '../../shared/entries.ts';
import { isRecord } from '../../shared/json.ts';
import type { Incoming } from '../transports/transport.ts';
import { RPC } from './rpc-errors.ts';

/** Time for a request's own reply, where the error may have been meant for a notification. */
const DOUBT = 1000;

interface Unaddressed {
  message: Incoming;
  /** The requests that were waiting when it came, and have had no reply since. */
  suspects: Set<RpcId>;
  doubtful: boolean;
}

export class UnaddressedErrors {
  private latest: Unaddressed | undefined;
  /** Set while the server may not have dealt with our last notification: the id of the request after it. */
  private afterNotification: number | undefined;

  constructor(private readonly settle: (message: Incoming) => void) {}

  notificationSent(nextId: number): void {
    this.afterNotification = nextId;
  }

  received(message: Incoming, waiting: RpcId[]): void {
    const { error } = message.value;
    const doubtful = this.afterNotification !== undefined;
    // Some servers refuse each notification that they do not know.
    if (doubtful && isRecord(error) && error.code === RPC.methodNotFound) return;
    const unaddressed = (this.latest = { message, suspects: new Set(waiting), doubtful });
    const decide = (): void => {
      unaddressed.doubtful = false;
      this.blameTheLast();
    };
    if (doubtful) setTimeout(decide, DOUBT).unref();
    else decide();
  }

  replied(id: RpcId): void {
    if (Number(id) >= (this.afterNotification ?? Infinity)) this.afterNotification = undefined;
    if (!this.latest?.suspects.delete(id)) return;
    // A server that goes on replying was refusing the notification.
    if (this.latest.doubtful) this.latest = undefined;
    else this.blameTheLast();
  }

  private blameTheLast(): void {
    const { latest } = this;
    if (!latest || latest.doubtful || latest.suspects.size !== 1) return;
    this.latest = undefined;
    this.settle({ ...latest.message, answers: [...latest.suspects][0] });
  }
}
