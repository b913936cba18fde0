// What the hooks write, one JSON record a line. sitecustomize.py follows the same rules.

export const TRACE_FILE = 'trace.jsonl';
/** A hook that cannot write empties this file, which works on a full disk too. */
export const INTACT_FILE = 'intact';
/** Outbound bytes are recorded only if this file exists, as it does where nothing watches from outside. */
export const OUTBOUND_FILE = 'outbound';
/**
 * Holds the key that seals outbound bytes, so that a trace left by a crash gives no secret away.
 * No server asks for it by name, so whatever reads it is reading everything.
 */
export const TRACE_KEY = 'PORTHOLE_TRACE';
/** A loop that reads one variable is recorded this many times in each window of milliseconds. */
export const MOST_READS_AT_ONCE = 16;
export const READ_WINDOW = 25;
export const MOST_OUTBOUND_BYTES = 32 * 2 ** 20;

export type TraceRecord = { pid: number } & (
  | { kind: 'start'; parent: number; runtime: string; script: string }
  /** A probe asks whether a variable exists, without its value. */
  | {
      kind: 'get' | 'probe';
      name: string;
      present: boolean;
      runtime: boolean;
      file: string;
      line: number;
      column: number;
    }
  | { kind: 'send'; to: string; salt: string; data: string }
  | { kind: 'overflow' }
);
