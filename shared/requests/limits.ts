import * as z from 'zod';
import { DEFAULT_LIMITS } from '../limits.ts';

const SIZE = 'must be a size of 1 MB or more, such as 500MB or 2GB';
const LEVELS = 'must be a whole number, from 10 to 1,000,000';
const size = z.int(SIZE).min(1e6, SIZE);

export const limitsSchema = z.object({
  nesting: z.int(LEVELS).min(10, LEVELS).max(1e6, LEVELS).default(DEFAULT_LIMITS.nesting),
  captureSize: size.default(DEFAULT_LIMITS.captureSize),
  keptSize: size.default(DEFAULT_LIMITS.keptSize),
});
