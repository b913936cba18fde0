// Turns saves into reloads, one at a time. The window, the commands and the tap each say what a reload does.
import { once } from 'node:events';
import { relative } from 'node:path';
import { type FSWatcher, watch } from 'chokidar';
import { cancelled, Failure, messageOf } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { waitAtMost } from '../base/waiting.ts';
import { whenAborted } from '../process/launcher.ts';
import { Authorship } from './authorship.ts';
import { type BuildPlace, runBuild } from './build.ts';
import { isInside, type Sources, statOf } from './project.ts';
import { forgetCompiled } from './python-cache.ts';
import { watchListener } from './restarts.ts';
import { SourceFilter } from './source-filter.ts';

/** Saves that are closer together than this are one burst. */
const QUIET = 45;
/** After a save, an HTTP server is left this long to restart. One that reloads in place never does. */
const RESTART_PATIENCE = 1000;
/** A connection that is dropped this soon after a save was dropped by a restart. */
const RESTART_SPAN = 10_000;

export interface Cause {
  /** Such as `src/store.ts and 2 more files`. */
  subject: string;
  /** Such as `src/store.ts was saved`. */
  sentence: string;
  at: number;
  /** The sources are as they were at the last build. */
  built?: boolean;
}

export interface Reloader {
  /** The signal aborts when a later save, or `close`, makes this reload pointless. */
  reload: (cause: Cause, signal: AbortSignal) => Promise<void>;
  onTrouble: (error: unknown) => void;
  /** A file has been taken for the server's own. */
  onOwnFile: (name: string) => void;
}

export class ReloadLoop {
  readonly authorship: Authorship;
  private readonly watcher: FSWatcher | undefined;
  private readonly closing = new AbortController();
  private readonly changed = new Set<string>();
  /** Since the last start. */
  private readonly saved = new Set<string>();
  private timer: NodeJS.Timeout | undefined;
  private round = new AbortController();
  private rounds: Promise<void> = Promise.resolve();
  private savedAt = 0;
  private building = false;
  /** Settles once a save would be seen. */
  readonly ready: Promise<unknown>;

  constructor(
    readonly sources: Sources,
    private readonly reloader: Reloader,
  ) {
    this.authorship = new Authorship(sources.build ? [] : sources.entries);
    const filter = new SourceFilter(sources);
    const missing = sources.paths.length > 0 && filter.starts.find((path) => !statOf(path));
    if (missing) throw new Failure('input', `${missing} cannot be watched, because it does not exist.`);
    if (filter.starts.length > 0)
      this.watcher = watch(filter.starts, {
        ignoreInitial: true,
        ignorePermissionErrors: true,
        ignored: (path, stats) => stats !== undefined && !filter.watches(path, stats.isDirectory()),
      })
        .on('all', (event, path) => !event.endsWith('Dir') && filter.watches(path, false) && this.noteChange(path))
        .on('error', (error) =>
          reloader.onTrouble(
            new Failure('storage', `Some saves will not be seen: ${messageOf(error)}`, {
              hint: 'Name fewer paths to watch, or raise the limit on watched files.',
            }),
          ),
        );
    this.ready = this.watcher ? once(this.watcher, 'ready').catch(() => {}) : Promise.resolve();
    if (sources.listener) void watchListener(sources.listener, this.closing.signal, (down) => this.noteReturn(down));
  }

  /** Runs `work` in turn, in place of any reload under way. */
  enqueue(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
    this.round.abort(cancelled());
    if (this.closing.signal.aborted) return this.rounds;
    const { signal } = (this.round = new AbortController());
    return (this.rounds = this.rounds
      .then(() => (signal.aborted ? undefined : work(signal)))
      .catch((error: unknown) => (signal.aborted ? undefined : this.reloader.onTrouble(error))));
  }

  /** Does what must come before the server is started or reached again. Without a cause, this is its first start. */
  async prepare(cause: Cause | undefined, place: BuildPlace, signal: AbortSignal): Promise<void> {
    const { build, folder, listener } = this.sources;
    if (cause?.built) return;
    const forgetting = Array.from(this.saved, forgetCompiled);
    this.saved.clear();
    await Promise.all(forgetting);
    if (build) {
      const end = this.authorship.begin('build');
      this.building = true;
      await runBuild(build, folder, place, signal).finally(() => {
        this.building = false;
        end();
      });
    }
    if (cause && listener) await waitAtMost(RESTART_PATIENCE, whenAborted(signal));
    signal.throwIfAborted();
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.closing.abort();
    this.round.abort(cancelled());
    await Promise.all([this.watcher?.close(), this.rounds]);
  }

  private nameOf(path: string): string {
    return isInside(this.sources.folder, path) ? relative(this.sources.folder, path) : path;
  }

  private noteChange(path: string): void {
    this.changed.add(path);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.settle(), QUIET);
  }

  private settle(): void {
    const now = Date.now();
    const writes = Array.from(this.changed, (path) => ({ path, at: statOf(path)?.ctimeMs ?? now - QUIET }));
    // The watcher keeps quiet about a file's second write in quick succession, so the files themselves are asked.
    const sinceLast = now - writes.reduce((latest, { at }) => Math.max(latest, at), 0);
    if (sinceLast > -QUIET && sinceLast < QUIET - 5) {
      this.timer = setTimeout(() => this.settle(), QUIET - sinceLast);
      return;
    }
    this.changed.clear();
    const { own } = this.authorship;
    const saves = writes.filter(({ path, at }) => {
      const known = own.has(path);
      const isSave = this.authorship.isSave(path, at);
      if (!known && own.has(path)) this.reloader.onOwnFile(this.nameOf(path));
      return isSave;
    });
    const [first, ...others] = saves;
    if (!first) return;
    for (const { path } of saves) this.saved.add(path);
    const subject = this.nameOf(first.path) + (others.length > 0 ? ` and ${plural(others.length, 'more file')}` : '');
    this.savedAt = now - QUIET;
    const gone = saves.filter(({ path }) => !statOf(path)).length;
    const verb = gone === 0 ? 'saved' : gone === saves.length ? 'deleted' : 'changed';
    this.reload({ subject, sentence: `${subject} ${others.length > 0 ? 'were' : 'was'} ${verb}`, at: this.savedAt });
  }

  private noteReturn(wasDown: boolean): void {
    if (this.building || (!wasDown && Date.now() - this.savedAt > RESTART_SPAN)) return;
    this.savedAt = 0;
    this.reload({ subject: 'the server restarted', sentence: 'The server restarted', at: Date.now(), built: true });
  }

  private reload(cause: Cause): void {
    void this.enqueue((signal) => this.reloader.reload(cause, signal));
  }
}
