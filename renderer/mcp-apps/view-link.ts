import type { Direction } from '../../shared/entries.ts';
import type { Input } from '../../shared/ipc.ts';

/** All that a `ViewHost` needs from outside the page that it is on. */
export interface ViewLink {
  /** Where the view's messages come from: `'null'` for a frame without `allow-same-origin`. */
  origin: string;
  /** Gives the frame its page. */
  load: (frame: HTMLIFrameElement) => void;
  /** Asks the view's server. `params` is JSON, and so is the reply: `{"result"}` or `{"error"}`. */
  request: (method: Input<'requestForView'>['method'], params: string) => Promise<string>;
  /** Hears each message between the host and the view. */
  note?: (dir: Direction, text: string) => void;
}
