// What the window gets to see of a result: its parts in order, each small, with where the rest of it is.
import type { Outline, TextPage } from './traffic.ts';

export interface About {
  /** Who says it, in a prompt or a sampling request. */
  role?: string;
  /** The resource that it is the content of, or links to. */
  uri?: string;
  mimeType?: string;
  /** Audience and priority, in words. */
  annotations?: string;
}

export type ContentPart = About &
  (
    | { type: 'text'; at: number[]; size: number; first: TextPage; json?: Outline; markdown: boolean }
    | {
        type: 'image' | 'audio' | 'binary';
        at: number[];
        size: number;
        /** Why it cannot be decoded. */ damage?: 'masked' | 'invalid';
      }
    | { type: 'link'; uri: string; name?: string; description?: string; size?: number }
    | { type: 'json'; label: string; outline: Outline; /** A text part holds the same JSON. */ repeats?: boolean }
  );

export interface Content {
  parts: ContentPart[];
  whole: Outline;
}

/** An audience need not read the same JSON twice. */
export function withoutRepeats(parts: ContentPart[]): ContentPart[] {
  return parts.filter((part) => !(part.type === 'json' && part.repeats));
}
