// --save: the one file in a result.
import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { Terminal } from './terminal.ts';
import { cannotWrite } from '../base/write-failure.ts';

interface Body {
  content: string;
  encoding: 'utf8' | 'base64';
}

function bodyOf(part: JsonNode): Body[] {
  const holder = part.get('resource') ?? part;
  const [text, base64] = [holder.get('text')?.string, (holder.get('blob') ?? holder.get('data'))?.string];
  if (text !== undefined) return [{ content: text, encoding: 'utf8' }];
  return base64 === undefined ? [] : [{ content: base64, encoding: 'base64' }];
}

/** Takes the result of a read or of a tool. Text that a tool sends along with a file is only about that file. */
export async function saveResult(terminal: Terminal, result: JsonNode, path: string): Promise<void> {
  const parts = (result.get('contents') ?? result.get('content'))?.items ?? [];
  const files = parts.filter((part) => part.get('type')?.string !== 'text').flatMap(bodyOf);
  const [body, ...others] = files.length > 0 ? files : parts.flatMap(bodyOf);
  if (!body || others.length > 0)
    throw new Failure('protocol', 'The result is not one text or file, so it was not saved.', {
      hint: 'With --json in place of --save, all of it is printed.',
    });
  // A masked copy would pass for the real file.
  if (terminal.shown.mask(body.content) !== body.content)
    throw new Failure('storage', 'The result holds a secret, so it was not saved.', {
      hint: 'Add --reveal to save it as it is.',
    });
  await writeFile(path, body.content, { encoding: body.encoding, flag: 'wx', mode: 0o600 }).catch((error: unknown) => {
    throw cannotWrite(path, error);
  });
}

/** Asked before a tool runs, since its result may not be had a second time. */
export function refuseUnusablePath(path: string | undefined): void {
  if (path === undefined) return;
  if (existsSync(path)) throw new Failure('input', `${path} already exists, and --save writes only a new file.`);
  if (!existsSync(dirname(path))) throw new Failure('input', `There is no folder ${dirname(path)} to save in.`);
}
