import { endsWrapped, type Sighting } from '../../shared/entries.ts';
import type { Masker } from './masker.ts';

/** More than the longest encoded piece of a secret. */
const REMEMBERED = 600;

/** Masks the lines of one stream, and knows a secret that was wrapped from the lines before into this one. */
export class LineMasker {
  private before = '';

  constructor(private readonly masker: Masker) {}

  mask(line: string, seen: Sighting[]): string {
    const { before } = this;
    const masked = this.masker.maskText(before + line, seen);
    this.before = endsWrapped(masked) ? `${masked.slice(-REMEMBERED)}\n` : '';
    if (masked.startsWith(before)) return masked.slice(before.length);
    // The secret's start has been written already. This line begins with its placeholder.
    let same = 0;
    while (masked[same] === before[same]) same++;
    return masked.slice(same);
  }
}
