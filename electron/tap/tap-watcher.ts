// Notices taps by their capture files, so that the app needs no port to be told on.
import { existsSync, mkdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import type { LiveTap } from '../../shared/configs.ts';
import type { CaptureLibrary } from '../capture/capture-library.ts';
import { isWrittenByAnother } from '../capture/capture-folder.ts';
import { readHeader } from '../capture/capture.ts';
import { hasEnded, TAP_SUFFIX, tapCaptures } from './tap-files.ts';

const CHECK_INTERVAL = 500;
const HEADER_PATIENCE = 30_000;
const MOST_AT_START = 100;

export class TapWatcher {
  private readonly known = new Set<string>();
  private readonly live = new Map<string, LiveTap>();
  /** Files whose header is still to come. Windows and macOS tell of no write until the tap closes its file. */
  private readonly awaited = new Map<string, { since: number }>();
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly dataFolder: string,
    private readonly captures: CaptureLibrary,
    private readonly onChange: () => void,
  ) {}

  get taps(): LiveTap[] {
    return [...this.live.values()];
  }

  /** Returns the function that stops it. */
  start(): () => void {
    const folder = join(this.dataFolder, 'captures');
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const watcher = watch(folder, { persistent: false }, (event, name) => {
      if (name && event === 'rename' && !existsSync(join(folder, name))) this.noticeGone(join(folder, name));
      else if (name?.endsWith(TAP_SUFFIX)) this.notice(join(folder, name));
    }).on('error', () => {});
    for (const path of tapCaptures(this.dataFolder).slice(0, MOST_AT_START).toReversed()) this.notice(path);
    return () => {
      watcher.close();
      clearTimeout(this.timer);
    };
  }

  private isLive(path: string): boolean {
    try {
      return isWrittenByAnother(readHeader(path)) && !hasEnded(path);
    } catch {
      return false;
    }
  }

  private notice(path: string): void {
    if (this.known.has(path)) return;
    try {
      const { captures } = this;
      const { name } = readHeader(path);
      const listed = captures.list().find(({ id }) => captures.describe(id).path === path);
      const captureId = listed?.id ?? captures.addFile(path);
      if (this.isLive(path)) this.live.set(path, { captureId, name });
    } catch {
      if (!this.awaited.has(path)) this.awaited.set(path, { since: Date.now() });
      return this.checkSoon();
    }
    this.awaited.delete(path);
    this.known.add(path);
    this.onChange();
    this.checkSoon();
  }

  /** Taps prune too. */
  private noticeGone(path: string): void {
    this.captures.markGone(path);
    this.onChange();
  }

  private checkSoon(): void {
    if (this.timer || this.live.size + this.awaited.size === 0) return;
    this.timer = setTimeout(() => {
      this.timer = undefined;
      for (const [path, { since }] of this.awaited) {
        this.notice(path);
        if (Date.now() - since > HEADER_PATIENCE) this.awaited.delete(path);
      }
      for (const path of this.live.keys()) if (!this.isLive(path) && this.live.delete(path)) this.onChange();
      this.checkSoon();
    }, CHECK_INTERVAL).unref();
  }
}
