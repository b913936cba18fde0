// One server's HTTP exchanges: its headers, its redirects, and a record of each.
import type { Dispatcher } from 'undici';
import { headerIn, type HeaderList, type Timeline, warn } from '../../../shared/entries.ts';
import { Failure } from '../../../shared/failure.ts';
import type { HttpOptions } from '../../../shared/options.ts';
import type { Machine } from '../../environment/machine.ts';
import { type Outgoing, tooLarge } from '../transport.ts';
import { unlessAborted } from '../../base/waiting.ts';
import { WorkQueue } from '../../base/work-queue.ts';
import { AnswerBacklog } from '../answer-backlog.ts';
import { utf8Check } from '../utf8-check.ts';
import { isUnreachable, statusFailure } from './failures.ts';
import { HeaderCommands } from './header-commands.ts';
import { type Attempt, Authorizer } from './oauth/authorizer.ts';
import { challengeOf } from './oauth/challenge.ts';
import { readSigningKey } from './oauth/signing-key.ts';
import { OriginClient, type Received, type Sending } from './origin-client.ts';
import { mediaTypeIn, readText } from './reading.ts';
import { isRepeatable, waitedToRetry } from './retry-after.ts';
import { looksLikeSignIn, SIGN_IN_ADVICE } from './web-pages.ts';

export const JSON_TYPE = 'application/json';
export const STREAM_TYPE = 'text/event-stream';
const REFUSAL_PATIENCE = 2000;
const MOST_REDIRECTS = 5;
/** Each takes a connection of its own. */
const MOST_OPEN_ANSWERS = 100;
const FRAMING_HEADERS = new Set([
  'content-length',
  'transfer-encoding',
  'connection',
  'keep-alive',
  'upgrade',
  'expect',
]);

export interface HttpRequest {
  method: 'GET' | 'POST' | 'DELETE';
  url: URL;
  /** The transport's own headers, in lower case. An undefined one must not be sent at all. */
  headers: Record<string, string | undefined>;
  message?: Outgoing;
  signal: AbortSignal;
}

export interface HttpReply {
  entry: number;
  status: number;
  /** The media type, without parameters. */
  type: string;
  headers: HeaderList;
  header: (name: string) => string | undefined;
  body: Dispatcher.ResponseData['body'];
  /** The body, for a reader of messages: it is checked, and waits for a server that does not take our answers. */
  chunks: () => AsyncIterable<Buffer>;
  /** Where the body's messages are handled. */
  queue: WorkQueue;
  /** Set for any status but 2xx. The body has then been read, into its evidence. */
  failure: Failure | undefined;
}

/** An older server knows neither `server/discover` nor a request without a session. */
function refusesProbe({ headers }: Sending, status: number): boolean {
  const isProbe = headers.some(([name, value]) => name === 'mcp-method' && value === 'server/discover');
  return isProbe && [400, 404, 405].includes(status);
}

export class HttpClient {
  readonly endpoint: URL;
  readonly authorizer: Authorizer | undefined;
  /** Whether the last exchange failed to reach the server at all. */
  unreachable = false;
  /** Shared by all of the server's replies, so that no message overtakes a long one on another stream. */
  readonly queue = new WorkQueue();
  private readonly backlog = new AnswerBacklog(MOST_OPEN_ANSWERS);
  private readonly origin: OriginClient;
  private readonly commands: HeaderCommands | undefined;
  private readonly configuredHeaders: HeaderList;
  private readonly warnedAbout = new Set<string>();
  /** An Authorization header of the user's own is tried until the server challenges it. */
  private sendsTokens: boolean;

