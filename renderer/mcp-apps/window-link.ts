import type { OpenedView } from '../../shared/requests/views.ts';
import { ask } from '../bridge.ts';
import type { ViewLink } from './view-link.ts';

/** In the window, the main process serves a view's page, reaches its server and records its messages. */
export function windowLink({ viewId, url }: OpenedView): ViewLink {
  return {
    origin: url.slice(0, -1),
    load: (frame) => void (frame.src = url),
    request: (method, params) => ask('requestForView', { viewId, method, params }),
    note: (dir, text) => void ask('noteViewMessage', { viewId, dir, text }).catch(() => {}),
  };
}
