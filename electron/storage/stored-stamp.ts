import * as z from 'zod';
import type { Stamp } from '../../shared/stamp.ts';

export const stampSchema = z.object({
  at: z.number(),
  configuration: z.string().optional(),
  secrets: z.string().optional(),
  instance: z.string().optional(),
}) satisfies z.ZodType<Stamp>;
