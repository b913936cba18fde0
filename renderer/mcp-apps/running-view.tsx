// One open view. A frame loses its page when it leaves the document, so a view has an element and a React root of
// its own, which are moved whole: to its place on a page, over the window, or out of sight.
import { createRoot } from 'react-dom/client';
import { createStore } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import type { OpenedView } from '../../shared/requests/views.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask, problemOf } from '../bridge.ts';
import { Guarded } from '../ui/Guarded.tsx';
import { useApp } from '../workbench/app-store.ts';
import type { Display } from './host-context.ts';
import { openViews } from './open-views.ts';
import { ViewFigure } from './ViewFigure.tsx';
import { ViewHost } from './view-host.ts';
import { floats, type Mode, type ViewState } from './view-state.ts';
import { windowLink } from './window-link.ts';

const MOST_MESSAGES_KEPT = 20;

export type Wanted = Input<'openView'>;

export interface Ending {
  result?: Input<'getViewResult'>;
  problem?: Problem;
}

export class RunningView {
  readonly element = Object.assign(document.createElement('div'), { className: 'app-home' });
  readonly store = createStore<ViewState>(() => ({
    mode: 'inline',
    modes: ['inline'],
    width: 'fit',
    said: [],
  }));
  private readonly root = createRoot(this.element);
  private readonly opening: Promise<OpenedView | void>;
  private readonly captureId: string | undefined;
  private slot: HTMLElement | undefined;
  private host: ViewHost | undefined;
  private ending: Ending | undefined;
  /** The user has sent it back inline, so it may not take the window again by itself. */
  private wasSentBack = false;
  private listing: 'now' | 'again' | undefined;
  private isOffering = false;
  private messages = 0;

  constructor(
    readonly call: string,
    readonly wanted: Wanted,
  ) {
    this.captureId = this.server?.captureId;
    document.body.append(this.element);
    this.place();
    this.store.subscribe(() => this.place());
    this.root.render(
      <Guarded>
        <ViewFigure view={this} />
      </Guarded>,
    );
    this.opening = ask('openView', wanted).then(
      (opened) => (this.set({ opened }), opened),
      (error: unknown) => this.fail(problemOf(error)),
    );
  }

  get state(): ViewState {
    return this.store.getState();
  }

  /** The main process says when a script's server goes. */
  get hasLostServer(): boolean {
    return 'serverId' in this.wanted && (!this.server?.session || this.server.captureId !== this.captureId);
  }

  set(changes: Partial<ViewState>): void {
    this.store.setState(changes);
  }

  /** Gives the function that takes it out again. */
  showIn(slot: HTMLElement, fills: boolean): () => void {
    const isStage = slot.closest('dialog') !== null;
    this.slot = slot;
    this.set({ slot: { fills, isStage } });
    return () => {
      if (this.slot !== slot) return;
      this.slot = undefined;
      this.element.style.setProperty('--last-width', `${slot.clientWidth}px`);
      this.element.style.setProperty('--last-height', `${slot.clientHeight}px`);
      this.set({ slot: undefined, mode: this.state.mode === 'pip' ? 'pip' : 'inline' });
    };
  }

  /** The first ending counts. */
  finish(ending: Ending): void {
    if (this.ending || !(ending.result ?? ending.problem)) return;
    this.ending = ending;
    void this.deliver();
  }

  /** The user's choice. */
  choose(mode: Mode): void {
    this.wasSentBack = mode === 'inline';
    if (mode !== 'inline') for (const other of this.othersFloating) other.choose('inline');
    this.set({ mode, wantedMode: undefined });
    this.focus();
  }

  focus(): void {
    this.element.querySelector('figure')?.focus();
  }

  post(text: string): void {
    this.host?.post(text);
  }

  /** It is out of sight at once, and gone once its page has had a moment to tidy up. */
  async close(reason: string): Promise<void> {
    if (this.state.closed) return;
    this.state.download?.answer(false);
    if (this.element.contains(document.activeElement)) this.slot?.focus();
    this.set({ closed: reason });
    const opened = await this.opening;
    await this.host?.tearDown(reason);
    this.root.unmount();
    this.element.remove();
    if (opened) await ask('closeView', { viewId: opened.viewId }).catch(() => {});
  }

