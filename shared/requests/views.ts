import * as z from 'zod';
import { storedId } from '../profile.ts';
import type { CallResult } from '../traffic.ts';
import { position, server } from './fields.ts';

export const DISPLAY_MODES = ['inline', 'fullscreen', 'pip'] as const;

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
  /** For what a view asks to have shown in the window. */
  maskViewText: view.extend({ text: z.string() }),
  listViewTools: view,
  callViewTool: view.extend({ name: z.string(), toolArguments: z.string() }),
  cancelViewTool: view,
  /** `contents` is the JSON of those of a `ui/download-file`. They replace what the view offered before. */
  offerDownload: view.extend({ contents: z.string() }),
  /** Asks where. */
  saveDownload: view.extend({ index: position }),
  /** Answers `stepViewWanted`, with the view or with why there is none. */
  reportStepView: z.object({ ticket: position, viewId: storedId.optional(), reason: z.string().optional() }),
  closeView: view,
};

/** Masked. `tool` and `toolArguments` are JSON. */
export interface OpenedView {
  viewId: string;
  url: string;
  /** The name of its server. */
  server: string;
  /** The display modes that its resource declares, if it does. */
  modes?: (typeof DISPLAY_MODES)[number][];
  tool?: string;
  toolArguments: string;
  /** The addresses that it may reach, and those that it declared in vain. */
  allowed: string[];
  refused: string[];
}

/** The view of a script's step, and the result that it shows. */
export interface StepView {
  scriptId: string;
  key: string;
  captureId: string;
  entry: number;
}

/** One of a view's own tools, masked. `definition` and `inputSchema` are JSON. */
export interface ViewTool {
  name: string;
  description?: string;
  definition: string;
  inputSchema: string;
}

export interface OfferedFile {
  name: string;
  type?: string;
  size?: number;
  /** It has a placeholder where a secret was. */
  isMasked?: boolean;
  /** In place of content. Porthole does not fetch it. */
  url?: string;
}

export interface ViewResults {
  openView: OpenedView;
  /** Masked JSON: a result, and a whole reply. */
  getViewResult: string;
  requestForView: string;
  maskViewText: string;
  listViewTools: ViewTool[];
  callViewTool: CallResult;
  offerDownload: OfferedFile[];
  /** Whether the user chose a place. */
  saveDownload: boolean;
}
