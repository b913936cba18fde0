// The host's side of one MCP App view. Whatever the view asks of its server goes through its `ViewLink`.
import './without-eval.ts';
import {
  AppBridge,
  type McpUiHostContext,
  type McpUiStyles,
  PostMessageTransport,
} from '@modelcontextprotocol/ext-apps/app-bridge';
import packageJson from '../../package.json' with { type: 'json' };
import type { OpenedView } from '../../shared/requests/views.ts';
import type { ViewLink } from './view-link.ts';

const MOST_MESSAGES_A_SECOND = 500;
const LARGEST_MESSAGE = 20_000_000;
export const TALLEST = 2000;

const COLOURS = {
  '--color-background-primary': '--background',
  '--color-background-secondary': '--sidebar',
  '--color-background-info': '--selection',
  '--color-background-warning': '--warning-wash',
  '--color-background-danger': '--error-wash',
  '--color-text-primary': '--text',
  '--color-text-secondary': '--dim',
  '--color-text-info': '--accent',
  '--color-text-success': '--ok',
  '--color-text-warning': '--warning',
  '--color-text-danger': '--error',
  '--color-border-primary': '--edge',
  '--color-border-secondary': '--line',
  '--color-ring-primary': '--accent',
};

export interface ViewListener {
  resized: (height: number) => void;
  /** The user decides whether it is opened. */
  offersLink: (url: string) => void;
  says: (text: string) => void;
  /** The view has been cut off, for this reason. */
  stopped: (reason: string) => void;
}

interface HostedView extends Pick<OpenedView, 'tool' | 'toolArguments'> {
  /** The frame's height is the page's to decide, and not the view's. */
  fills?: boolean;
}

const darkness = matchMedia('(prefers-color-scheme: dark)');

function contextOf(frame: HTMLIFrameElement, { tool, fills }: HostedView): McpUiHostContext {
  const style = getComputedStyle(document.documentElement);
  const variables = Object.entries(COLOURS).map(([name, ours]) => [name, style.getPropertyValue(ours)]);
  return {
    toolInfo: tool === undefined ? undefined : ({ tool: JSON.parse(tool) as unknown } as McpUiHostContext['toolInfo']),
    theme: darkness.matches ? 'dark' : 'light',
    styles: { variables: Object.fromEntries(variables) as McpUiStyles },
    displayMode: 'inline',
    availableDisplayModes: ['inline'],
    containerDimensions: {
      width: frame.clientWidth,
      ...(fills ? { height: frame.clientHeight } : { maxHeight: TALLEST }),
    },
    locale: navigator.language,
    platform: 'desktop',
  };
}

export class ViewHost {
  private readonly bridge: AppBridge;
  private readonly initialized: Promise<unknown>;
  private readonly closing = new AbortController();
  private second = { began: 0, messages: 0 };

  /** Listens first, and only then loads the page, whose first message must not be missed. */
  constructor(
    frame: HTMLIFrameElement,
    view: HostedView,
    private readonly link: ViewLink,
    private readonly listener: ViewListener,
  ) {
    const bridge = (this.bridge = new AppBridge(
      null,
      { name: 'Porthole', version: packageJson.version },
      {
        serverTools: {},
        serverResources: {},
        logging: {},
        openLinks: {},
        message: { text: {} },
        updateModelContext: { text: {}, structuredContent: {} },
      },
      { hostContext: contextOf(frame, view) },
    ));
    bridge.oncalltool = (params) => this.forward('tools/call', params);
    bridge.onreadresource = (params) => this.forward('resources/read', params);
    bridge.onlistresources = (params) => this.forward('resources/list', params);
    bridge.onlistresourcetemplates = (params) => this.forward('resources/templates/list', params);
    bridge.onupdatemodelcontext = async () => ({});
    bridge.onopenlink = async ({ url }) => {
      const isWeb = /^https?:\/\//i.test(url);
      if (isWeb) listener.offersLink(url);
      return { isError: !isWeb };
    };
    // There is no model here, so the user reads it.
    Object.assign(bridge, {
      onmessage: async ({ content }) => {
        listener.says(content.map((block) => (block.type === 'text' ? block.text : `(${block.type})`)).join('\n'));
        return {};
      },
    } satisfies Pick<AppBridge, 'onmessage'>);
    bridge.addEventListener('sizechange', ({ height }) => height !== undefined && listener.resized(height));
    this.initialized = new Promise((resolve) => bridge.addEventListener('initialized', resolve)).then(() =>
      bridge.sendToolInput({ arguments: JSON.parse(view.toolArguments) as Record<string, unknown> }),
    );

    const { signal } = this.closing;
    const refresh = (): void =>
      void this.initialized.then(() => signal.aborted || bridge.setHostContext(contextOf(frame, view)));
    const observer = new ResizeObserver(refresh);
    observer.observe(frame);
    signal.addEventListener('abort', () => observer.disconnect());
    darkness.addEventListener('change', refresh, { signal });
    void bridge.connect(this.transportTo(frame.contentWindow as Window)).then(() => link.load(frame));
  }

  /** `result` is JSON. */
  async finish(ending: { result: string } | { reason: string }): Promise<void> {
    await this.initialized;
    if (this.closing.signal.aborted) return;
    if ('reason' in ending) await this.bridge.sendToolCancelled(ending);
    else await this.bridge.sendToolResult(JSON.parse(ending.result) as Parameters<AppBridge['sendToolResult']>[0]);
  }

  close(): void {
    this.closing.abort();
    void this.bridge.close();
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
    return true;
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