  constructor(
    private readonly options: HttpOptions,
    private readonly timeline: Timeline,
    machine: Machine,
  ) {
    // A bad key is refused before anything is sent.
    if (options.oauth?.privateKeyFile) readSigningKey(options.oauth.privateKeyFile, machine);
    this.endpoint = new URL(options.endpoint);
    this.origin = new OriginClient(this.endpoint.origin, options, timeline, machine);
    if (options.headerCommands.length > 0) this.commands = new HeaderCommands(options, timeline, machine);
    this.configuredHeaders = Object.entries(options.additionalHeaders);
    const { username, password } = this.endpoint;
    const hasOwnHeader = this.configuredHeaders.some(([name]) => name.toLowerCase() === 'authorization');
    if ((username || password) && !hasOwnHeader) {
      this.configuredHeaders.push(['authorization', `Basic ${btoa(unescape(`${username}:${password}`))}`]);
    }
    const fromCommand = options.headerCommands.some(({ name }) => ['', 'authorization'].includes(name.toLowerCase()));
    this.sendsTokens = !hasOwnHeader && !username && !password && !fromCommand;
    this.endpoint.username = this.endpoint.password = '';
    this.authorizer = options.oauth && new Authorizer(options, options.oauth, timeline, machine);
  }

  /** Runs the header commands ahead, so that a slow one is not taken for a silent server. */
  async prepare(signal: AbortSignal): Promise<void> {
    if (this.commands) await unlessAborted(this.commands.current(), signal);
  }

  async request(request: HttpRequest): Promise<HttpReply> {
    const { method, message, signal } = request;
    const { authorizer, commands } = this;
    // A call that was cancelled during a wait or a sign-in must not be sent after it.
    const wanted = (): AbortSignal => AbortSignal.any([signal, ...(message?.abandoned ? [message.abandoned] : [])]);
    // A stream's GET has rules of its own for trying again.
    const repeatable = isRepeatable(message?.value.method);
    let [retries, ranAgain] = [0, false];
    const attempt: Attempt = { answered: new Set() };
    for (let url = request.url, hops = 0, first = true; ; first = false) {
      const printing = commands?.current();
      const printed = printing ? await unlessAborted(printing, wanted()) : [];
      const tokens = authorizer && this.sendsTokens ? await authorizer.headersFor(method, url, attempt) : undefined;
      const headers = this.origin.complete(url, this.mergeHeaders({ ...request.headers, ...tokens }, printed));
      const entry = this.timeline.report({ kind: 'http', method, url: url.href, headers });
      if (message && first) this.timeline.message({ dir: 'out', text: message.text, value: message.value, via: entry });
      const taken = message && message.value.method === undefined ? this.backlog.add(message.text) : undefined;
      const sending = { method, url, headers, body: message?.text, signal, entry };
      const reply = await this.exchange({ ...sending, repeatable: repeatable || method === 'DELETE' }).finally(taken);
      const { status, failure } = reply;
      if (authorizer) await authorizer.rememberNonce(url, reply.header('dpop-nonce'));
      const location = status >= 300 && status < 400 ? reply.header('location') : undefined;
      if (location !== undefined) {
        url = this.redirectTarget(method, url, status, location, hops++);
        continue;
      }
      if (failure && repeatable && (await waitedToRetry(reply, retries++, this.timeline, wanted()))) continue;
      if (status === 401 && printing && !ranAgain) {
        ranAgain = true;
        commands?.expire(printing);
        continue;
      }
      if (!authorizer || !failure) return reply;
      const response = { status, responseHeaders: reply.headers, responseBody: failure.details.evidence };
      const challenge = challengeOf({ entry, method, url: url.href, requestHeaders: headers, ...response });
      if (!challenge) return reply;
      this.sendsTokens = true;
      await authorizer.answer(challenge, attempt, method !== 'DELETE', wanted());
    }
  }

  readText(body: AsyncIterable<Buffer>): Promise<string> {
    const limit = this.options.maxMessageSize;
    return readText(body, limit, () => tooLarge(limit));
  }

  async close(): Promise<void> {
    this.authorizer?.close();
    await Promise.all([this.origin.close(), this.commands?.close()]);
  }

