import { isUtf8 } from 'node:buffer';
import { contentOf } from '../../../shared/json-survey.ts';
import { JsonNode } from '../../../shared/json.ts';
import type { RESULT_REQUESTS } from '../../../shared/requests/results.ts';
import type { Steps } from '../../../shared/steps.ts';
import { base64In, readContent } from '../../../shared/capture/result-content.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { saveFile } from './save-file.ts';

/** What saving a value writes: a text's characters, the bytes of an encoded block, or JSON as it was sent. */
function* bytesOf(node: JsonNode, encoded: boolean): Steps<Buffer> {
  return encoded ? Buffer.from(yield* base64In(node), 'base64') : Buffer.from(yield* contentOf(node));
}

export function resultHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof RESULT_REQUESTS> {
  const { captures } = workspace.services;
  return {
    getContent: ({ captureId, entry, path }) =>
      captures.read(captureId, function* (bodies) {
        const holder = (yield* bodies.lineInSteps(entry)).get('message', ...path) ?? JsonNode.of('{}');
        return yield* readContent(holder, (text) => Buffer.byteLength(text));
      }),
    async saveContent({ captureId, entry, at: [start = 0], name, encoded }) {
      const bytes = await captures.read(captureId, function* (bodies) {
        return yield* bytesOf((yield* bodies.lineInSteps(entry)).at(start), encoded);
      });
      const masker = await workspace.currentMasker();
      return saveFile(dialogs, name, isUtf8(bytes) ? Buffer.from(masker.maskContent(bytes.toString())) : bytes);
    },
  };
}
