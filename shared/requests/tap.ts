import * as z from 'zod';
import type { ConfigChange, LiveTap } from '../configs.ts';
import type { Comparison, Diagnosis } from '../diagnosis.ts';
import type { Problem } from '../failure.ts';
import type { ConfigInput } from '../origin.ts';
import { nothing } from './fields.ts';

const entry = z.object({ file: z.string(), path: z.array(z.string()) });
const launches = entry.extend({
  /** The terminal's folder. */
  folder: z.string().optional(),
  answers: z.array(z.tuple([z.string(), z.string()])),
});
const diagnosis = launches.extend({
  calls: z.array(z.object({ name: z.string(), toolArguments: z.string() })),
  realSecrets: z.boolean(),
});

export type LaunchesRequest = z.output<typeof launches>;
export type DiagnosisRequest = z.output<typeof diagnosis>;

export interface EntryLaunches {
  name: string;
  isTapped: boolean;
  inputs: ConfigInput[];
  comparison?: Comparison;
  /** Why there is no comparison. */
  problem?: Problem;
}

export const TAP_REQUESTS = {
  getLiveTaps: nothing,
  /** Of the tap, or of its removal if there is one. */
  previewTap: entry,
  changeTap: entry.extend({ token: z.string() }),
  compareLaunches: launches,
  diagnose: diagnosis,
  getDiagnosisStep: nothing,
  stopDiagnosis: nothing,
  applyFix: z.object({ token: z.string() }),
};

export interface TapResults {
  getLiveTaps: LiveTap[];
  previewTap: ConfigChange & { undoes: boolean };
  compareLaunches: EntryLaunches;
  /** Nothing, if it was cancelled. */
  diagnose: Diagnosis | undefined;
  getDiagnosisStep: string;
}
