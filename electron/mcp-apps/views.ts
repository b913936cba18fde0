// The MCP App views that are open. Each has an origin of its own, and reaches one server, through masking.
import { randomUUID } from 'node:crypto';
import type { Direction, RpcMessage, Timeline } from '../../shared/entries.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { isRecord, JsonNode, jsonObject, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import type { OpenedView } from '../../shared/requests/views.ts';
import { makeCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { Masker } from '../secrets/masker.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import type { Origin } from '../secrets/placeholders.ts';
import { viewPolicy } from './view-policy.ts';
import { isCallableByViews, pageIn } from './view-resource.ts';

export const VIEW_SCHEME = 'porthole-view';

/** No policy covers WebRTC, so it is taken away before the page's own code runs. */
const PRELUDE = '<script>delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;</script>';

/** The server behind a view, live or recorded. */
export interface ViewSource {
  uri: string;
  tool: JsonNode | undefined;
  toolArguments: string;
  masker: Masker;
  maskPage: (html: string) => string;
  timeline: Timeline;
  otherEndpoints: string[];
  /** The definition of a tool that the page names. */
  findTool: (name: string, signal: AbortSignal) => Promise<JsonNode | undefined>;
  /** A resource's entry in the server's list. */
  findResource: (uri: string, signal: AbortSignal) => Promise<JsonNode | undefined>;
  /** Gives the whole reply, not masked. */
  request: (method: string, params: string, signal: AbortSignal) => Promise<JsonNode>;
}

interface View {
  source: ViewSource;
  html: string;
  policy: string;
  closing: AbortController;
  /** Settles once the page's messages so far are recorded. */
  noted: Promise<unknown>;
}

export function refusal(message: string): JsonNode {
  return JsonNode.of(JSON.stringify({ error: { code: -32602, message } }));
}

/** The page was given masked text, so what it sends back may hold placeholders, which `origin` vouches for. */
export function liveServer(run: ServerRun, origin: Origin): Pick<ViewSource, 'findTool' | 'findResource' | 'request'> {
  const findTool: ViewSource['findTool'] = async (name, signal) => {
    const realName = JSON.parse(run.placeholders.resolve(JSON.stringify(name))) as string;
    return (await run.session.findTool(realName, signal))?.exact();
  };
  return {
    findTool,
    findResource: async (uri, signal) =>
      (await run.session.list('resources', { signal })).find(({ value }) => value.uri === uri)?.exact(),
    async request(method, params, signal) {
      if (method === 'tools/call') {
        const name = JsonNode.of(params).get('name')?.string ?? '';
        const tool = await findTool(name, signal);
        if (!tool) return refusal(`The server does not list the tool ${name}.`);
        if (!isCallableByViews(tool)) return refusal(`The tool ${name} is not offered to views.`);
      }
      return JsonNode.of((await makeCall(run, { method, params, origin }, { signal })).text);
    },
  };
}

/** What the page says to Porthole is recorded before it becomes a call, so its secrets are learned here. */
async function learnFromPage({ source, closing }: View, message: JsonNode): Promise<void> {
  const params = message.get('params');
  if (!params) return;
  const name = message.get('method')?.string === 'tools/call' ? params.get('name')?.string : undefined;
  const tool = name === undefined ? undefined : await source.findTool(name, closing.signal).catch(() => undefined);
  source.masker.learn(secretsInMessage(params.raw, tool?.get('inputSchema')));
}

export class Views {
  private readonly open = new Map<string, View>();

  async add(source: ViewSource): Promise<OpenedView> {
    const { uri, masker } = source;
    const closing = new AbortController();
    const { html, csp } = pageIn(await source.request('resources/read', JSON.stringify({ uri }), closing.signal), uri);
    // A view need not be listed, and its server need not have a list.
    const listed = csp ? undefined : await source.findResource(uri, closing.signal).catch(() => undefined);
    const { header, allowed, refused } = viewPolicy(csp ?? listed?.get('_meta', 'ui', 'csp'), source.otherEndpoints);
    const viewId = randomUUID();
    const page = source
      .maskPage(html)
      .replace(/^\uFEFF?\s*(<!doctype[^>]*>)?/i, (_, doctype = '<!doctype html>') => `${doctype}${PRELUDE}`);
    this.open.set(viewId, { source, html: page, policy: header, closing, noted: Promise.resolve() });
    return {
      viewId,
      url: `${VIEW_SCHEME}://${viewId}/`,
      tool: source.tool && masker.maskJson(source.tool.raw),
      toolArguments: masker.maskJson(source.toolArguments),
      allowed: allowed.map(masker.mask),
      refused: refused.map(masker.mask),
    };
  }

  respond(url: string): Response {
    const { host, pathname } = new URL(url);
    const view = pathname === '/' ? this.open.get(host) : undefined;
    if (!view) return new Response(null, { status: 404 });
    const headers = {
      'content-type': 'text/html; charset=utf-8',
      'content-security-policy': view.policy,
      'x-dns-prefetch-control': 'off',
      'referrer-policy': 'no-referrer',
      'cache-control': 'no-store',
    };
    return new Response(view.html, { headers });
  }

  note(viewId: string, dir: Direction, text: string): void {
    const value = tryParseJson(text);
    const view = this.open.get(viewId);
    if (!view || !isRecord(value)) return;
    view.noted = view.noted.then(async () => {
      if (dir === 'in') await learnFromPage(view, JsonNode.of(text));
      view.source.timeline.message({ dir, text, value: value as RpcMessage, note: 'app' });
    });
  }

  async request(viewId: string, method: string, params: string): Promise<string> {
    const view = this.open.get(viewId);
    if (!view || jsonObjectProblem(params)) throw new Failure('closed', 'This view has been closed.');
    const { source, closing, noted } = view;
    await noted;
    const reply = await source.request(method, params, closing.signal).catch((error: unknown) => {
      const { message, details } = asFailure(error);
      return details.rpc ? JsonNode.of(jsonObject([['error', details.rpc.json]])) : refusal(message);
    });
    return source.masker.maskJson(reply.raw);
  }

  close(viewId: string): void {
    this.open.get(viewId)?.closing.abort(new Failure('cancelled', 'The view was closed.'));
    this.open.delete(viewId);
  }

  get ids(): string[] {
    return [...this.open.keys()];
  }
}
