import { clipboard } from 'electron';
import type { TRAFFIC_REQUESTS } from '../../../shared/requests/traffic.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function trafficHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof TRAFFIC_REQUESTS> {
  const { captures } = workspace.services;
  return {
    getRows: (request) => captures.rows(request),
    locateEntry: ({ number, ...view }) => captures.locate(view, number),
    getDetail: async ({ captureId, entry }) => (await captures.bodies(captureId)).detail(entry),
    getOutline: async ({ captureId, entry, at, from }) => (await captures.bodies(captureId)).outline(entry, at, from),
    getText: async ({ captureId, entry, at, page }) => (await captures.bodies(captureId)).page(entry, at, page),
    copyValue: async ({ captureId, entry, at }) =>
      clipboard.writeText((await captures.bodies(captureId)).text(entry, at)),
    async chooseCapture() {
      const path = await dialogs.open('file', { name: 'Captures', extensions: ['jsonl'] });
      if (path) workspace.show('capture', captures.addFile(path));
    },
  };
}
