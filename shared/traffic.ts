// What the window gets to see of a capture: rows, and bounded views of bodies.
import type { CaptureHeader, Direction, EntryKind, HttpHalf, Level } from './entries.ts';
import type { JsonType } from './json.ts';

export const TEXT_PAGE = 20_000;

export interface Row {
  /** The entry's position in its capture. */
  entry: number;
  time: number;
  kind: EntryKind;
  dir?: Direction;
  level?: Level;
  label: string;
  summary: string;
  /** The summary of the reply. */
  outcome?: string;
  /** The names of the secrets that it, or its reply, gave away. */
  leak?: string[];
  note?: string;
  eventId?: string;
  size?: number;
  took?: number;
  pending: boolean;
}

export interface RowPage {
  start: number;
  rows: Row[];
  /** Rows that pass the filter so far. */
  matching: number;
  total: number;
  searching: boolean;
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
  /** The first children, or those asked for. Absent until the value is expanded. */
  children?: Outline[];
}

export interface TextPage {
  text: string;
  page: number;
  pages: number;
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

export type ResultPart =
  | { type: 'text'; at: number[]; first: TextPage; json?: Outline }
  | { type: 'image' | 'audio'; at: number[]; mimeType: string; size: number }
  | { type: 'json'; label: string; outline: Outline };

export interface CallResult {
  captureId: string;
  entry: number;
  isError: boolean;
  parts: ResultPart[];
  whole: Outline;
}

export interface CaptureNote {
  name?: string;
  pinned?: boolean;
  /** The numbers of its pinned entries. */
  pins?: number[];
}

export interface Notebook {
  get(capture: CaptureHeader): CaptureNote;
  set(capture: CaptureHeader, note: CaptureNote): void;
}

export const APP_ORIGIN = 'porthole://app';

export function mediaUrl({ captureId, entry, at }: Locator): string {
  return `${APP_ORIGIN}/media/${captureId}/${entry}/${at.join('/')}`;
}
