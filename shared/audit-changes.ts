// What has changed between two audits, as rows for the window and for reports.
import type { AuditChanges, AuditReport } from './audit.ts';

export type ChangeRow = [about: string, how: string, what: string];

/** Findings, among them each secret's way out, how calls ended, and what was run. */
export function conductChanges({ findings, outcomes = [], code = [], settings }: AuditChanges): ChangeRow[] {
  const rows = (how: string, messages: string[] = []): ChangeRow[] => messages.map((text) => ['finding', how, text]);
  return [
    ...rows('new', findings?.added),
    ...rows('graver', findings?.graver),
    ...outcomes.map(({ step, before, after }): ChangeRow => ['outcome', 'changed', `${step}: ${before} → ${after}`]),
    ...rows('no longer seen', findings?.removed),
    ...code.map((path): ChangeRow => ['code or settings', 'changed', path]),
    ...(settings ? [['settings', 'changed', 'Those of the server or of the audit'] satisfies ChangeRow] : []),
  ];
}

/** Says so if the audit ended too early for its list of changes to be whole. */
export function caveatOnChanges({ coverage, problem }: AuditReport): string | undefined {
  if (!coverage.stopped && !problem) return undefined;
  return 'This audit did not run to its end, so it shows only what was new until then. More may have changed.';
}
