// One request to a model, over the route that servers' requests take: the same proxy and certificates.
import type { SentRequest } from '../../shared/chat.ts';
import { headerIn, type Timeline } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { formatSize } from '../../shared/format.ts';
import { httpOptions, parseOptions } from '../../shared/options.ts';
import { OriginClient } from '../transports/http/origin-client.ts';
import { mediaTypeIn, readText } from '../transports/http/reading.ts';
import type { Endpoint } from './endpoint.ts';
import { explainStatus } from './failures.ts';
import type { OfferedTool } from './tools.ts';

const LARGEST_REQUEST = 4_000_000;
const LARGEST_STREAM = 32_000_000;
const LARGEST_REFUSAL = 1_000_000;
const UNRECORDED: Timeline = { message: () => 0, report: () => 0 };

const tooLarge = (limit: number): Failure =>
  new Failure('limit', `The model's reply is larger than ${formatSize(limit)}.`);

export class Exchange {
  /** The library wraps what a fetch throws, so the first cause is kept here. */
  failure: Failure | undefined;
  private readonly client: OriginClient;

  constructor(
    private readonly endpoint: Endpoint,
    private readonly tools: OfferedTool[],
    private readonly signal: AbortSignal,
  ) {
    const options = parseOptions(httpOptions, { endpoint: endpoint.url });
    this.client = new OriginClient(new URL(endpoint.url).origin, options, UNRECORDED, endpoint.machine);
  }

  /** Follows no redirect, so the key reaches no other address. */
  async post(request: SentRequest, given: Headers, onSent?: (request: SentRequest) => void): Promise<Response> {
    const { client, signal } = this;
    const url = new URL(request.url);
    try {
      if (request.body.length > LARGEST_REQUEST)
        throw new Failure('limit', `The request would be larger than ${formatSize(LARGEST_REQUEST)}.`, {
          hint: 'Send less: a shorter conversation, or fewer tools.',
        });
      onSent?.(request);
      given.delete('user-agent');
      const headers = client.complete(url, [...given]);
      const sending = { method: 'POST', url, headers, body: request.body, signal, repeatable: false, entry: 0 };
      const { status, headers: received, content } = await client.send(sending);
      if (status === 200 && mediaTypeIn(received) === 'text/event-stream') return new Response(this.streamOf(content));
      const body = await readText(content, LARGEST_REFUSAL, () => tooLarge(LARGEST_REFUSAL));
      throw explainStatus({ status, body, retryAfter: headerIn(received, 'retry-after') }, this.endpoint, this.tools);
    } catch (error) {
      if (error instanceof Failure) throw (this.failure = error);
      throw (this.failure = new Failure('network', client.explain(error, url).message, {
        hint: `Check that the model is running, and that ${this.endpoint.url} is its address.`,
      }));
    }
  }

  close(): Promise<void> {
    return this.client.close();
  }

  private streamOf(content: AsyncIterable<Buffer>): ReadableStream<Uint8Array> {
    const chunks = content[Symbol.asyncIterator]();
    let size = 0;
    return new ReadableStream({
      pull: async (stream) => {
        const next = await chunks.next();
        if (next.done) return stream.close();
        if ((size += next.value.length) > LARGEST_STREAM) throw (this.failure = tooLarge(LARGEST_STREAM));
        stream.enqueue(next.value);
      },
    });
  }
}
