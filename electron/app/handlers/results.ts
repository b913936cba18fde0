import { writeFile } from 'node:fs/promises';
import { Failure, messageOf } from '../../../shared/failure.ts';
import { JsonNode } from '../../../shared/json.ts';
import type { RESULT_REQUESTS } from '../../../shared/requests/results.ts';
import { bytesOf, readContent, storedLine } from '../../results/content.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function resultHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof RESULT_REQUESTS> {
  const lineOf = async (captureId: string, entry: number): Promise<JsonNode> =>
    storedLine(await workspace.services.captures.bodies(captureId), entry);
  return {
    getContent: async ({ captureId, entry, path }) =>
      readContent((await lineOf(captureId, entry)).get('message', ...path) ?? JsonNode.of('{}')),
    async saveContent({ captureId, entry, at: [start = 0], name, encoded }) {
      const bytes = bytesOf((await lineOf(captureId, entry)).at(start), encoded);
      const path = await dialogs.save(name);
      if (path)
        await writeFile(path, bytes).catch((error: unknown) => {
          throw new Failure('options', `The file could not be saved: ${messageOf(error)}`);
        });
      return path;
    },
  };
}
