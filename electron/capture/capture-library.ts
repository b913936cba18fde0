// The captures that the window can show: those being written, earlier ones, and files opened by hand.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { Failure } from '../../shared/failure.ts';
import type { Group } from '../../shared/filter.ts';
import { limits } from '../../shared/limits.ts';
import type { CaptureSummary } from '../../shared/servers.ts';
import type { Steps } from '../../shared/steps.ts';
import type { CaptureFacts, CaptureNote, Notebook, RowPage, RowPlace } from '../../shared/traffic.ts';
import { waitAtMost } from '../base/waiting.ts';
import { WorkQueue } from '../base/work-queue.ts';
import { Bodies } from '../../shared/capture/bodies.ts';
import { automaticPath, type CaptureFile, CaptureFolder, isWrittenByAnother } from './capture-folder.ts';
import { CaptureWriter } from './capture-writer.ts';
import { Capture, readHeader } from './capture.ts';
import { FilteredView } from './filtered-view.ts';
import { hitsIn } from './hits.ts';
import { writeCaptureTo } from './named-capture.ts';
import { rowPage } from '../../shared/capture/row-page.ts';
import type { Scanner } from './scan.ts';

/** A short search is awaited, so that the list does not flash empty. */
const SEARCH_PATIENCE = 60;

interface ViewRequest {
  captureId: string;
  query: string;
  groups: readonly Group[];
}

export interface RowRequest extends ViewRequest {
  start?: number;
  count: number;
  chosen?: number;
}

export interface LiveCapture {
  id: string;
  writer: CaptureWriter;
  bodies: Bodies;
}

interface Opened {
  id: string;
  capture: Capture;
  bodies: Bodies;
  /** They take turns, so that the second of two for one long entry finds it ready. */
  readings: WorkQueue;
}

export class CaptureLibrary {
  private readonly files: CaptureFolder;
  private readonly live = new Map<string, Opened>();
  /** Only one finished capture is held at a time. */
  private viewed: Opened | undefined;
  private view: { key: string; rows: FilteredView } | undefined;

  constructor(
    private readonly folder: string,
    private readonly scanner: Scanner,
    private readonly onChange: (captureId: string) => void,
    private readonly notes: Notebook,
    private readonly keptSize = (): number => limits.keptSize,
  ) {
    this.files = new CaptureFolder(folder, notes);
  }

  /** Finished captures, the most recently added first. */
  list(): CaptureSummary[] {
    return this.files.list();
  }

  /** The file is followed while it is viewed, in case another process is still writing it. */
  addFile(path: string): string {
    return this.files.add({ path, header: readHeader(path) });
  }

  /** The id of a capture that a stored record names. One that has dropped off the list may still be on disk. */
  find(path: string, startedAt: string): string {
    const known = [...this.live.keys(), ...this.list().map(({ id }) => id)].find((id) => {
      const file = this.fileOf(id);
      return file.path === path && file.header.startedAt === startedAt;
    });
    if (known && this.live.has(known)) return known;
    if (readHeader(path).startedAt !== startedAt) throw new Failure('storage', `${path} is now another capture.`);
    return known ?? this.addFile(path);
  }

  /** Without a path, the file goes into the library's own folder. */
  async create(name: string, path?: string): Promise<LiveCapture> {
    const id = randomUUID();
    const writer = path
      ? await writeCaptureTo(path, name)
      : CaptureWriter.create(automaticPath(this.folder, name), name);
    const opened = this.watch(id, await Capture.live(writer));
    this.live.set(id, opened);
    this.prune();
    return { id, writer, bodies: opened.bodies };
  }

  /** Ends the writing of a capture, which joins the earlier ones. */
  finish(id: string): void {
    const capture = this.live.get(id)?.capture;
    if (!capture) return;
    this.live.delete(id);
    this.close(capture);
    this.files.add({ path: capture.path, header: capture.header }, id);
  }

  prune(): void {
    const open = new Set([...this.live.values(), this.viewed ?? []].flat().map(({ capture }) => capture.path));
    this.files.prune(this.keptSize(), ({ path, header }) => open.has(path) || isWrittenByAnother(header));
  }

  /** Takes a file that another process has deleted off the list. */
  markGone(path: string): void {
    this.files.markGone(path);
  }

  remove(captureId: string): void {
    const file = this.files.get(captureId);
    if (this.viewed?.id === captureId) this.closeViewed();
    this.files.remove(file);
  }

