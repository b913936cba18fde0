// The limits that hold for every server. The largest message is an option of each server instead.
import { Failure } from './failure.ts';
import { plural } from './format.ts';

export interface Limits {
  /** Levels of arrays and objects in a message. */
  nesting: number;
  /** Bytes in one capture. */
  captureSize: number;
  /** Bytes in all automatic captures together. */
  keptSize: number;
}

export const DEFAULT_LIMITS: Readonly<Limits> = { nesting: 1000, captureSize: 8e9, keptSize: 2e9 };

/** Those in force in this process. */
export const limits: Limits = { ...DEFAULT_LIMITS };

export const RAISE_LIMIT = 'Raise it under "Traffic limits" in the command palette, or with porthole limits.';

export function tooDeep(subject: string): Failure {
  return new Failure('limit', `${subject} is nested deeper than the limit of ${plural(limits.nesting, 'level')}.`, {
    hint: RAISE_LIMIT,
  });
}

/** Reads `900`, `2.5kB`, `10M` or `1 GiB` as bytes. */
export function parseSize(text: string): number | undefined {
  const [, amount, prefix = '', binary] = /^\s*(\d+(?:\.\d+)?)\s*(?:([kmgt])(i)?)?b?\s*$/i.exec(text) ?? [];
  const power = prefix ? 'kmgt'.indexOf(prefix.toLowerCase()) + 1 : 0;
  return amount === undefined ? undefined : Math.round(Number(amount) * (binary ? 1024 : 1000) ** power);
}

/** Unrounded, so that it reads back as the same size. */
export function sizeAsTyped(bytes: number): string {
  return bytes >= 1e9 ? `${bytes / 1e9} GB` : `${bytes / 1e6} MB`;
}
