// The tools that each server listed when it was last checked.
import { join } from 'node:path';
import * as z from 'zod';
import { messageOf } from '../../shared/failure.ts';
import { jsonObjectProblem } from '../../shared/json.ts';
import { RecordFolder } from '../storage/record-folder.ts';
import type { Reference } from './tool-catalog.ts';
import { listingOf } from './tool-diff.ts';

/** Kept as text, so that their numbers stay exact. */
export const definitionsSchema = z.array(
  z.string().refine((text) => !jsonObjectProblem(text), 'must be a JSON object'),
);

export class Snapshots {
  private readonly folder: RecordFolder<{ definitions: string[] }>;

  constructor(
    dataFolder: string,
    private readonly warn: (message: string) => void,
  ) {
    this.folder = new RecordFolder(
      join(dataFolder, 'tool-snapshots'),
      z.object({ definitions: definitionsSchema }),
      warn,
    );
  }

  find(id: string): Reference | undefined {
    const snapshot = this.folder.find(id);
    return snapshot && { listing: listingOf(snapshot.definitions), since: 'the last connection' };
  }

  remove(id: string): void {
    this.folder.remove(id);
  }

  /** A failure costs only the next comparison, so it is told rather than thrown. */
  save(id: string, definitions: string[]): void {
    try {
      this.folder.write(id, { definitions });
    } catch (error) {
      this.warn(messageOf(error));
    }
  }
}
