import { JsonNode } from '../../../shared/json.ts';
import type { RESULT_REQUESTS } from '../../../shared/requests/results.ts';
import { base64In, readContent } from '../../../shared/capture/result-content.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { saveFile } from './save-file.ts';

/** What saving a value writes: a text's characters, the bytes of an encoded block, or JSON as it was sent. */
function bytesOf(node: JsonNode, encoded: boolean): Buffer {
  return encoded ? Buffer.from(base64In(node), 'base64') : Buffer.from(node.string ?? node.raw);
}

export function resultHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof RESULT_REQUESTS> {
  const lineOf = async (captureId: string, entry: number): Promise<JsonNode> =>
    (await workspace.services.captures.bodies(captureId)).line(entry);
  return {
    getContent: async ({ captureId, entry, path }) =>
      readContent((await lineOf(captureId, entry)).get('message', ...path) ?? JsonNode.of('{}'), (text) =>
        Buffer.byteLength(text),
      ),
    async saveContent({ captureId, entry, at: [start = 0], name, encoded }) {
      return saveFile(dialogs, name, bytesOf((await lineOf(captureId, entry)).at(start), encoded));
    },
  };
}
