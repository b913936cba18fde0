// Each saved server's last audit, with what the user chose and decided for it.
import { join } from 'node:path';
import * as z from 'zod';
import type { AuditReport } from '../../shared/audit.ts';
import { auditOptions, review, secretRoute } from '../../shared/requests/audit.ts';
import { RecordFolder } from './record-folder.ts';
import { stampSchema } from './stored-stamp.ts';

const list = z.array(z.looseObject({}));
const outline = z.object({
  verdict: z.enum(['findings', 'clean', 'partial']),
  coverage: z.object({ watched: z.looseObject({}), secrets: z.array(z.string()), allowedHosts: z.array(z.string()) }),
  findings: list,
  hosts: list,
  files: list,
  programs: list,
  tools: z.object({ details: list }).optional(),
});
const report = z.custom<AuditReport>((value) => outline.safeParse(value).success, 'is not an audit report');
const datedReview = review.extend({ at: z.string() });
const codeFile = z.object({ path: z.string(), at: z.number().optional(), hash: z.string().optional() });
const run = z.object({
  report,
  stamp: stampSchema,
  code: z.array(codeFile).optional(),
  /** The paths of the files that it would have read, had they existed. */
  absent: z.array(z.string()).optional(),
  /** The paths of the files in which it found secrets. */
  secretFiles: z.array(z.string()).optional(),
  capture: z.object({ path: z.string(), startedAt: z.string() }),
});

/** How an answer about `route` changed the policy's secret hosts: those `taken`, and the narrower ones `left`. */
const withdrawal = z.object({ route: secretRoute, taken: z.array(secretRoute), left: z.array(secretRoute) });

export type Withdrawal = z.output<typeof withdrawal>;
export type AuditRun = z.output<typeof run>;
export type CodeFile = z.output<typeof codeFile>;

export const auditRecordSchema = z.object({
  options: auditOptions.prefault({}),
  /** Answers to "is this host expected?" */
  answers: z.array(secretRoute.extend({ expected: z.boolean() })).default([]),
  /** Each is undone when its route is expected again. */
  withdrawals: z.array(withdrawal).default([]),
  last: run.optional(),
  /** A later audit that was stopped before its end. */
  stopped: run.optional(),
  review: datedReview.optional(),
  /** An approval that no longer holds. */
  lapsed: datedReview.optional(),
  /** While the last audit could not examine the server: the one before, for the next to be compared with. */
  lastExamined: report.optional(),
  baseline: z.looseObject({}).optional(),
});

export type AuditRecord = z.output<typeof auditRecordSchema>;

export function auditRecords(dataFolder: string, onUnreadable: (message: string) => void): RecordFolder<AuditRecord> {
  return new RecordFolder(join(dataFolder, 'audits'), auditRecordSchema, onUnreadable);
}
