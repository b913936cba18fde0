// The captures that the window can show: those being written, earlier ones, and files opened by hand.
import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import type { Group } from '../../shared/filter.ts';
import type { CaptureSummary } from '../../shared/servers.ts';
import type { Notebook, RowPage, RowPlace } from '../../shared/traffic.ts';
import { waitAtMost } from '../transports/waiting.ts';
import { Bodies } from './bodies.ts';
import type { CaptureWriter } from './capture-writer.ts';
import { Capture, readHeader } from './capture.ts';
import { FilteredView } from './filtered-view.ts';
import { writeCaptureTo } from './named-capture.ts';
import { readRow } from './rows.ts';
import type { Scanner } from './scan.ts';

const MOST_LISTED = 100;
/** A short search is awaited, so that the list does not flash empty. */
const SEARCH_PATIENCE = 60;

interface ViewRequest {
  captureId: string;
  query: string;
  groups: Group[];
}

export interface RowRequest extends ViewRequest {
  start?: number;
  count: number;
}

export interface LiveCapture {
  id: string;
  writer: CaptureWriter;
  bodies: Bodies;
}

interface Opened {
  capture: Capture;
  bodies: Bodies;
}

export class CaptureLibrary {
  private readonly files = new Map<string, CaptureSummary & { path: string }>();
  private readonly live = new Map<string, Opened>();
  /** Only one finished capture is held at a time. */
  private viewed: { id: string; opening: Promise<Opened> } | undefined;
  private view: { key: string; rows: FilteredView } | undefined;

  constructor(
    private readonly folder: string,
    private readonly scanner: Scanner,
    private readonly onChange: (captureId: string) => void,
    readonly notes?: Notebook,
  ) {
    const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.jsonl')) : [];
    for (const name of names.toSorted().slice(-MOST_LISTED)) {
      try {
        this.addFile(join(folder, name));
      } catch {
        // Not listed; opening it by hand says what is wrong with it.
      }
    }
  }

  /** Finished captures, the most recently added first. */
  list(): CaptureSummary[] {
    return Array.from(this.files.values(), ({ id, name, startedAt }) => ({ id, name, startedAt })).toReversed();
  }

  addFile(path: string): string {
    const { name, startedAt } = readHeader(path);
    for (const [id, file] of this.files) if (file.path === path) this.files.delete(id);
    const id = randomUUID();
    this.files.set(id, { id, name, startedAt, path });
    return id;
  }

  /** Without a path, the file goes into the library's own folder. */
  async create(name: string, path?: string): Promise<LiveCapture> {
    const id = randomUUID();
    const stamp = new Date().toISOString().replace(/[:.]/g, '-');
    const fileName = `${stamp}-${name.replace(/[^\w-]+/g, '-').slice(0, 40)}-${id.slice(0, 4)}.jsonl`;
    const writer = await writeCaptureTo(path ?? join(this.folder, fileName), name);
    const capture = await Capture.live(writer);
    capture.onChange = () => this.onChange(id);
    const bodies = new Bodies(capture, id);
    this.live.set(id, { capture, bodies });
    return { id, writer, bodies };
  }

  /** Ends the writing of a capture, which joins the earlier ones. */
  finish(id: string): void {
    const capture = this.live.get(id)?.capture;
    if (!capture) return;
    this.live.delete(id);
    capture.close();
    this.files.set(id, { id, name: capture.header.name, startedAt: capture.header.startedAt, path: capture.path });
  }

  async bodies(captureId: string): Promise<Bodies> {
    return (await this.open(captureId)).bodies;
  }

  async capture(captureId: string): Promise<Capture> {
    return (await this.open(captureId)).capture;
  }

  /** Takes the number that the timeline gave an entry. */
  async locate(request: ViewRequest, number: number): Promise<RowPlace> {
    const view = await this.viewOf(request);
    const { index } = view.capture;
    const position = index.positionOf(number);
    if (position === undefined) throw new Failure('storage', `The capture has no entry ${number}.`);
    await view.catchUp();
    const entry = index.rowOf(position);
    const place = view.rows.lowerBound(entry);
    const shown = place < view.rows.length && view.rows.get(place) === entry;
    return { entry, kind: index.kind(entry), index: shown ? place : undefined };
  }

  async rows({ start, count, ...request }: RowRequest): Promise<RowPage> {
    const view = await this.viewOf(request);
    const { capture } = view;
    const catchingUp = view.catchUp();
    if (view.behind) await waitAtMost(view.rows.length < count ? SEARCH_PATIENCE : 0, catchingUp);
    const { index, damage } = capture;
    const first = Math.max(0, Math.min(start ?? Infinity, view.rows.length - count));
    const rows = Array.from(view.rows.slice(first, first + count), (position) => readRow(capture, position));
    return {
      start: first,
      rows,
      matching: view.rows.length,
      total: index.rows,
      searching: view.behind,
      bytes: index.bytes,
      warnings: index.warnings,
      errors: index.errors,
      leaks: index.leaks,
      damage,
    };
  }

  private async viewOf({ captureId, query, groups }: ViewRequest): Promise<FilteredView> {
    const { capture } = await this.open(captureId);
    const key = JSON.stringify([query, groups]);
    if (this.view?.key !== key || this.view.rows.capture !== capture) {
      const rows = new FilteredView(capture, query, groups, this.scanner);
      rows.onProgress = () => this.onChange(captureId);
      this.view?.rows.cancel();
      this.view = { key, rows };
    }
    return this.view.rows;
  }

  private async open(id: string): Promise<Opened> {
    const live = this.live.get(id);
    live?.capture.writer?.flush();
    if (live) return live;
    if (this.viewed?.id !== id) {
      const path = this.files.get(id)?.path;
      if (!path) throw new Failure('storage', 'This capture is no longer listed.');
      this.viewed?.opening.then(({ capture }) => capture.close()).catch(() => {});
      const opening = Capture.open(path).then((capture) => {
        capture.onChange = () => this.onChange(id);
        capture.follow();
        return { capture, bodies: new Bodies(capture, id) };
      });
      this.viewed = { id, opening };
    }
    return this.viewed.opening;
  }
}
