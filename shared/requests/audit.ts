import * as z from 'zod';
import type { AuditReport, AuditRequest } from '../audit.ts';
import type { AuditSummary, NotRun } from '../audit-summary.ts';
import { REPORT_FORMATS } from '../reports.ts';
import type { Stamp } from '../stamp.ts';
import { nothing, server } from './fields.ts';

export const secretRoute = z.object({ name: z.string(), host: z.string() });

/** What is remembered from one audit of a server to the next. Mounts and hosts are in its sandbox policy. */
export const auditOptions = z.object({
  calls: z.array(z.object({ name: z.string(), toolArguments: z.string() })).default([]),
  worstCase: z.boolean().default(true),
  swapChosen: z.boolean().default(false),
  decoys: z.array(z.string()).default([]),
  /** Whether the hosts that the server's sandbox policy allows are within an audit's reach too. */
  reachesHosts: z.boolean().default(false),
});
export type AuditOptions = z.output<typeof auditOptions>;

/** What holds for one run only. */
export type AuditOccasion = Pick<AuditRequest, 'least' | 'unconfined' | 'linger'>;

export const review = z.object({ decision: z.enum(['approved', 'rejected']), remark: z.string().max(10_000) });
const format = z.enum(REPORT_FORMATS);

export const AUDIT_REQUESTS = {
  /** Without a server, asks about the machine alone. */
  getSandbox: server.partial(),
  getAudit: server,
  runAudit: server.extend({ options: auditOptions, least: z.boolean(), unconfined: z.boolean() }),
  /** Without `expected`, opens the question again. */
  answerHostQuestion: server.extend({ route: secretRoute, expected: z.boolean().optional() }),
  /** Without `review`, withdraws the decision. */
  decideAudit: server.extend({ review: review.optional() }),
  rememberAuditOptions: server.extend({ options: auditOptions }),
  discardStoppedAudit: server,
  confineToAudit: server.extend({ hosts: z.array(z.string()), realSecrets: z.array(z.string()) }),
  findAuditCapture: server,
  saveAuditReport: server.extend({ format }),
  chooseBaseline: server,
  forgetBaseline: server,

  getAuditOverview: nothing,
  auditAll: z.object({ unconfined: z.boolean() }),
  stopAuditAll: nothing,
  saveAllAudits: z.object({ format }),
};

export interface ServerAudit {
  options: AuditOptions;
  report?: AuditReport;
  /** The definitions from the latest audit that got as far as listing them. */
  tools?: string[];
  stamp?: Stamp;
  hasBaseline: boolean;
  /** While `report` is of a stopped audit: when the last complete one was made. */
  completeAt?: string;
  /** When that complete one was approved, if it still is. */
  completeApprovedAt?: string;
}

export interface AuditOverview {
  /** By the server's id. */
  servers: Partial<Record<string, { summary?: AuditSummary; stamp?: Stamp; notRun?: NotRun; waiting: boolean }>>;
  /** While all are being audited. */
  progress?: { done: number; total: number };
}

export interface AuditResults {
  /** Why there is no sandbox, if there is none. */
  getSandbox: { whyNone?: string };
  getAudit: ServerAudit;
  /** Nothing, if it was stopped before the server was started. */
  runAudit: true | undefined;
  findAuditCapture: string;
  /** Where it was saved, unless the user backed out. */
  saveAuditReport: string | undefined;
  getAuditOverview: AuditOverview;
  saveAllAudits: string | undefined;
}
