// The host's side of one MCP App view. Whatever the view asks of its server goes through its `ViewLink`.
import './without-eval.ts';
import {
  AppBridge,
  type McpUiAppCapabilities,
  type McpUiDisplayMode,
  PostMessageTransport,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import packageJson from '../../package.json' with { type: 'json' };
import type { OpenedView } from '../../shared/requests/views.ts';
import { contextOf, darkness, type Display, TALLEST } from './host-context.ts';
import type { ViewLink } from './view-link.ts';

/** In characters, for a message or a context. */
const LONGEST_FOR_MODEL = 100_000;
const MOST_MESSAGES_A_SECOND = 500;
const LARGEST_MESSAGE = 20_000_000;
/** How long a view has to answer `ui/resource-teardown`. */
const TEARDOWN_TIME = 1000;

/** A view is offered only what has a listener. */
export interface ViewListener {
  resized: (height: number) => void;
  /** The user decides whether it is opened. */
  offersLink: (url: string) => void;
  says: (text: string) => void;
  /** Replaces its earlier context for the model. An empty one withdraws that. */
  givesContext: (text: string) => void;
  /** The view has been cut off, for this reason. */
  stopped: (reason: string) => void;
  declares?: (capabilities: McpUiAppCapabilities) => void;
  /** Also called when a view that has tools starts. */
  toolsChanged?: () => void;
  /** Gives the mode that the view is then in. */
  asksForMode?: (mode: McpUiDisplayMode) => McpUiDisplayMode;
  asksToClose?: () => void;
  /** Takes the JSON of the request's contents, and tells whether the user took them. */
  offersDownload?: (contents: string) => Promise<boolean>;
}

type HostedView = Pick<OpenedView, 'tool' | 'toolArguments'> & Display;

/** The view is told if it is too long, since the user has to be shown all that a model would get. */
function textForModel(content: { type: string; text?: string }[], structured?: object): string {
  const texts = content.map(({ type, text = '' }) => (type === 'text' ? text : `(${type})`));
  const text = [...texts, ...(structured ? [JSON.stringify(structured)] : [])].join('\n');
  if (text.length > LONGEST_FOR_MODEL) throw new Error(`Text for the model may have ${LONGEST_FOR_MODEL} characters.`);
  return text;
}

export class ViewHost {
  private readonly bridge: AppBridge;
  private readonly initialized: Promise<unknown>;
  private readonly closing = new AbortController();
  private isInitialized = false;
  private display: Display;
  private second = { began: 0, messages: 0 };

  /** Listens first, and only then loads the page, whose first message must not be missed. */
  constructor(
    private readonly frame: HTMLIFrameElement,
    private readonly view: HostedView,
    private readonly link: ViewLink,
    private readonly listener: ViewListener,
  ) {
    const { asksForMode, offersDownload } = listener;
    this.display = view;
    const bridge = (this.bridge = new AppBridge(
      null,
      { name: 'Porthole', version: packageJson.version },
      {
        serverTools: {},
        serverResources: {},
        logging: {},
        openLinks: {},
        ...(offersDownload && { downloadFile: {} }),
        message: { text: {} },
        updateModelContext: { text: {}, structuredContent: {} },
      },
      { hostContext: contextOf(frame, view.tool, view) },
    ));
    bridge.oncalltool = (params) => this.forward('tools/call', params);
    bridge.onreadresource = (params) => this.forward('resources/read', params);
    bridge.onlistresources = (params) => this.forward('resources/list', params);
    bridge.onlistresourcetemplates = (params) => this.forward('resources/templates/list', params);
    bridge.onupdatemodelcontext = async ({ content = [], structuredContent }) => {
      listener.givesContext(textForModel(content, structuredContent));
      return {};
    };
    bridge.onopenlink = async ({ url }) => {
      const isWeb = /^https?:\/\//i.test(url);
      if (isWeb) listener.offersLink(url);
      return { isError: !isWeb };
    };
    Object.assign(bridge, {
      onmessage: async ({ content }) => {
        listener.says(textForModel(content));
        return {};
      },
    } satisfies Pick<AppBridge, 'onmessage'>);
    if (asksForMode) bridge.onrequestdisplaymode = async ({ mode }) => ({ mode: asksForMode(mode) });
    if (offersDownload)
      bridge.ondownloadfile = async ({ contents }) => ({ isError: !(await offersDownload(JSON.stringify(contents))) });
    bridge.setNotificationHandler('notifications/tools/list_changed', () => listener.toolsChanged?.());
    bridge.addEventListener('requestteardown', () => listener.asksToClose?.());
    bridge.addEventListener(
      'sizechange',
      ({ height }) => height !== undefined && listener.resized(Math.max(40, Math.min(Math.ceil(height), TALLEST))),
    );
    this.initialized = new Promise((resolve) => bridge.addEventListener('initialized', resolve)).then(() =>
      this.begin(),
    );

    const { signal } = this.closing;
    const refresh = (): void => this.show(this.display);
    const observer = new ResizeObserver(refresh);
    observer.observe(frame);
    signal.addEventListener('abort', () => observer.disconnect());
    darkness.addEventListener('change', refresh, { signal });
    void bridge.connect(this.transportTo(frame.contentWindow as Window)).then(() => link.load(frame));
  }

  /** Tells the view what has changed about its place. */
  show(display: Display): void {
    this.display = display;
    if (this.isInitialized && !this.closing.signal.aborted)
      this.bridge.setHostContext(contextOf(this.frame, this.view.tool, display));
  }

  /** Sends a message that was made elsewhere, whose id is a string. Its answer goes only to the link's `note`. */
  post(text: string): void {
    void this.bridge.transport?.send(JSON.parse(text) as Parameters<PostMessageTransport['send']>[0]);
  }

  /** `result` is JSON. */
  async finish(ending: { result: string } | { reason: string }): Promise<void> {
    await this.initialized;
    if (this.closing.signal.aborted) return;
    if ('reason' in ending) await this.bridge.sendToolCancelled(ending);
    else await this.bridge.sendToolResult(JSON.parse(ending.result) as Parameters<AppBridge['sendToolResult']>[0]);
  }

  /** Closes once the view has answered, or has had its time. */
  async tearDown(reason: string): Promise<void> {
    if (this.isInitialized && !this.closing.signal.aborted)
      await this.bridge.teardownResource({ reason }, { timeout: TEARDOWN_TIME }).catch(() => {});
    this.close();
  }

  close(): void {
    this.closing.abort();
    void this.bridge.close();
  }

  private begin(): Promise<void> {
    const capabilities = this.bridge.getAppCapabilities() ?? {};
    this.isInitialized = true;
    this.show(this.display);
    this.listener.declares?.(capabilities);
    if (capabilities.tools) this.listener.toolsChanged?.();
    return this.bridge.sendToolInput({ arguments: JSON.parse(this.view.toolArguments) as Record<string, unknown> });
  }

  private transportTo(page: Window): PostMessageTransport {
    const { signal } = this.closing;
    const { origin } = this.link;
    window.addEventListener(
      'message',
      (event) => {
        if (event.source !== page) return;
        if (event.origin !== origin || !this.admits(event.data)) event.stopImmediatePropagation();
      },
      { signal },
    );
    const transport = new PostMessageTransport(page, page);
    transport.send = async (message) => {
      this.link.note?.('out', JSON.stringify(message));
      page.postMessage(message, origin === 'null' ? '*' : origin);
    };
    return transport;
  }

  private admits(message: unknown): boolean {
    const now = performance.now();
    if (now - this.second.began > 1000) this.second = { began: now, messages: 0 };
    if (++this.second.messages > MOST_MESSAGES_A_SECOND)
      return this.stop(`It sent more than ${MOST_MESSAGES_A_SECOND} messages in a second.`);
    if (typeof message !== 'object' || message === null || !('jsonrpc' in message)) return false;
    let text: string;
    try {
      text = JSON.stringify(message);
    } catch {
      return this.stop('It sent a message that is not JSON.');
    }
    if (text.length > LARGEST_MESSAGE) return this.stop('It sent a message of more than 20 MB.');
    this.link.note?.('in', text);
    return 'method' in message || !('id' in message) || typeof message.id !== 'string';
  }

  private stop(reason: string): false {
    this.close();
    this.listener.stopped(reason);
    return false;
  }

  private async forward<Result>(method: Parameters<ViewLink['request']>[0], params: object = {}): Promise<Result> {
    // Its progress token belongs to the view's own conversation with the host.
    const json = JSON.stringify({ ...params, _meta: undefined });
    const reply = await this.link.request(method, json);
    const { result, error } = JSON.parse(reply) as { result: Result; error?: { message?: string } };
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }
}
