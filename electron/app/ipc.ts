// The only place that touches ipcMain: every request is checked for its sender, then its payload.
import { type BrowserWindow, type IpcMain, ipcMain } from 'electron';
import { Failure, invalidOptions, toProblem } from '../../shared/failure.ts';
import {
  type Answer,
  type Change,
  type Events,
  type Input,
  type Operation,
  type Output,
  REQUESTS,
} from '../../shared/ipc.ts';
import { issuesOf } from '../../shared/options.ts';
import type { AppState } from '../../shared/servers.ts';
import { APP_ORIGIN } from '../../shared/traffic.ts';

const FRAME = 16;

export type Handlers = { [Name in Operation]: (input: Input<Name>) => Output<Name> | Promise<Output<Name>> };

type Mask = (text: string) => string;

function serve(ipc: IpcMain, window: BrowserWindow, handlers: Partial<Handlers>, mask: Mask): void {
  ipc.handle('request', async ({ sender, senderFrame }, name: unknown, payload: unknown): Promise<Answer<unknown>> => {
    try {
      const trusted =
        sender === window.webContents && senderFrame === sender.mainFrame && senderFrame.origin === APP_ORIGIN;
      if (!trusted || typeof name !== 'string' || !Object.hasOwn(handlers, name))
        throw new Failure('input', 'This request is not allowed.');
      const parsed = REQUESTS[name as Operation].safeParse(payload);
      if (!parsed.success) throw invalidOptions(issuesOf(parsed.error));
      return { value: await (handlers[name as Operation] as (input: unknown) => unknown)(parsed.data) };
    } catch (error) {
      return { problem: toProblem(error, mask) };
    }
  });
}

export function serveRequests(window: BrowserWindow, handlers: Handlers, mask: Mask): void {
  serve(ipcMain, window, handlers, mask);
}

/** For a further window. Its requests end here, and never reach the main window's handlers. */
export function serveOnly(window: BrowserWindow, handlers: Partial<Handlers>, mask: Mask): void {
  serve(window.webContents.ipc, window, handlers, mask);
}

export function sendEvent<Name extends keyof Events>(
  window: BrowserWindow | undefined,
  name: Name,
  payload: Events[Name],
): void {
  if (window && !window.isDestroyed()) window.webContents.send(`event:${name}`, payload);
}

/** Coalesces changes: the first goes out at once, and later ones at most once a frame. */
export class EventSender {
  private stateIsStale = false;
  private readonly grown = new Set<string>();
  private readonly changes = new Map<string, Change>();
  private scheduled = false;
  private sentAt = 0;

  constructor(
    private readonly window: () => BrowserWindow | undefined,
    private readonly state: () => AppState,
  ) {}

  stateChanged(): void {
    this.stateIsStale = true;
    this.schedule();
  }

  trafficChanged(captureId: string): void {
    this.grown.add(captureId);
    this.schedule();
  }

  announce(change: Change): void {
    this.changes.set(JSON.stringify(change), change);
    this.schedule();
  }

  private schedule(): void {
    if (this.scheduled) return;
    this.scheduled = true;
    setTimeout(() => this.flush(), Math.max(0, this.sentAt + FRAME - performance.now()));
  }

  private flush(): void {
    this.scheduled = false;
    this.sentAt = performance.now();
    const window = this.window();
    if (this.stateIsStale) sendEvent(window, 'state', this.state());
    if (this.grown.size > 0) sendEvent(window, 'traffic', [...this.grown]);
    for (const [name, payload] of this.changes.values()) sendEvent(window, name, payload);
    this.stateIsStale = false;
    this.grown.clear();
    this.changes.clear();
  }
}
