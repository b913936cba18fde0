import { createParser, type ParserCallbacks } from 'eventsource-parser';
import { type Timeline, type WireMessage } from '../../../shared/entries.ts';
import { type Incoming, parseMessages, refuseIfDeep, tooLarge } from '../transport.ts';
import type { HttpReply } from './http-client.ts';

/** Reads an event stream to its end. Rejects if it breaks, or an event passes `limit`. */
export async function readEvents(
  reply: HttpReply,
  limit: number,
  callbacks: Pick<ParserCallbacks, 'onEvent' | 'onId' | 'onRetry'>,
): Promise<void> {
  const decoder = new TextDecoder();
  const parser = createParser({
    ...callbacks,
    maxBufferSize: limit,
    onEvent(event) {
      if (event.data.length > limit) throw tooLarge(limit);
      callbacks.onEvent?.(event);
    },
    onError(error) {
      if (error.type === 'max-buffer-size-exceeded') throw tooLarge(limit);
    },
  });
  for await (const chunk of reply.chunks()) parser.feed(decoder.decode(chunk, { stream: true }));
}

/** Records the messages in a body or an event. Anything else is shown as what it is. Throws past a limit. */
export function recordMessages(
  timeline: Timeline,
  data: string,
  origin: Pick<WireMessage, 'via' | 'eventId' | 'note'>,
  eventType = 'message',
): Incoming[] {
  const refusal = timeline.refusal?.();
  if (refusal) throw refusal;
  const deep = refuseIfDeep(timeline, data, origin.via);
  if (deep?.answers !== undefined) throw deep.failure;
  if (deep) return [];
  const messages = eventType === 'message' ? parseMessages(data) : [];
  if (messages.length === 0 && data.trim() !== '') {
    const title = eventType === 'message' ? 'not a message' : 'other event';
    timeline.report({
      kind: 'event',
      title,
      text: eventType === 'message' ? data : `${eventType}: ${data}`,
      level: 'warning',
      via: origin.via,
    });
  }
  return messages.map(({ text, value, batched }) => {
    const entry = timeline.message({
      dir: 'in',
      text,
      value,
      via: origin.via,
      eventId: origin.eventId,
      note: origin.note ?? (batched ? 'batched' : undefined),
    });
    return { text, value, batched, entry };
  });
}
