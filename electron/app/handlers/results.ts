import { JsonNode } from '../../../shared/json.ts';
import type { RESULT_REQUESTS } from '../../../shared/requests/results.ts';
import { bytesOf, readContent } from '../../capture/result-content.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { saveFile } from './save-file.ts';

export function resultHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof RESULT_REQUESTS> {
  const lineOf = async (captureId: string, entry: number): Promise<JsonNode> =>
    (await workspace.services.captures.bodies(captureId)).line(entry);
  return {
    getContent: async ({ captureId, entry, path }) =>
      readContent((await lineOf(captureId, entry)).get('message', ...path) ?? JsonNode.of('{}')),
    async saveContent({ captureId, entry, at: [start = 0], name, encoded }) {
      return saveFile(dialogs, name, bytesOf((await lineOf(captureId, entry)).at(start), encoded));
    },
  };
}
