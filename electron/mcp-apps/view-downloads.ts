// The files that a view asks to have saved. Nothing is written here: the user is asked first.
import { unescape } from 'node:querystring';
import { Failure } from '../../shared/failure.ts';
import { fileNameOf, safeFileName } from '../../shared/file-names.ts';
import { clip, formatSize } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { OfferedFile } from '../../shared/requests/views.ts';
import type { Masker } from '../secrets/masker.ts';

const MOST_FILES = 20;
const MOST_BYTES = 10_000_000;
const NOT_BASE64 = /[^A-Za-z\d+/=\s]|=\s*[^=\s]/;

export interface Download {
  file: OfferedFile;
  /** Absent for a web address, which is left to the user's browser. */
  bytes?: Buffer;
}

function downloadOf(resource: JsonNode | undefined, masker: Masker): Download {
  const [uri = '', mimeType, text, blob] = ['uri', 'mimeType', 'text', 'blob'].map((key) => resource?.get(key)?.string);
  const proposed = fileNameOf({ uri, mimeType }, text === undefined ? 'bin' : 'txt');
  const name = safeFileName(masker.mask(unescape(proposed)));
  const about = { name, type: mimeType && clip(masker.mask(mimeType), 100) };
  if (text !== undefined) {
    const masked = masker.mask(text);
    const bytes = Buffer.from(masked);
    return { file: { ...about, size: bytes.length, isMasked: masked.includes('[masked:') }, bytes };
  }
  if (blob === undefined || NOT_BASE64.test(blob))
    throw new Failure('protocol', `${name} has neither text nor a blob in base64.`);
  const bytes = Buffer.from(blob, 'base64');
  // A placeholder in its place would damage the file.
  if (masker.find(bytes.toString())) throw new Failure('protocol', `${name} holds a secret that cannot be masked.`);
  return { file: { ...about, size: bytes.length }, bytes };
}

/** `read` gives the server's reply to `resources/read`, not masked. */
export async function downloadsIn(
  contents: JsonNode,
  masker: Masker,
  read: (uri: string) => Promise<JsonNode>,
): Promise<Download[]> {
  async function linked(link: JsonNode): Promise<Download> {
    const uri = link.get('uri')?.string ?? '';
    if (/^https?:\/\//i.test(uri)) {
      const name = clip(masker.mask(link.get('name')?.string ?? uri), 100);
      return { file: { name, url: masker.mask(uri) } };
    }
    const reply = await read(uri);
    const error = reply.get('error');
    if (error) throw new Failure('rpc', `${uri} cannot be read: ${error.get('message')?.string ?? error.raw}`);
    return downloadOf(reply.get('result', 'contents')?.items[0], masker);
  }

  if (contents.count === 0) throw new Failure('protocol', 'It names no file.');
  if (contents.count > MOST_FILES) throw new Failure('limit', `It has more than ${MOST_FILES} files.`);
  const downloads: Download[] = [];
  let size = 0;
  for (const item of contents.items) {
    const isLink = item.get('type')?.string === 'resource_link';
    const download = isLink ? await linked(item) : downloadOf(item.get('resource'), masker);
    size += download.file.size ?? 0;
    if (size > MOST_BYTES) throw new Failure('limit', `It is larger than ${formatSize(MOST_BYTES)}.`);
    downloads.push(download);
  }
  return downloads;
}
