import * as z from 'zod';
import type { CheckReport, Validation } from '../checks.ts';
import { REPORT_FORMATS } from '../reports.ts';
import { locator, server } from './fields.ts';

export const CHECK_REQUESTS = {
  getChecks: server,
  /** Asks the server for all its lists. */
  surveyServer: server,
  saveChecks: server.extend({ format: z.enum(REPORT_FORMATS) }),
  validateJson: z.object({ schema: z.string(), json: z.string() }),
  /** The locator is that of a tool's result. */
  validateResult: locator.extend({ schema: z.string(), revision: z.string().optional() }),
};

export interface CheckResults {
  /** `behind` while there is traffic still to be read. Nothing before the first connection. */
  getChecks: { report: CheckReport; behind: boolean } | undefined;
  saveChecks: string | undefined;
  validateJson: Validation;
  validateResult: Validation;
}
