import { statSync } from 'node:fs';
import { clip } from '../../shared/format.ts';
import { CaptureWriter } from './capture-writer.ts';
import { Capture } from './capture.ts';

/** An existing capture is added to; any other file is refused. */
export async function writeCaptureTo(path: string, name: string): Promise<CaptureWriter> {
  if (!statSync(path, { throwIfNoEntry: false })?.size) return CaptureWriter.create(path, clip(name, 200));
  const existing = await Capture.open(path);
  const { numbers, count } = existing.index;
  const writer = new CaptureWriter(path, existing.header, numbers.get(count - 1) + 1);
  if (existing.lacksLineEnd) writer.writeLine('');
  existing.close();
  return writer;
}
