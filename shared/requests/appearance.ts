import * as z from 'zod';
import { nothing } from './fields.ts';

export const appearance = z.object({ theme: z.enum(['system', 'light', 'dark']) });
export type Theme = z.output<typeof appearance>['theme'];

export const APPEARANCE_REQUESTS = { getTheme: nothing, setTheme: appearance };

export interface AppearanceResults {
  getTheme: Theme;
}
