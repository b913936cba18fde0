import * as z from 'zod';
import type { AuditReport } from '../audit.ts';
import { REPORT_FORMATS } from '../reports.ts';
import { server } from './fields.ts';

const request = z.object({
  calls: z.array(z.object({ name: z.string(), toolArguments: z.string() })),
  worstCase: z.boolean(),
  decoys: z.array(z.string()),
  swapChosen: z.boolean().optional(),
  commonDecoys: z.boolean().optional(),
  least: z.boolean(),
});

export const AUDIT_REQUESTS = {
  runAudit: server.extend({ request }),
  getAuditReport: server,
  saveAuditReport: server.extend({ format: z.enum(REPORT_FORMATS) }),
  chooseBaseline: server,
  applyLeastEnvironment: server,
};

export interface AuditResults {
  /** Nothing, if it was cancelled. */
  runAudit: true | undefined;
  getAuditReport: AuditReport | undefined;
  /** Where it was saved, unless the user backed out. */
  saveAuditReport: string | undefined;
}
