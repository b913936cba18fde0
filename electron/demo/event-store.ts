import type { EventStore, JSONRPCMessage } from '@modelcontextprotocol/server';

const KEPT_EVENTS = 10_000;

/** One session's events, in order, for replay. */
export class OrderedEventStore implements EventStore {
  private readonly events = new Map<string, { streamId: string; message: JSONRPCMessage }>();
  private count = 0;

  async storeEvent(streamId: string, message: JSONRPCMessage): Promise<string> {
    const id = `e-${++this.count}`;
    this.events.set(id, { streamId, message });
    this.events.delete(`e-${this.count - KEPT_EVENTS}`);
    return id;
  }

  async getStreamIdForEventId(id: string): Promise<string | undefined> {
    return this.events.get(id)?.streamId;
  }

  async replayEventsAfter(
    lastId: string,
    { send }: { send: (id: string, message: JSONRPCMessage) => Promise<void> },
  ): Promise<string> {
    const streamId = this.events.get(lastId)?.streamId ?? '';
    let missed = false;
    for (const [id, event] of this.events) {
      if (missed && event.streamId === streamId) await send(id, event.message);
      missed ||= id === lastId;
    }
    return streamId;
  }
}