  describe(captureId: string): CaptureFacts {
    const { path, header } = this.fileOf(captureId);
    const { name = header.name, pinned = false } = this.notes.get(header);
    return { name, path, pinned, automatic: this.files.isAutomatic(path) };
  }

  /** The methods and tools that are known so far. A search is about to be typed, so its worker is started too. */
  names(captureId: string): { methods: string[]; tools: string[] } {
    const { index, fd } = this.open(captureId).capture;
    const job = { fd, offsets: index.offsets.slice(0, 1), lengths: index.lengths.slice(0, 1), patterns: [] };
    this.scanner(job, new AbortController().signal).catch(() => {});
    return index.names.distinct();
  }

  pinsOf(captureId: string): number[] {
    return this.notes.get(this.fileOf(captureId).header).pins ?? [];
  }

  annotate(captureId: string, change: (note: CaptureNote) => CaptureNote): void {
    const { path, header } = this.fileOf(captureId);
    const note = this.notes.get(header);
    this.notes.set(header, { ...note, ...change(note), path: note.path && existsSync(note.path) ? note.path : path });
    this.onChange(captureId);
  }

  /** Reads entries' content, without holding up other work. What it gives is already in the file. */
  async read<Value>(captureId: string, reading: (bodies: Bodies) => Steps<Value>): Promise<Value> {
    const { capture, bodies, readings } = this.open(captureId);
    await capture.writer?.caughtUp();
    return readings.add(reading(bodies));
  }

  /** Once it is wholly indexed. */
  async capture(captureId: string): Promise<Capture> {
    const { capture } = this.open(captureId);
    await capture.loaded;
    await capture.writer?.caughtUp();
    return capture;
  }

  /** Once the whole capture has been searched. */
  async settledView(request: ViewRequest): Promise<FilteredView> {
    await this.capture(request.captureId);
    const view = this.viewOf(request);
    await view.catchUp();
    if (view !== this.view?.rows) throw new Failure('cancelled', 'The filter changed before its search had ended.');
    return view;
  }

  /** Takes the number that the timeline gave an entry. */
  async locate(request: ViewRequest, number: number): Promise<RowPlace> {
    const view = await this.settledView(request);
    const { index } = view.capture;
    const position = index.positionOf(number);
    if (position === undefined) throw new Failure('storage', `The capture has no entry ${number}.`);
    const entry = index.rowOf(position);
    return { entry, kind: index.kind(entry), index: view.indexOf(entry) };
  }

  async rows({ start, count, chosen, ...request }: RowRequest): Promise<RowPage> {
    const view = this.viewOf(request);
    const { capture } = view;
    const catchingUp = view.catchUp();
    if (view.behind) await waitAtMost(view.rows.length < count ? SEARCH_PATIENCE : 0, catchingUp);
    const page = rowPage(view, { start, count, chosen }, this.pinsOf(request.captureId), hitsIn);
    return { ...page, busy: capture.loading ? 'opening' : page.busy, damage: capture.damage };
  }

  private fileOf(id: string): CaptureFile {
    return this.live.get(id)?.capture ?? this.files.get(id);
  }

  private viewOf({ captureId, query, groups }: ViewRequest): FilteredView {
    const { capture } = this.open(captureId);
    const pins = this.pinsOf(captureId);
    const key = JSON.stringify([query, groups, /is:"?pinned/i.test(query) && pins]);
    if (this.view?.key !== key || this.view.rows.capture !== capture) {
      const rows = new FilteredView(capture, query, groups, this.scanner, pins);
      rows.foldRepeats();
      rows.onProgress = () => this.onChange(captureId);
      this.view?.rows.cancel();
      this.view = { key, rows };
    }
    return this.view.rows;
  }

  private open(id: string): Opened {
    const live = this.live.get(id);
    live?.capture.writer?.flushUnlessBusy();
    if (live) return live;
    if (this.viewed?.id === id) return this.viewed;
    const opened = this.watch(id, new Capture(this.files.get(id).path));
    opened.capture.follow();
    this.notes.noteViewed(opened.capture.header);
    this.closeViewed();
    return (this.viewed = opened);
  }

  private watch(id: string, capture: Capture): Opened {
    capture.onChange = () => this.onChange(id);
    return { id, capture, bodies: new Bodies(capture, id), readings: new WorkQueue() };
  }

  private closeViewed(): void {
    if (this.viewed) this.close(this.viewed.capture);
    this.viewed = undefined;
  }

  private close(capture: Capture): void {
    if (this.view?.rows.capture === capture) {
      this.view.rows.cancel();
      this.view = undefined;
    }
    capture.close();
  }
}
