// One flow as numbered steps, and the fetch that makes a step of each HTTP exchange.
import { STATUS_CODES } from 'node:http';
import { type HeaderList, noteEvent, type Timeline } from '../../../../shared/entries.ts';
import { Failure } from '../../../../shared/failure.ts';
import { formatSize } from '../../../../shared/format.ts';
import type { OAuthOptions } from '../../../../shared/oauth-options.ts';
import type { OAuthFlow, OAuthStep, StepExchange } from '../../../../shared/oauth.ts';
import type { HttpOptions } from '../../../../shared/options.ts';
import type { Machine } from '../../../environment/machine.ts';
import { withDeadline } from '../../../base/waiting.ts';
import { connectionTimedOut } from '../failures.ts';
import { OriginClient } from '../origin-client.ts';
import { readText } from '../reading.ts';
import { waitedToRetry } from '../retry-after.ts';
import { checkAddress } from './addresses.ts';
import { explain } from './explain.ts';

const LARGEST_ANSWER = 1_000_000;
const ISSUED = 'access_token|refresh_token|id_token|client_secret|registration_access_token|device_code';
// By pattern rather than by parsing, so that a token is found in a broken or a form-encoded answer too.
const ISSUED_SECRET = new RegExp(String.raw`\b(${ISSUED})(?:"\s*:\s*"((?:[^"\\]|\\.)+)|=([^&\s"]+))`, 'g');
/** A poll for a device's tokens is refused until the user has answered, which is no fault. */
const STILL_WAITING = /\b(authorization_pending|slow_down)\b/;
const SENT_SECRETS = new Set(['code_verifier', 'client_assertion']);

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export interface FlowSetting {
  /** Without any user name and password. */
  endpoint: URL;
  http: HttpOptions;
  options: OAuthOptions;
  timeline: Timeline;
  machine: Machine;
  signal: AbortSignal;
}

export class FlowLog {
  readonly flow: OAuthFlow;
  private readonly clients = new Map<string, OriginClient>();

  constructor(
    title: string,
    private readonly setting: FlowSetting,
  ) {
    this.flow = { title, startedAt: Date.now(), outcome: 'running', steps: [] };
  }

  /** A failure becomes the last step's, in plain words. */
  async run(work: () => Promise<void>): Promise<void> {
    const { flow } = this;
    try {
      await work();
      flow.outcome = 'done';
      noteEvent(this.setting.timeline, 'authorization', `${flow.title}: done`);
    } catch (error) {
      const step = flow.steps.at(-1);
      const failure = explain(error, step?.exchange);
      const { code, message, details } = failure;
      this.amend({
        outcome: 'failed',
        problem: { code, message, hint: details.hint, evidence: details.evidence, offer: details.offer },
      });
      flow.outcome = 'failed';
      // Under one code, so that nobody takes it for the server's answer and tries another transport.
      throw code === 'cancelled' || code === 'options'
        ? failure
        : new Failure('authorization', `${flow.title} failed at step ${flow.steps.length}. ${message}`, details);
    } finally {
      this.setting.options.onFlow?.(flow);
      for (const client of this.clients.values()) void client.close();
    }
  }

  add(title: string, summary: string, more?: Partial<OAuthStep>): void {
    this.flow.steps.push({ title, summary, outcome: 'done', ...more });
    this.setting.options.onFlow?.(this.flow);
  }

  amend(change: Partial<OAuthStep>): void {
    Object.assign(this.flow.steps.at(-1) ?? {}, change);
    this.setting.options.onFlow?.(this.flow);
  }

  /** For values that only pass through a flow. A server that repeats one has leaked nothing that lasts. */
  hide(name: string, value: string): void {
    this.setting.timeline.report({ kind: 'secrets', secrets: [{ name, value, role: 'quiet' }] });
  }

  check(url: URL): void {
    const { authServerSelector, tokenEndpoint } = this.setting.options;
    checkAddress(url, this.setting.endpoint, authServerSelector !== undefined || tokenEndpoint !== undefined);
  }

