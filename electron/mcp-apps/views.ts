// The MCP App views that are open. Each has an origin of its own, and reaches one server, through masking.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { Direction, RpcMessage, Timeline } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { isRecord, JsonNode, jsonObject, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import { DISPLAY_MODES, type OfferedFile, type OpenedView, type ViewTool } from '../../shared/requests/views.ts';
import type { CallResult } from '../../shared/traffic.ts';
import { waitAtMost } from '../base/waiting.ts';
import type { LiveCapture } from '../capture/capture-library.ts';
import { VIEW_PRELUDE } from '../../shared/views.ts';
import { makeCall } from '../connections/call.ts';
import type { Connection } from '../connections/connection.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { Listed } from '../protocol/session.ts';
import type { Masker } from '../secrets/masker.ts';
import { schemasFor, secretsInMessage } from '../secrets/password-fields.ts';
import type { Origin } from '../secrets/placeholders.ts';
import { type Download, downloadsIn } from './view-downloads.ts';
import { viewPolicy } from './view-policy.ts';
import { declarationsOf, isCallableByViews, pageIn } from './view-resource.ts';
import { ViewTools } from './view-tools.ts';

export const VIEW_SCHEME = 'porthole-view';
/** The window gives a view a second. This is for a window that does not answer either. */
export const LONGEST_TEARDOWN = 2000;

/** The server behind a view, live or recorded. */
export interface ViewSource {
  uri: string;
  server: string;
  /** Where its messages are recorded. */
  bodies: LiveCapture['bodies'];
  /** That of its connection, which waits for the view's teardown. */
  beforeEnding: Connection['beforeEnding'];
  /** Aborts when its script is stopped. */
  ended?: AbortSignal;
  tool: JsonNode | undefined;
  toolArguments: string;
  masker: Masker;
  maskPage: (html: string) => string;
  timeline: Timeline;
  otherEndpoints: string[];
  /** What tells the passwords in a call of a tool that the page names. */
  findSchemas: (name: string, signal: AbortSignal) => Promise<JsonNode[]>;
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
  tools: ViewTools;
  /** Cancels the calls that the user has made of its tools. */
  calling: AbortController;
  offered: Download[];
}

/** Reaches the window, which has the frames. */
export interface ViewEvents {
  post: (viewId: string, text: string) => void;
  end: (viewId: string, reason: string) => void;
}

export function refusal(message: string): JsonNode {
  return JsonNode.of(JSON.stringify({ error: { code: -32602, message } }));
}

