import type { Steps } from '../steps.ts';
import type { CaptureIndex } from './capture-index.ts';

/** A capture as its readers see it, whether it is in a file or in a shared page. */
export interface StoredEntries {
  readonly index: CaptureIndex;
  /** Present while this process writes it, so that its lines can be trusted. */
  readonly writer?: { nextNumber: number };
  /** An entry's stored line, or at least the first `most` bytes of it. */
  line(position: number, most?: number): string;
  /** For where reading a long line at once would hold up other work. */
  lineInSteps?(position: number): Steps<string>;
  positionOf(number: number): number;
}
