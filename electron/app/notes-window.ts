// The presenter's own window. It can read its notes and pass on a key, and nothing else.
import { type BrowserWindow, net, type Rectangle, screen, type Session, session } from 'electron';
import type { SpeakerView } from '../../shared/requests/scripts.ts';
import { APP_ORIGIN } from '../../shared/traffic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Handlers, sendEvent, serveOnly } from './ipc.ts';
import { createHardenedWindow } from './window.ts';

const SIZE = { width: 860, height: 560 };
const PAGE = `${APP_ORIGIN}/notes.html`;

/** In the middle of a display that the audience does not see, if there is one. */
function placeAwayFrom(stage: BrowserWindow): Rectangle {
  const shared = screen.getDisplayMatching(stage.getBounds());
  const others = screen.getAllDisplays().filter(({ id }) => id !== shared.id);
  const { workArea } = others.find(({ internal }) => internal) ?? others[0] ?? shared;
  const [width, height] = [Math.min(SIZE.width, workArea.width), Math.min(SIZE.height, workArea.height)];
  const [x, y] = [workArea.x + (workArea.width - width) / 2, workArea.y + (workArea.height - height) / 2];
  return { x: Math.round(x), y: Math.round(y), width, height };
}

/** It shares no storage with the main window, and reaches neither a capture's media, an App nor the network. */
function ownSession(): Session {
  const own = session.fromPartition('notes');
  if (own.protocol.isProtocolHandled('porthole')) return own;
  own.protocol.handle('porthole', ({ url }) =>
    url === PAGE || url.startsWith(`${APP_ORIGIN}/assets/`) ? net.fetch(url) : new Response(null, { status: 404 }),
  );
  return own;
}

export class NotesWindow {
  private window: BrowserWindow | undefined;
  private shown: SpeakerView | undefined;

  readonly handlers: Pick<Handlers, 'getSpeakerView' | 'pressPresenterKey'> = {
    getSpeakerView: () => this.shown,
    pressPresenterKey: ({ key }) => sendEvent(this.stage, 'presenterKey', key),
  };

  constructor(
    private readonly stage: BrowserWindow,
    private readonly workspace: Workspace,
  ) {
    stage.on('closed', () => this.close());
  }

  /** Without a view, the presentation is over. */
  show(view: SpeakerView | undefined): void {
    this.shown = view;
    if (view) sendEvent(this.window, 'scriptRunChanged', undefined);
    else this.close();
  }

  toggle(): void {
    if (this.window) return this.close();
    const { workspace } = this;
    if (!workspace.presenting) return;
    const window = createHardenedWindow(
      workspace.services.programFolder,
      { ...placeAwayFrom(this.stage), title: 'Speaker notes' },
      ownSession(),
    );
    this.window = window;
    window.removeMenu();
    window.on('closed', () => this.window === window && (this.window = undefined));
    serveOnly(window, this.handlers, (text) => workspace.mask(text));
    // Closing the window while it loads is no fault.
    window.loadURL(PAGE).catch(() => {});
  }

  private close(): void {
    this.window?.destroy();
    this.window = undefined;
  }
}
