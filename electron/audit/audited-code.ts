// The files of code that an audit ran, and whether they are still the same.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import { orNothing } from '../base/or-nothing.ts';
import type { CodeFile } from '../storage/audit-records.ts';

const changedAt = (path: string): number | undefined => orNothing(() => statSync(path).ctimeMs);
const hashOf = (path: string): string | undefined =>
  orNothing(() => createHash('sha256').update(readFileSync(path)).digest('hex'));

/** A file that has been saved since the audit began gets no hash, as what ran is no longer known. */
export function describeCode(paths: string[], auditedAt: number): CodeFile[] {
  return paths.map((path) => {
    const at = changedAt(path) ?? Infinity;
    return at > auditedAt + 1 ? { path } : { path, at, hash: hashOf(path) };
  });
}

/** A build that writes the same bytes again changes nothing. */
export function hasCodeChanged(code: CodeFile[]): boolean {
  return code.some(({ path, at, hash }) => !hash || (changedAt(path) !== at && hashOf(path) !== hash));
}
