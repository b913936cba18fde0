import { writeFile } from './scratch.js';

/** An automatic capture of about `size` bytes, from that day of January 2020. */
export function oldCapture(dataFolder, day, size = 0) {
  const header = { porthole: 'capture', format: 1, name: `day ${day}`, startedAt: `2020-01-0${day}T00:00:00.000Z` };
  const name = `captures/2020-01-0${day}T00-00-00-000Z-old.jsonl`;
  return { header, path: writeFile(dataFolder, name, `${JSON.stringify(header)}\n${' '.repeat(size)}`) };
}
