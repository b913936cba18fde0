// What a server's tools are compared with when it is next checked.
import { messageOf } from '../../shared/failure.ts';
import { type SnapshotRecords, snapshotRecords } from '../storage/tool-snapshots.ts';
import type { Reference } from './tool-catalog.ts';
import { listingOf } from './tool-diff.ts';

export class Snapshots {
  private readonly folder: SnapshotRecords;

  constructor(
    dataFolder: string,
    private readonly warn: (message: string) => void,
  ) {
    this.folder = snapshotRecords(dataFolder, warn);
  }

  find(id: string): Reference | undefined {
    const snapshot = this.folder.find(id);
    return snapshot && { listing: listingOf(snapshot.definitions), since: 'the last connection' };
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
