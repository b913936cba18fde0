// Serves the frames of MCP App views, and keeps each on its own origin and to the sites that it declares.
import { type BrowserWindow, protocol, session } from 'electron';
import { Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import type { Input } from '../../shared/ipc.ts';
import type { StepView } from '../../shared/requests/views.ts';
import { deferred, type Deferred, unlessAborted, waitAtMost, withDeadline } from '../base/waiting.ts';
import { LONGEST_TEARDOWN, VIEW_SCHEME, Views } from '../mcp-apps/views.ts';
import type { AppTools } from '../scripts/app-steps.ts';
import { sendEvent } from './ipc.ts';
import type { ViewGateway } from './view-gateway.ts';

const LONGEST_START = 15_000;

const notStarted = (): Failure =>
  new Failure('timeout', `The App did not start in ${formatDuration(LONGEST_START)}.`, {
    hint: 'It has to send ui/notifications/initialized. Its messages are the app: rows of Traffic.',
  });

export class ViewFrames {
  readonly views: Views;
  private gateway: Promise<ViewGateway> | undefined;
  /** Present once the window is closing. */
  private allClosed: Deferred<void> | undefined;
  /** For the steps' views that the window has been asked for, by ticket. */
  private readonly wanted = new Map<number, Deferred<string>>();
  private tickets = 0;

  constructor(private readonly window: BrowserWindow) {
    const { webContents } = window;
    const end = (viewId: string, reason: string): void => sendEvent(window, 'viewEnded', { viewId, reason });
    this.views = new Views({ post: (viewId, text) => sendEvent(window, 'viewMessage', { viewId, text }), end });
    window.on('close', (event) => {
      if (this.allClosed || this.views.ids.length === 0) return;
      event.preventDefault();
      this.allClosed = deferred();
      for (const viewId of this.views.ids) end(viewId, 'The window is closing.');
      void waitAtMost(LONGEST_TEARDOWN, this.allClosed.promise).then(() => window.isDestroyed() || window.close());
    });
    protocol.handle(VIEW_SCHEME, async ({ url }) => {
      await (this.gateway ??= this.routeThroughGateway());
      return this.views.respond(url);
    });
    // Frames inside a view are left to its policy.
    webContents.on('will-frame-navigate', (event) => {
      const { frame, url } = event;
      if (frame?.parent === webContents.mainFrame && frame.url.startsWith(`${VIEW_SCHEME}:`) && url !== frame.url)
        event.preventDefault();
    });
    webContents.on('did-navigate', () => {
      for (const viewId of this.views.ids) void this.close(viewId);
    });
  }

  async openApp(view: StepView, signal: AbortSignal): Promise<AppTools> {
    const [ticket, started] = [++this.tickets, deferred<string>()];
    this.wanted.set(ticket, started);
    sendEvent(this.window, 'stepViewWanted', { ...view, ticket });
    const viewId = await withDeadline(LONGEST_START, signal, notStarted, (limited) =>
      unlessAborted(started.promise, limited),
    ).finally(() => this.wanted.delete(ticket));
    return this.views.toolsOf(viewId);
  }

  reportStepView({ ticket, viewId, reason }: Input<'reportStepView'>): void {
    const hint = 'Run the step that shows it again.';
    if (viewId) this.wanted.get(ticket)?.resolve(viewId);
    else this.wanted.get(ticket)?.reject(new Failure('closed', `The App is not open. ${reason}`, { hint }));
  }

  private async routeThroughGateway(): Promise<ViewGateway> {
    const { ViewGateway } = await import('./view-gateway.ts');
    // This session loads nothing. It keeps the user's proxy settings, which the window's own is about to lose.
    const untouched = session.fromPartition('proxy-settings');
    // Like any session, it would fetch dictionaries.
    untouched.setSpellCheckerLanguages([]);
    const gateway = new ViewGateway((url) => untouched.resolveProxy(url));
    const own = this.window.webContents.session;
    // Only a request that its page's policy allows gets this far.
    const urls = ['http', 'https', 'ws', 'wss'].map((scheme) => `${scheme}://*/*`);
    own.webRequest.onBeforeRequest({ urls }, ({ url }, proceed) => {
      gateway.admit(url);
      proceed({});
    });
    // Chromium would otherwise go straight to loopback and link-local addresses.
    await own.setProxy({ proxyRules: await gateway.listen(), proxyBypassRules: '<-loopback>' });
    return gateway;
  }

  /** Nothing that a view stored outlives it. */
  async close(viewId: string): Promise<void> {
    this.views.close(viewId);
    if (this.views.ids.length === 0) void this.gateway?.then((gateway) => gateway.forgetAll());
    await this.window.webContents.session.clearStorageData({ origin: `${VIEW_SCHEME}://${viewId}` });
    if (this.views.ids.length === 0) this.allClosed?.resolve();
  }
}
