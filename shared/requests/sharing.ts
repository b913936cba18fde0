import * as z from 'zod';
import { storedId } from '../profile.ts';
import { TRAFFIC_REQUESTS } from './traffic.ts';

export const SHARING_REQUESTS = {
  shareCapture: TRAFFIC_REQUESTS.exportCapture.omit({ format: true }),
  shareScript: z.object({ scriptId: storedId }),
};

export interface ExportedScript {
  name: string;
  /** Whether it holds the rehearsal on screen, and not the best one. */
  onScreen: boolean;
  /** The numbers of the steps that have no answer in it. */
  unrecorded: number[];
}

export interface SharingResults {
  /** The name of the file, unless the user backed out. */
  shareCapture: string | undefined;
  shareScript: ExportedScript | undefined;
}