/** The page was given masked text, so what it sends back may hold placeholders, which `origin` vouches for. */
export function liveServer(
  run: ServerRun,
  origin: Origin,
): Pick<ViewSource, 'findSchemas' | 'findResource' | 'request'> {
  const findTool = async (name: string, signal: AbortSignal): Promise<Listed | undefined> => {
    const realName = JSON.parse(run.placeholders.resolve(JSON.stringify(name))) as string;
    return run.session.findTool(realName, signal);
  };
  return {
    findSchemas: async (name, signal) => schemasFor(await findTool(name, signal), run.session.listedTools),
    findResource: async (uri, signal) =>
      (await run.session.list('resources', { signal })).find(({ value }) => value.uri === uri)?.exact(),
    async request(method, params, signal) {
      if (method === 'tools/call') {
        const name = JsonNode.of(params).get('name')?.string ?? '';
        const tool = await findTool(name, signal);
        if (!tool) return refusal(`The server does not list the tool ${name}.`);
        if (!isCallableByViews(tool.exact())) return refusal(`The tool ${name} is not offered to views.`);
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
  const schemas = name === undefined ? [] : await source.findSchemas(name, closing.signal).catch(() => []);
  source.masker.learn(secretsInMessage(params.raw, schemas));
}

export class Views {
  private readonly open = new Map<string, View>();

  constructor(private readonly events?: ViewEvents) {}

  async add(source: ViewSource): Promise<OpenedView> {
    const { uri, masker } = source;
    const closing = new AbortController();
    const { html, csp, modes } = pageIn(
      await source.request('resources/read', JSON.stringify({ uri }), closing.signal),
      uri,
    );
    // A view need not be listed, and its server need not have a list.
    const listed = declarationsOf(
      csp ? undefined : await source.findResource(uri, closing.signal).catch(() => undefined),
    );
    const declaredModes = modes ?? listed.modes;
    const { header, allowed, refused } = viewPolicy(csp ?? listed.csp, source.otherEndpoints);
    const viewId = randomUUID();
    const page = source
      .maskPage(html)
      .replace(/^\uFEFF?\s*(<!doctype[^>]*>)?/i, (_, doctype = '<!doctype html>') => `${doctype}${VIEW_PRELUDE}`);
    source.ended?.throwIfAborted();
    const closed = once(closing.signal, 'abort');
    const tearDown = (): Promise<unknown> => {
      this.events?.end(viewId, 'Its server has been stopped.');
      return waitAtMost(LONGEST_TEARDOWN, closed);
    };
    source.beforeEnding.add(tearDown);
    void closed.then(() => source.beforeEnding.delete(tearDown));
    this.open.set(viewId, {
      source,
      html: page,
      policy: header,
      closing,
      noted: Promise.resolve(),
      tools: new ViewTools((text) => this.events?.post(viewId, text), masker, closing.signal),
      calling: new AbortController(),
      offered: [],
    });
    return {
      viewId,
      url: `${VIEW_SCHEME}://${viewId}/`,
      server: masker.mask(source.server),
      modes:
        declaredModes?.type === 'array'
          ? DISPLAY_MODES.filter((mode) => declaredModes.items.some(({ string }) => string === mode))
          : undefined,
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
      const message = JsonNode.of(text);
      if (dir === 'in') await learnFromPage(view, message);
      const entry = view.source.timeline.message({ dir, text, value: value as RpcMessage, note: 'app' });
      view.tools.hear(dir, message, entry);
    });
  }

  async request(viewId: string, method: string, params: string): Promise<string> {
    const { source, closing } = await this.caughtUp(viewId);
    if (jsonObjectProblem(params)) throw new Failure('input', "A view's params have to be a JSON object.");
    const reply = await source.request(method, params, closing.signal).catch((error: unknown) => {
      const { message, details } = asFailure(error);
      return details.rpc ? JsonNode.of(jsonObject([['error', details.rpc.json]])) : refusal(message);
    });
    return source.masker.maskJson(reply.raw);
  }

  async mask(viewId: string, text: string): Promise<string> {
    return (await this.caughtUp(viewId)).source.masker.mask(text);
  }

  async listTools(viewId: string): Promise<ViewTool[]> {
    const { source, tools } = await this.caughtUp(viewId);
    return (await tools.list()).map(({ raw }) => {
      const tool = JsonNode.of(source.masker.maskJson(raw));
      return {
        name: tool.get('name')?.string ?? '',
        description: tool.get('description')?.string,
        definition: tool.raw,
        inputSchema: tool.get('inputSchema')?.raw ?? '{"type":"object"}',
      };
    });
  }

  async callTool(viewId: string, name: string, toolArguments: string): Promise<CallResult> {
    const { source, tools, calling } = await this.caughtUp(viewId);
    tools.admit(name, toolArguments);
    return source.bodies.result((await tools.call(name, toolArguments, calling.signal)).entry);
  }

  async toolsOf(viewId: string): Promise<ViewTools> {
    return (await this.caughtUp(viewId)).tools;
  }

  async cancelCalls(viewId: string): Promise<void> {
    const view = await this.caughtUp(viewId);
    view.calling.abort(cancelled());
    view.calling = new AbortController();
  }

  async offerDownload(viewId: string, contents: string): Promise<OfferedFile[]> {
    const view = await this.caughtUp(viewId);
    const { source, closing } = view;
    view.offered = await downloadsIn(JsonNode.of(contents), source.masker, (uri) =>
      source.request('resources/read', JSON.stringify({ uri }), closing.signal),
    );
    return view.offered.map(({ file }) => file);
  }

  offered(viewId: string, index: number): { name: string; bytes: Buffer } {
    const { file, bytes } = this.open.get(viewId)?.offered[index] ?? {};
    if (!file || !bytes) throw new Failure('state', 'The view no longer offers this file.');
    return { name: file.name, bytes };
  }

  close(viewId: string): void {
    this.open.get(viewId)?.closing.abort(new Failure('cancelled', 'The view was closed.'));
    this.open.delete(viewId);
  }

  get ids(): string[] {
    return [...this.open.keys()];
  }

  /** The view, once its messages so far are recorded and their secrets known. */
  private async caughtUp(viewId: string): Promise<View> {
    const view = this.open.get(viewId);
    if (!view) throw new Failure('closed', 'This view has been closed.');
    await view.noted;
    return view;
  }
}