  /** It follows no redirect itself, and sends none of the server's additional headers. */
  fetchAs(title: string, retries = 0): Fetch {
    return async (address, { method = 'GET', headers, body } = {}) => {
      const { timeline } = this.setting;
      const url = new URL(address);
      this.add(title, `${method} ${url.href}`, { outcome: 'running' });
      this.check(url);
      const requestHeaders: HeaderList = [...new Headers(headers)];
      const requestBody = body instanceof URLSearchParams ? body.toString() : (body as string | undefined);
      const basic = /^Basic (.+)/.exec(new Headers(headers).get('authorization') ?? '')?.[1];
      if (basic) this.hide('client_credentials', basic);
      if (body instanceof URLSearchParams)
        for (const [name, value] of body) if (SENT_SECRETS.has(name)) this.hide(name, value);
      const sent = this.clientFor(url).complete(url, requestHeaders);
      const entry = timeline.report({
        kind: 'http',
        oauth: true,
        method,
        url: url.href,
        headers: sent,
        body: requestBody,
      });
      const exchange: StepExchange = { entry, method, url: url.href, requestHeaders, requestBody };
      this.amend({ exchange });

      const answer = await this.send(url, { ...exchange, requestHeaders: sent }).catch((error: Failure) => {
        timeline.report({
          kind: 'http-response',
          oauth: true,
          re: entry,
          status: 0,
          headers: [],
          body: error.message,
          level: 'error',
        });
        this.amend({ outcome: 'missed', summary: error.message });
        throw error;
      });
      const { status } = answer;
      timeline.report({ kind: 'secrets', secrets: issuedIn(answer.body) });
      const level = status >= 400 && method !== 'GET' && !STILL_WAITING.test(answer.body) ? 'error' : undefined;
      timeline.report({ kind: 'http-response', oauth: true, re: entry, level, ...answer });
      this.amend({
        outcome: status < 300 ? 'done' : 'missed',
        summary: `${status} ${STATUS_CODES[status] ?? ''} from ${url.href}`,
        exchange: { ...exchange, status, responseHeaders: answer.headers, responseBody: answer.body },
      });
      if (method === 'GET' && (await waitedToRetry(answer, retries, timeline, this.setting.signal)))
        return this.fetchAs(title, retries + 1)(address, { headers });
      return new Response(answer.body || null, { status, headers: answer.headers });
    };
  }

  private async send(url: URL, exchange: StepExchange): Promise<{ status: number; headers: HeaderList; body: string }> {
    const limit = this.setting.http.connectionTimeout;
    const client = this.clientFor(url);
    const tooLarge = (): Failure =>
      new Failure('limit', `The answer from ${url.href} is larger than the limit of ${formatSize(LARGEST_ANSWER)}.`);
    const expired = (): Failure => connectionTimedOut(`${url.href} did not answer`, limit);
    return withDeadline(limit, this.setting.signal, expired, async (signal) => {
      const { method, requestHeaders: headers, requestBody: body, entry } = exchange;
      const answer = await client.send({ method, url, headers, body, signal, entry, repeatable: method === 'GET' });
      const text = await readText(answer.content, LARGEST_ANSWER, tooLarge);
      return { status: answer.status, headers: answer.headers, body: text };
    }).catch((error: unknown) => {
      throw client.explain(error, url);
    });
  }

  private clientFor({ origin }: URL): OriginClient {
    const { http, timeline, machine } = this.setting;
    const client = this.clients.get(origin) ?? new OriginClient(origin, http, timeline, machine);
    this.clients.set(origin, client);
    return client;
  }
}

function issuedIn(body: string): { name: string; value: string }[] {
  return Array.from(body.matchAll(ISSUED_SECRET), ([, name = '', quoted, encoded = '']) => ({
    name,
    value:
      quoted?.replace(/\\u(\w{4})|\\(.)/g, (_, hex?: string, plain = '') =>
        hex ? String.fromCharCode(parseInt(hex, 16)) : (plain as string),
      ) ?? unescape(encoded),
  }));
}
