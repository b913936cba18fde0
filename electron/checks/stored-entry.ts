import type { EntryHead, HttpHalf } from '../../shared/entries.ts';

/** A capture's line, parsed. Its numbers have been through floating point, so it serves for decisions only. */
export interface StoredEntry extends EntryHead {
  message?: Record<string, unknown>;
  text?: string;
  exchange?: HttpHalf;
}
