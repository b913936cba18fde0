// What the window gets to see of a capture: rows, and bounded views of bodies.
import type { CaptureHeader, EntryKind, HttpHalf } from './entries.ts';
import type { Problem } from './failure.ts';
import type { RowFacts } from './filter.ts';
import type { JsonType } from './json.ts';

export const TEXT_PAGE = 20_000;
/** How many of a container's children an outline holds. */
export const OUTLINE_PAGE = 100;

/** A search within a value counts no further. */
export const MOST_FINDS = 100_000;
export const MOST_REPEATS = 100_000;
export const MOST_AT_ONCE = 1000;
export const EXPORT_FORMATS = ['capture', 'har'] as const;
export type ExportFormat = (typeof EXPORT_FORMATS)[number];

export interface Row extends RowFacts {
  /** The entry's position in its capture. */
  entry: number;
  /** Whether it sits under a request. */
  nested: boolean;
  overHttp: boolean;
  /** It is of an audit's run of the server, and not of the connection. */
  byAudit?: true;
  pinned?: boolean;
  /** How many identical entries in a row it stands for, if more than one. */
  times?: number;
  label: string;
  summary: string;
  /** The summary of the reply. */
  outcome?: string;
  /** The names of the secrets that it, or its reply, gave away. */
  leak?: string[];
  note?: string;
  eventId?: string;
}

/** Counts for equal stretches of time, from the start of a capture to `end`. */
export interface Overview {
  end: number;
  entries: number[];
  errors: number[];
}

export interface MethodFigures {
  server?: string;
  method: string;
  tool?: string;
  count: number;
  errors: number;
  /** Of the messages and their replies. */
  bytes: number;
  p50?: number;
  p95?: number;
}

export interface RowPage {
  start: number;
  rows: Row[];
  /** Rows that pass the filter so far. */
  matching: number;
  /** With those that are folded into another row. */
  passing: number;
  total: number;
  busy?: 'opening' | 'searching';
  /** The texts to highlight. */
  hits: string[];
  /** How many entries are pinned. */
  pins: number;
  /** The selected entry, wherever it is. `index` is absent when the filter hides it. */
  chosen?: { row: Row; index?: number };
  overview: Overview;
  bytes: number;
  warnings: number;
  errors: number;
  leaks: number;
  /** Why the capture is not whole, if it is not. */
  damage?: string;
}

/** Where an entry's row is. `index` is absent when the filter hides it. */
export interface RowPlace {
  entry: number;
  kind: EntryKind;
  index?: number;
}

/** A value inside an entry: its offset in the stored line, then in each JSON text found inside a string. */
export interface Locator {
  captureId: string;
  entry: number;
  at: number[];
}

export interface Outline {
  key: string | number;
  type: JsonType;
  at: number[];
  /** A scalar's JSON, or the start of a string's content. */
  text?: string;
  clipped?: boolean;
  count?: number;
  /** The start of a container's JSON. */
  glance?: string;
  /** Set on the top of an outline whose JSON is too long to take in at a glance. */
  long?: boolean;
  /** The first children, or those asked for. Absent until the value is expanded. */
  children?: Outline[];
}

export interface TextPage {
  text: string;
  page: number;
  pages: number;
}

/** One of the places where a text is found in a value. */
export interface Find {
  count: number;
  /** The child to take at each level, down to the value that holds it. */
  trail: number[];
  /** How many earlier finds that value holds, or in a text, that page. */
  earlier: number;
  /** In a text, the page that holds it. */
  page?: TextPage;
}

export interface DetailPart {
  label: string;
  entry: number;
  /** Present for a message; anything else is plain text. */
  outline?: Outline;
  raw: TextPage;
  at: number[];
}

export interface Detail {
  row: Row;
  parts: DetailPart[];
  http: { request: HttpHalf; response?: HttpHalf; took?: number; eventId?: string }[];
}

export interface CallResult {
  captureId: string;
  entry: number;
  isError: boolean;
}

/** How a message that the user sends, perhaps many times, is faring. */
export interface Sending {
  done: number;
  errors: number;
  elapsed: number;
  p50?: number;
  p95?: number;
  slowest?: number;
  /** Calls in the order they ended, neighbours taken together where there are many. */
  plot: { low: number; high: number; failed: boolean }[];
  /** The first failure. */
  problem?: Problem;
  /** The number of the first message that went out. */
  entry?: number;
}

export interface CaptureFacts {
  name: string;
  path: string;
  pinned: boolean;
  /** Whether Porthole made the file by itself, and so may prune it. */
  automatic: boolean;
}

export interface CaptureNote {
  /** Where the capture last was. */
  path?: string;
  name?: string;
  pinned?: boolean;
  /** The numbers of its pinned entries. */
  pins?: number[];
}

export const isKept = ({ name, pinned, pins }: CaptureNote): boolean => Boolean(name || pinned || pins?.length);

export interface Notebook {
  all(): CaptureNote[];
  get(capture: CaptureHeader): CaptureNote;
  set(capture: CaptureHeader, note: CaptureNote): void;
  /** Whether pruning must spare it, by what is on disk now. A note that cannot be read may hold a pin. */
  protects(capture: CaptureHeader): boolean;
  /** Tells other processes which capture the window shows. */
  noteViewed(capture: CaptureHeader): void;
}

export const APP_ORIGIN = 'porthole://app';

export function mediaUrl({ captureId, entry, at }: Locator): string {
  return `${APP_ORIGIN}/media/${captureId}/${entry}/${at.join('/')}`;
}
