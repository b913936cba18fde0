import * as z from 'zod';
import type { CheckProgress, Validation } from '../checks.ts';
import type { Probed } from '../probes.ts';
import { REPORT_FORMATS } from '../reports.ts';
import { locator, server } from './fields.ts';

export const CHECK_REQUESTS = {
  getChecks: server,
  getCaptureChecks: locator.pick({ captureId: true }).extend({ server: z.string().optional() }),
  /** Asks the server for all its lists. */
  surveyServer: server,
  /** Sends what the server must refuse or survive, on a connection of its own. */
  probeServer: server,
  saveChecks: server.extend({ format: z.enum(REPORT_FORMATS) }),
  validateJson: z.object({ schema: z.string(), json: z.string() }),
  /** The locator is that of a tool's result. */
  validateResult: locator.extend({ schema: z.string(), revision: z.string().optional() }),
};

export interface CheckResults {
  /** Nothing before the first connection. */
  getChecks: CheckProgress | undefined;
  getCaptureChecks: CheckProgress;
  probeServer: Probed | undefined;
  saveChecks: string | undefined;
  validateJson: Validation;
  validateResult: Validation;
}
