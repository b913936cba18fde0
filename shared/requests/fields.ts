import * as z from 'zod';
import { storedId } from '../profile.ts';

export const nothing = z.undefined();
export const position = z.int().nonnegative();
export const server = z.object({ serverId: storedId });
export const locator = z.object({ captureId: storedId, entry: position, at: z.array(position).min(1).max(64) });
