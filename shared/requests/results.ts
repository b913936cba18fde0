import * as z from 'zod';
import type { Content } from '../content.ts';
import { locator } from './fields.ts';

export const RESULT_REQUESTS = {
  /** `path` leads from the message to what holds the content. */
  getContent: locator.omit({ at: true }).extend({ path: z.array(z.string()).max(16) }),
  saveContent: locator.extend({ name: z.string(), encoded: z.boolean() }),
};

export interface ResultResults {
  getContent: Content;
  /** Where it was saved, unless the user backed out. */
  saveContent: string | undefined;
}
