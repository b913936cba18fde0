import * as z from 'zod';
import { storedId } from '../profile.ts';
import type { EarlierVersion, LeastQuestion, RemovedItem, SettingChange } from '../undo.ts';
import { nothing, server } from './fields.ts';

const entry = z.object({ id: storedId });
/** By variable: its value as the user would type it, or null to leave it out. */
const least = server.extend({ answers: z.array(z.tuple([z.string(), z.string().nullable()])) });

export const UNDO_REQUESTS = {
  listEarlierVersions: server,
  restoreVersion: entry,
  forgetEarlierVersions: server,
  listRemoved: nothing,
  restoreRemoved: entry,
  deleteRemoved: entry,
  previewLeastEnvironment: least,
  giveLeastEnvironment: least,
};

export interface UndoResults {
  listEarlierVersions: EarlierVersion[];
  listRemoved: RemovedItem[];
  previewLeastEnvironment: { questions: LeastQuestion[]; changes: SettingChange[] };
}
