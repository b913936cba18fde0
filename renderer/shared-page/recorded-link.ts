import { keyOfRequest, type RecordedApp } from '../../shared/shared-page.ts';
import { VIEW_PRELUDE } from '../../shared/views.ts';
import type { ViewLink } from '../mcp-apps/view-link.ts';

/** No policy covers these, which open a connection in case it is wanted. */
const HINTS = /<link\b[^<>]*\b(?:preconnect|dns-prefetch)\b[^<>]*>/gi;
const NOT_RECORDED = JSON.stringify({ error: { code: -32602, message: 'This request was not recorded.' } });

interface Listener {
  answered: (wasRecorded: boolean) => void;
  /** The App sent its frame elsewhere. The page's policy has refused the request, and the frame is of no more use. */
  left: () => void;
}

/** A question that was recorded several times gets its answers in order, and then the last one again. */
export function recordedLink({ html, answers }: RecordedApp, listener: Listener): ViewLink {
  const unused = new Map(answers.map(([key, replies]) => [key, [...replies]]));
  return {
    origin: 'null',
    load(frame) {
      frame.addEventListener('load', () => frame.addEventListener('load', listener.left), { once: true });
      frame.srcdoc = `<!doctype html>${VIEW_PRELUDE}${html.replace(HINTS, '')}`;
    },
    async request(method, params) {
      const replies = unused.get(keyOfRequest(method, params)) ?? [];
      const reply = replies.length > 1 ? replies.shift() : replies[0];
      listener.answered(reply !== undefined);
      return reply ?? NOT_RECORDED;
    },
  };
}
