// The tools that each server listed when it was last checked.
import { join } from 'node:path';
import * as z from 'zod';
import { jsonObjectProblem } from '../../shared/json.ts';
import { RecordFolder } from './record-folder.ts';

/** Kept as text, so that their numbers stay exact. */
export const definitionsSchema = z.array(
  z.string().refine((text) => !jsonObjectProblem(text), 'must be a JSON object'),
);

export type SnapshotRecords = RecordFolder<{ definitions: string[] }>;

export function snapshotRecords(dataFolder: string, onUnreadable: (message: string) => void): SnapshotRecords {
  return new RecordFolder(
    join(dataFolder, 'tool-snapshots'),
    z.object({ definitions: definitionsSchema }),
    onUnreadable,
  );
}
