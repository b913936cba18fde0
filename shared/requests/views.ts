import * as z from 'zod';
import { storedId } from '../profile.ts';
import { position, server } from './fields.ts';

const view = z.object({ viewId: storedId });

export const VIEW_REQUESTS = {
  /** For a tool of a saved server, or for a step of the run. */
  openView: z.union([
    server.extend({ tool: z.string(), toolArguments: z.string(), captureId: storedId.optional() }),
    z.object({ scriptId: storedId, key: z.string() }),
  ]),
  getViewResult: z.object({ captureId: storedId, entry: position }),
  noteViewMessage: view.extend({ dir: z.enum(['in', 'out']), text: z.string() }),
  requestForView: view.extend({
    method: z.enum(['tools/call', 'resources/read', 'resources/list', 'resources/templates/list']),
    params: z.string(),
  }),
  closeView: view,
};

/** Its texts are masked JSON. */
export interface OpenedView {
  viewId: string;
  url: string;
  tool?: string;
  toolArguments: string;
  /** The addresses that it may reach, and those that it declared in vain. */
  allowed: string[];
  refused: string[];
}

export interface ViewResults {
  openView: OpenedView;
  /** Masked JSON: a result, and a whole reply. */
  getViewResult: string;
  requestForView: string;
}
