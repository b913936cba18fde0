// For each server, the calls that are run again after a reload, and the build command that the user has allowed.
import { createHash } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import { tryParseJson } from '../../shared/json.ts';
import { RecordFolder } from './record-folder.ts';

const json = z.string().refine((text) => tryParseJson(text) !== undefined, 'must be JSON');

const reloadRecord = z.object({
  /** Masked. `expected` is the answer that later ones are compared with. */
  calls: z
    .array(z.object({ tool: z.string(), toolArguments: json, meta: json.optional(), expected: json.optional() }))
    .default([]),
  ignored: z.array(z.object({ tool: z.string(), path: z.string() })).default([]),
  /** A `buildDigest`. It is kept apart from the profile, which may come from anywhere. */
  allowedBuild: z.string().optional(),
});

export type ReloadRecord = z.output<typeof reloadRecord>;

export function buildDigest(command: string): string {
  return createHash('sha256').update(command.trim()).digest('hex');
}

export function reloadRecords(dataFolder: string, onUnreadable: (message: string) => void): RecordFolder<ReloadRecord> {
  return new RecordFolder(join(dataFolder, 'reloads'), reloadRecord, onUnreadable);
}