  private async exchange(sending: Sending): Promise<HttpReply> {
    const { method, url, signal, entry } = sending;
    const { proxy } = this.origin;
    try {
      const answer = await this.origin.send(sending);
      const { status, headers: received, body, content } = answer;
      this.unreachable = false;
      const refusal = status < 300 ? undefined : await this.readRefusal(answer);
      const expected = status < 400 || (status === 405 && method !== 'POST') || refusesProbe(sending, status);
      this.timeline.report({
        kind: 'http-response',
        re: entry,
        status,
        headers: received,
        body: refusal,
        level: expected ? undefined : 'error',
      });
      return {
        entry,
        status,
        type: mediaTypeIn(received),
        headers: received,
        header: (name) => headerIn(received, name),
        body,
        chunks: () => this.chunksOf(content, entry),
        queue: this.queue,
        failure:
          refusal === undefined ? undefined : statusFailure({ method, url, status, headers: received, proxy }, refusal),
      };
    } catch (error) {
      const failure = signal.aborted ? (signal.reason as Failure) : this.origin.explain(error, url);
      if (!signal.aborted) this.unreachable = isUnreachable(error);
      this.timeline.report({
        kind: 'http-response',
        re: entry,
        status: 0,
        headers: [],
        body: failure.message,
        level: signal.aborted ? undefined : 'error',
      });
      throw failure;
    }
  }

  private async *chunksOf(body: AsyncIterable<Buffer>, entry: number): AsyncGenerator<Buffer> {
    const check = utf8Check(this.timeline, entry);
    for await (const chunk of body) {
      check(chunk);
      yield chunk;
      if (this.backlog.full) await this.backlog.room();
    }
  }

  /** The status says enough, so a body that never ends is not waited for. */
  private async readRefusal({ body, content }: Received): Promise<string> {
    const patience = setTimeout(() => body.destroy(), REFUSAL_PATIENCE);
    return this.readText(content)
      .catch(() => '')
      .finally(() => clearTimeout(patience));
  }

  private redirectTarget(method: string, from: URL, status: number, location: string, hops: number): URL {
    const to = URL.parse(location, from.href);
    const hint =
      to && looksLikeSignIn(to.host + to.pathname)
        ? `That looks like a sign-in page. ${SIGN_IN_ADVICE}`
        : 'If that is the right address, use it as the endpoint.';
    const refuse = (reason: string, advice = hint): Failure =>
      new Failure(
        'network',
        `${method} ${from.href} was redirected (${status}) to ${to?.href ?? location}. ${reason}`,
        { hint: advice },
      );
    if (to?.origin !== from.origin) throw refuse('That is another origin, so your headers were not sent there.');
    if (method !== 'GET' && status !== 307 && status !== 308)
      throw refuse(`Following a ${status} would turn the ${method} into a GET.`);
    if (hops === MOST_REDIRECTS)
      throw refuse(
        `That makes more than ${MOST_REDIRECTS} redirects.`,
        'It is probably a loop. Check the redirect rules of the server and of any gateway in front of it.',
      );
    this.warnOnce(
      `${from.href} ${status}`,
      'redirected',
      `${status} from ${from.href} to ${to.href}. Each request pays for this hop.`,
    );
    return to;
  }

  private mergeHeaders(own: HttpRequest['headers'], printed: HeaderList): HeaderList {
    // Of two with one name, the later counts.
    const byName = new Map([...this.configuredHeaders, ...printed].map((header) => [header[0].toLowerCase(), header]));
    const configured = [...byName.values()].filter(([name]) => {
      const key = name.toLowerCase();
      const taken = Object.hasOwn(own, key) || FRAMING_HEADERS.has(key);
      if (taken)
        this.warnOnce(key, 'header ignored', `The transport decides ${name} itself, so your value was not sent.`);
      return !taken;
    });
    return [
      ...Object.entries(own).filter((header): header is [string, string] => header[1] !== undefined),
      ...configured,
    ];
  }

  warnOnce(key: string, title: string, text: string): void {
    if (!this.warnedAbout.has(key)) warn(this.timeline, title, text);
    this.warnedAbout.add(key);
  }
}

/** Lets go of a body that nobody needs, keeping the socket if the body is short. */
export function discardBody(reply: HttpReply): void {
  reply.body.dump().catch(() => {});
}
