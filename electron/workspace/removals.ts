// Removed servers, scripts and captures: brought back on request, and otherwise deleted in the end.
import { existsSync } from 'node:fs';
import { limits } from '../../shared/limits.ts';
import type { Profile } from '../../shared/profile.ts';
import type { Notebook } from '../../shared/traffic.ts';
import { type RemovedItem, UNDO_DAYS } from '../../shared/undo.ts';
import { readHeader } from '../capture/capture.ts';
import { auditRecords } from '../storage/audit-records.ts';
import { reloadRecords } from '../storage/reload-records.ts';
import { RunHistory } from '../storage/run-history.ts';
import { snapshotRecords } from '../storage/tool-snapshots.ts';
import type { UndoEntry, UndoStore } from '../storage/undo-store.ts';
import type { Services } from './saved-server.ts';
import type { Versions } from './versions.ts';

const MOST_REMOVED = 100;
const DAY = 86_400_000;

interface Parts {
  store: UndoStore;
  versions: Versions;
  services: Services;
  notes: Notebook;
  notify: (message: string) => void;
  isSaved: (serverId: string) => boolean;
  saveServer: (profile: Profile) => void;
}

export class Removals {
  /** Told when a script's files are back. */
  onScriptRestored: ((scriptId: string) => void) | undefined;

  constructor(private readonly parts: Parts) {}

  /** The newest first. */
  list(): RemovedItem[] {
    return this.parts.store
      .list()
      .flatMap(({ id, kind, name, at }) =>
        kind === 'version' ? [] : { id, kind, name, removedAt: new Date(at).toISOString() },
      );
  }

  /** Call it before the thing itself is removed. */
  async keep(entry: Parameters<UndoStore['add']>[0]): Promise<void> {
    this.parts.store.add(entry);
    await this.expire();
  }

  async removeCapture(captureId: string): Promise<void> {
    const { services, notes } = this.parts;
    const { name, path, automatic } = services.captures.describe(captureId);
    if (existsSync(path)) {
      const capture = { path, note: notes.get(readHeader(path)) };
      await this.keep({ kind: 'capture', name, capture, files: automatic ? [path] : [] });
    }
    services.captures.remove(captureId);
    services.changed();
  }

  /** Gives the id that it has again. */
  async restore(id: string): Promise<{ kind: string; id: string }> {
    const { store, services, saveServer } = this.parts;
    const entry = store.get(id);
    const { kind, profile, capture } = entry;
    let restoredId = entry.owner ?? '';
    store.putBack(entry);
    if (profile) saveServer(profile);
    else if (capture) {
      restoredId = services.captures.addFile(capture.path);
      services.captures.annotate(restoredId, () => capture.note);
    } else this.onScriptRestored?.(restoredId);
    await store.delete(id);
    return { kind, id: restoredId };
  }

  async deleteForGood(id: string): Promise<void> {
    const { store, isSaved } = this.parts;
    const { kind, owner } = store.get(id);
    if (kind === 'server' && owner && !isSaved(owner)) await this.deleteRestOf(owner);
    await store.delete(id);
  }

  /** Deletes what is too old, earlier versions too, and then the oldest removed things until the rest fit. */
  async expire(): Promise<void> {
    const { store } = this.parts;
    let [count, bytes] = [0, 0];
    const isSurplus = (entry: UndoEntry): boolean => {
      if (entry.kind === 'version') return false;
      bytes += entry.bytes;
      return ++count > MOST_REMOVED || (count > 1 && entry.bytes > 0 && bytes > limits.keptSize);
    };
    const expired = store.list().filter((entry) => entry.at < Date.now() - UNDO_DAYS * DAY || isSurplus(entry));
    // The oldest first, since a server takes its versions with it.
    for (const { id } of expired.toReversed()) await this.deleteForGood(id);
  }

  private async deleteRestOf(serverId: string): Promise<void> {
    const { services, versions, notify } = this.parts;
    const { dataFolder, secrets, detached } = services;
    await versions.forget(serverId);
    await secrets.remove(serverId);
    new RunHistory(dataFolder, serverId, notify).remove();
    reloadRecords(dataFolder, notify).remove(serverId);
    snapshotRecords(dataFolder, notify).remove(serverId);
    auditRecords(dataFolder, notify).remove(serverId);
    for (const session of detached.list()) if (session.serverId === serverId) detached.forget(session.sessionId);
  }
}
