// What a saved server remembers of the host config that it came from.
import * as z from 'zod';
import { CONFIG_HOSTS } from './configs.ts';

const input = z.object({
  id: z.string(),
  description: z.string().optional(),
  secret: z.boolean().optional(),
  default: z.string().optional(),
  options: z.array(z.string()).optional(),
});

export const originSchema = z.object({
  /** Absent for pasted text. */
  file: z.string().optional(),
  /** Whose syntax it was read in. */
  host: z.enum(CONFIG_HOSTS).optional(),
  /** The keys that lead to its entry. */
  path: z.array(z.string()),
  /** Tells whether the entry has changed since. No secret goes into it. */
  digest: z.string(),
  /** What the config says of its `${input:ID}` references. */
  inputs: z.array(input).default([]),
});

export type ConfigInput = z.output<typeof input>;
