import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { RecordFolder } from './record-folder.ts';

const fields = z.record(z.string(), z.unknown());
const detachedSession = z.object({
  serverId: z.string(),
  sessionId: z.string(),
  detachedAt: z.number(),
  saved: z.object({
    serverCapabilities: fields.optional(),
    serverInfo: fields,
    serverInstructions: z.string().optional(),
    negotiatedProtocolVersion: z.string().optional(),
    lastEventId: z.string().optional(),
    requests: z
      .array(z.object({ id: z.union([z.string(), z.number()]), method: z.string(), lastEventId: z.string() }))
      .optional(),
  }),
});

export type DetachedSession = z.output<typeof detachedSession>;

function fileNameFor(sessionId: string): string {
  return createHash('sha256').update(sessionId).digest('hex').slice(0, 32);
}

/** Sessions left alive on their servers, kept across restarts. */
export class DetachedSessions {
  private readonly records: RecordFolder<DetachedSession>;
  private readonly sessions: Map<string, DetachedSession>;

  constructor(dataFolder: string, onUnreadable: (message: string) => void) {
    this.records = new RecordFolder(join(dataFolder, 'sessions'), detachedSession, onUnreadable);
    this.sessions = this.records.readAll();
  }

  list(): DetachedSession[] {
    return [...this.sessions.values()].toSorted((a, b) => b.detachedAt - a.detachedAt);
  }

  find(sessionId: string): DetachedSession | undefined {
    return this.sessions.get(fileNameFor(sessionId));
  }

  add(session: DetachedSession): void {
    this.sessions.set(fileNameFor(session.sessionId), session);
    this.records.write(fileNameFor(session.sessionId), session);
  }

  forget(sessionId: string): void {
    if (this.sessions.delete(fileNameFor(sessionId))) this.records.remove(fileNameFor(sessionId));
  }
}
