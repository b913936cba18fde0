import * as z from 'zod';
import { type FuzzReport, MOST_RUNS } from '../fuzz.ts';
import type { Stamp } from '../stamp.ts';
import { server } from './fields.ts';

export const FUZZ_REQUESTS = {
  fuzzTool: server.extend({
    name: z.string(),
    confine: z.boolean(),
    seed: z.int().min(0),
    runs: z.int().min(1).max(MOST_RUNS),
    timeout: z.int().min(1).max(3_600_000),
  }),
  getFuzzProgress: server,
  stopFuzzing: server,
  makeExample: z.object({ schema: z.string() }),
};

export interface FuzzResults {
  /** Nothing if it was stopped before its first call. */
  fuzzTool: { report: FuzzReport; stamp: Stamp } | undefined;
  getFuzzProgress: FuzzReport | undefined;
  /** Arguments as JSON text. */
  makeExample: string;
}
