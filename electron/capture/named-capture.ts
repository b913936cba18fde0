import { existsSync, statSync } from 'node:fs';
import { lockFile } from '../base/file-lock.ts';
import { CaptureWriter } from './capture-writer.ts';
import { Capture } from './capture.ts';

async function openWriter(path: string, name: string): Promise<CaptureWriter> {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return CaptureWriter.create(path, name);
  const existing = await Capture.open(path);
  const { numbers, count } = existing.index;
  const writer = new CaptureWriter(path, existing.header, numbers.get(count - 1) + 1);
  if (existing.lacksLineEnd) writer.writeLine('');
  existing.close();
  return writer;
}

/** An existing capture is added to; any other file is refused. Writers of one file take turns. */
export async function writeCaptureTo(path: string, name: string): Promise<CaptureWriter> {
  // Such as /dev/stderr.
  if (existsSync(path) && !statSync(path).isFile()) return openWriter(path, name);
  const unlock = await lockFile(path);
  try {
    const writer = await openWriter(path, name);
    writer.unlock = unlock;
    return writer;
  } catch (error) {
    unlock();
    throw error;
  }
}
