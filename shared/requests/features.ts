import * as z from 'zod';
import type { Problem } from '../failure.ts';
import type { CallOutcome, ToolSummary } from '../servers.ts';
import { server } from './fields.ts';

export const FEATURE_REQUESTS = {
  listTools: server,
  refreshTools: server,
  getTool: server.extend({ name: z.string() }),
  callTool: server.extend({ callId: z.string(), name: z.string(), toolArguments: z.string() }),
  cancelCall: server.extend({ callId: z.string() }),
};

export interface FeatureResults {
  listTools: { tools: ToolSummary[]; problem?: Problem };
  /** The definition, as JSON text. */
  getTool: string;
  callTool: CallOutcome;
}
