import * as z from 'zod';
import { storedId } from '../profile.ts';

export const nothing = z.undefined();
export const position = z.int().nonnegative();
export const server = z.object({ serverId: storedId });
export const locator = z.object({ captureId: storedId, entry: position, at: z.array(position).min(1).max(64) });

/** Says which capture a text with placeholders was taken from, and gives the values that Porthole had to ask for. */
export const copied = z.object({
  captureId: z.string().optional(),
  supplied: z.array(z.tuple([z.string(), z.string()])).optional(),
});
export type Copied = z.output<typeof copied>;