  /** For the frame's `ref`. */
  readonly start = (frame: HTMLIFrameElement | null): void => {
    const { opened, closed } = this.state;
    if (!frame || !opened || closed) return;
    const { viewId } = opened;
    const showMasked = (change: (masked: string) => Partial<ViewState>) => (text: string) =>
      void ask('maskViewText', { viewId, text }).then(
        (masked) => this.set(change(masked)),
        () => {},
      );
    this.host = new ViewHost(frame, { ...opened, ...this.display }, windowLink(opened), {
      resized: (height) => this.set({ height }),
      offersLink: showMasked((link) => ({ link })),
      says: showMasked((text) => ({
        said: [...this.state.said, { id: ++this.messages, text }].slice(-MOST_MESSAGES_KEPT),
      })),
      givesContext: showMasked((text) => ({ context: text ? { text } : undefined })),
      stopped: (hint) => this.fail({ code: 'limit', message: 'The view was closed.', hint }),
      declares: ({ availableDisplayModes }) =>
        this.set({ modes: [...new Set<Mode>(['inline', ...(opened.modes ?? availableDisplayModes ?? [])])] }),
      toolsChanged: () => void this.listTools(viewId),
      asksForMode: (mode) => this.grant(mode),
      asksToClose: () => void this.close('The view asked to be closed.'),
      offersDownload: (contents) => this.offerDownload(viewId, contents),
    });
    void this.deliver();
  };

  private get server(): ServerState | undefined {
    const { wanted } = this;
    return useApp.getState().servers.find(({ profile }) => 'serverId' in wanted && profile.id === wanted.serverId);
  }

  private get othersFloating(): RunningView[] {
    return [...openViews.values()].filter((other) => other !== this && floats(other.state));
  }

  private get display(): Display {
    const { mode, slot, width } = this.state;
    return {
      mode,
      modes: slot?.isStage ? ['inline', 'fullscreen'] : ['inline', 'fullscreen', 'pip'],
      fills: floats(this.state) || slot?.fills,
      isPhone: width === 'phone',
    };
  }

  private place(): void {
    const { element, slot, state } = this;
    const where = floats(state) ? state.mode : slot && !state.closed ? 'inline' : 'away';
    const parent = (where === 'inline' && slot) || document.body;
    if (element.parentElement !== parent && element.isConnected) parent.moveBefore(element, null);
    element.dataset.where = where;
    element.inert = where === 'away';
    // What is covered cannot be reached by Tab either. Dialogs still can.
    const covered = document.querySelector('.app-home[data-where="fullscreen"]') !== null;
    document.getElementById('root')?.toggleAttribute('inert', covered);
    if (where !== 'away') this.host?.show(this.display);
  }

  private grant(mode: Mode): Mode {
    const { modes, slot, mode: current } = this.state;
    const isPossible = modes.includes(mode) && this.display.modes?.includes(mode);
    if (mode === current || !isPossible || (!slot && mode !== 'inline')) return current;
    const intrudes = this.wasSentBack || this.othersFloating.length > 0 || document.querySelector(':modal');
    if (mode !== 'inline' && !slot?.isStage && intrudes) this.set({ wantedMode: mode });
    else this.set({ mode, wantedMode: undefined });
    return this.state.mode;
  }

  private async deliver(): Promise<void> {
    const { host, ending: { result, problem } = {} } = this;
    try {
      if (host && result) {
        await host.finish({ result: await ask('getViewResult', result) });
        this.set({ hasResult: true });
      } else if (problem) await host?.finish({ reason: problem.message });
    } catch (error) {
      this.fail(problemOf(error));
    }
  }

  /** One listing at a time, however often the view says that its list has changed. */
  private async listTools(viewId: string): Promise<void> {
    if (this.listing) return void (this.listing = 'again');
    do {
      this.listing = 'now';
      const tools = await ask('listViewTools', { viewId }).then(
        (listed) => ({ listed }),
        (error: unknown) => ({ listed: [], problem: problemOf(error) }),
      );
      this.set({ tools });
    } while (this.listing !== 'now' && !this.state.closed);
    this.listing = undefined;
  }

  /** One at a time, so that the files do not change under the user's hand. */
  private async offerDownload(viewId: string, contents: string): Promise<boolean> {
    if (this.isOffering || this.state.closed) return false;
    this.isOffering = true;
    try {
      const files = await ask('offerDownload', { viewId, contents });
      return await new Promise((answer) => this.set({ download: { files, answer }, refusedDownload: undefined }));
    } catch (error) {
      this.set({ refusedDownload: problemOf(error).message });
      return false;
    } finally {
      this.isOffering = false;
      this.set({ download: undefined });
    }
  }

  private fail(problem: Problem): void {
    this.set({ problem });
    void this.close(problem.message);
  }
}
