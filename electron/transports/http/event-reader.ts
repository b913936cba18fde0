import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage, type ParserCallbacks } from 'eventsource-parser';
import { type Timeline, type WireMessage } from '../../../shared/entries.ts';
import type { Steps } from '../../../shared/steps.ts';
import { type Incoming, parseInSteps, parseMessages, refuseIfDeep, takesSteps, tooLarge } from '../transport.ts';
import type { HttpReply } from './http-client.ts';

interface EventCallbacks extends Pick<ParserCallbacks, 'onId' | 'onRetry'> {
  onEvent: (event: EventSourceMessage) => Steps;
}

/** Reads an event stream to its end. Rejects if it breaks, or an event passes `limit`. */
export async function readEvents(reply: HttpReply, limit: number, callbacks: EventCallbacks): Promise<void> {
  const decoder = new StringDecoder();
  const events: EventSourceMessage[] = [];
  let overflowed = false;
  const parser = createParser({
    ...callbacks,
    maxBufferSize: limit,
    onEvent: (event) => events.push(event),
    onError: ({ type }) => (overflowed ||= type === 'max-buffer-size-exceeded'),
  });
  function* deliverEvents(): Steps {
    for (const event of events.splice(0)) {
      if (event.data.length > limit) throw tooLarge(limit);
      yield* callbacks.onEvent(event);
    }
  }
  for await (const chunk of reply.chunks()) {
    parser.feed(decoder.write(chunk));
    if (events.length > 0) await reply.queue.add(deliverEvents());
    if (overflowed) throw tooLarge(limit);
  }
}

/** Records the messages in a body or an event. Anything else is shown as what it is. Throws past a limit. */
export function* recordMessages(
  timeline: Timeline,
  data: string,
  origin: Pick<WireMessage, 'via' | 'eventId' | 'note'>,
  eventType = 'message',
): Steps<Incoming[]> {
  const refusal = timeline.refusal?.();
  if (refusal) throw refusal;
  const long = eventType === 'message' && takesSteps(timeline, data) ? yield* parseInSteps(timeline, data) : undefined;
  const deep = long ? undefined : refuseIfDeep(timeline, data, origin.via);
  if (deep?.answers !== undefined) throw deep.failure;
  if (deep) return [];
  const messages = long ? [long] : eventType === 'message' ? parseMessages(data) : [];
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
