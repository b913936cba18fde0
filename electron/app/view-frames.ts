// Serves the frames of MCP App views, and keeps each on its own origin.
import { type BrowserWindow, protocol } from 'electron';
import { VIEW_SCHEME, Views } from '../mcp-apps/views.ts';

export class ViewFrames {
  readonly views = new Views();

  constructor(private readonly window: BrowserWindow) {
    const { webContents } = window;
    protocol.handle(VIEW_SCHEME, ({ url }) => this.views.respond(url));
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

  /** Nothing that a view stored outlives it. */
  async close(viewId: string): Promise<void> {
    this.views.close(viewId);
    await this.window.webContents.session.clearStorageData({ origin: `${VIEW_SCHEME}://${viewId}` });
  }
}
