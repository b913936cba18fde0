// What a tap leaves on disk, as others find and read it.
import { closeSync, createReadStream, existsSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import * as z from 'zod';
import { isRecord, tryParseJson } from '../../shared/json.ts';

export const TAP_SUFFIX = '.tap.jsonl';
export const TAP_LAUNCH = 'tapped launch';
export const TAP_ENDED = 'tap ended';
const LAST_ENTRY_BYTES = 8192;

const tappedLaunch = z.object({
  name: z.string(),
  host: z.string().optional(),
  /** Stands for the config entry that the tap was put into. */
  entry: z.string().optional(),
  command: z.string(),
  arguments: z.array(z.string()),
  /** Null when the command was not found. */
  executable: z.string().nullable(),
  cwd: z.string(),
  environment: z.record(z.string(), z.string()),
});

/** The launch as the host made it, masked. */
export type TappedLaunch = z.output<typeof tappedLaunch>;

/** The newest first. */
export function tapCaptures(dataFolder: string): string[] {
  const folder = join(dataFolder, 'captures');
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(TAP_SUFFIX)) : [];
  return names
    .toSorted()
    .map((name) => join(folder, name))
    .toReversed();
}

/** A capture that the user named may hold several launches, of which the last counts. */
export async function launchIn(capture: string): Promise<TappedLaunch | undefined> {
  const input = createReadStream(capture);
  let launch: TappedLaunch | undefined;
  let lines = 0;
  try {
    for await (const line of createInterface({ input })) {
      const entry = line.includes(`"title":"${TAP_LAUNCH}"`) && tryParseJson(line);
      if (isRecord(entry) && entry.title === TAP_LAUNCH)
        launch = tappedLaunch.safeParse(tryParseJson(String(entry.text))).data;
      if (++lines === 2 && capture.endsWith(TAP_SUFFIX)) break;
    }
  } finally {
    input.destroy();
  }
  return launch;
}

export function hasEnded(capture: string): boolean {
  const fd = openSync(capture, 'r');
  try {
    const tail = Buffer.alloc(LAST_ENTRY_BYTES);
    readSync(fd, tail, 0, tail.length, Math.max(0, fstatSync(fd).size - tail.length));
    return tail.includes(`"title":"${TAP_ENDED}"`);
  } finally {
    closeSync(fd);
  }
}
