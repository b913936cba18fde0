// What the user has added to captures. It is kept apart from them, since a capture is never rewritten.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { type CaptureNote, isKept, type Notebook } from '../../shared/traffic.ts';
import { RecordFolder } from './record-folder.ts';

export const noteSchema = z.object({
  path: z.string().optional(),
  name: z.string().optional(),
  pinned: z.boolean().optional(),
  pins: z.array(z.int()).optional(),
});

const idOf = (startedAt: string, name: string): string =>
  createHash('sha256').update(`${startedAt} ${name}`).digest('hex').slice(0, 32);

/** A note goes by its capture's header, so it follows a file that is moved or exported. */
export function captureNotes(dataFolder: string, onUnreadable: (message: string) => void): Notebook {
  const records = new RecordFolder<CaptureNote>(join(dataFolder, 'capture-notes'), noteSchema, onUnreadable);
  const notes = records.readAll();
  const viewed = new RecordFolder(join(dataFolder, 'viewed'), z.object({ capture: z.string() }), () => {});
  return {
    all: () => [...notes.values()],
    get: ({ startedAt, name }) => notes.get(idOf(startedAt, name)) ?? {},
    set({ startedAt, name }, note) {
      const id = idOf(startedAt, name);
      if (note.path === undefined) records.remove(id);
      else records.write(id, note);
      notes.set(id, note);
    },
    protects({ startedAt, name }) {
      const id = idOf(startedAt, name);
      return records.isUnreadable(id) || isKept(records.find(id) ?? {}) || viewed.find('window')?.capture === id;
    },
    noteViewed({ startedAt, name }) {
      try {
        viewed.write('window', { capture: idOf(startedAt, name) });
      } catch {
        // A full disk must not keep a capture from being shown.
      }
    },
  };
}
