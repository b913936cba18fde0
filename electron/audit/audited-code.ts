// The user's files that an audit read or ran, and whether they are still the same.
import { createHash } from 'node:crypto';
import { readFileSync, statSync } from 'node:fs';
import type { Stamp } from '../../shared/stamp.ts';
import { orNothing } from '../base/or-nothing.ts';
import { isFile } from '../sandbox/paths.ts';
import type { AuditRun, CodeFile } from '../storage/audit-records.ts';

const LARGEST_HASHED = 32 * 1024 * 1024;

const changedAt = (path: string): number | undefined => orNothing(() => statSync(path).ctimeMs);
const hashOf = (path: string): string | undefined =>
  orNothing(() =>
    statSync(path).size > LARGEST_HASHED ? undefined : createHash('sha256').update(readFileSync(path)).digest('hex'),
  );

export interface RunFile {
  path: string;
  holdsSecret?: boolean;
}

/** A file that has been saved since the audit began gets no hash, as what ran is no longer known. */
export function describeCode(files: RunFile[], auditedAt: number): CodeFile[] {
  return files.map(({ path, holdsSecret }) => {
    const at = changedAt(path) ?? Infinity;
    // A weak password could be guessed from a hash, so a file that holds a secret goes by when it was saved.
    return at > auditedAt + 1 ? { path } : { path, at, hash: (!holdsSecret && hashOf(path)) || `saved:${at}` };
  });
}

/** A build that writes the same bytes again changes nothing. */
function hasCodeChanged(code: CodeFile[]): boolean {
  return code.some(({ path, at, hash }) => !hash || (changedAt(path) !== at && hashOf(path) !== hash));
}

/** With what has become of its files since. */
export function stampNow({ stamp, code = [], absent = [] }: AuditRun): Stamp {
  return { ...stamp, codeChanged: hasCodeChanged(code), newFile: absent.find(isFile) };
}
