import * as z from 'zod';
import type { DuringCall, FailingLine } from '../debugging.ts';
import { storedId } from '../profile.ts';
import { position, server } from './fields.ts';

export const DEBUGGING_REQUESTS = {
  getDuringCall: server.extend({ captureId: storedId, from: position, to: position }),
  /** Without an entry, the exception that the last process ended with. */
  getFailingLine: server.extend({ captureId: storedId, entry: position.optional() }),
  openInEditor: server.extend({ path: z.string(), line: position, column: position.optional() }),
};

export interface DebuggingResults {
  getDuringCall: DuringCall;
  getFailingLine: FailingLine | undefined;
  /** Whether an editor was found. Otherwise the file is shown in its folder. */
  openInEditor: boolean;
}
