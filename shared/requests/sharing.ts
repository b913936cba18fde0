import * as z from 'zod';
import { storedId } from '../profile.ts';
import { TRAFFIC_REQUESTS } from './traffic.ts';

export const SHARING_REQUESTS = {
  shareCapture: TRAFFIC_REQUESTS.exportCapture.omit({ format: true }),
  shareScript: z.object({ scriptId: storedId }),
};

export interface SharingResults {
  /** The name of the file, unless the user backed out. */
  shareCapture: string | undefined;
}
