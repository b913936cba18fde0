// Undoes compression, within limits.
import { formatSize } from '../../../shared/format.ts';
import { decoderFor, MOST_LAYERS } from '../../base/content-codings.ts';
import { LIMITS, type Watch } from './watch.ts';

/** The coding that the first bytes give away. */
function codingOf(bytes: Buffer): string | undefined {
  const start = bytes.toString('hex', 0, 4);
  if (start.startsWith('1f8b08')) return 'gzip';
  if (start === '28b52ffd') return 'zstd';
  return /^78(01|9c|da)/.test(start) ? 'deflate' : undefined;
}

async function decode(bytes: Buffer, coding: string): Promise<{ output: Buffer; fault?: 'unreadable' | 'large' }> {
  const decoder = decoderFor(coding);
  if (!decoder) return { output: Buffer.alloc(0), fault: 'unreadable' };
  const chunks: Buffer[] = [];
  let size = 0;
  const fault = await new Promise<'unreadable' | 'large' | undefined>((resolve) => {
    decoder.on('data', (chunk: Buffer) => {
      if (size <= LIMITS.body) chunks.push(chunk);
      if ((size += chunk.length) > LIMITS.body) resolve('large');
    });
    decoder.on('error', () => resolve('unreadable')).on('end', () => resolve(undefined));
    decoder.end(bytes);
  });
  decoder.destroy();
  // zlib stops at the end of what was compressed, and anything may follow that.
  if (!fault && 'bytesWritten' in decoder) chunks.push(bytes.subarray(Number(decoder.bytesWritten)));
  return { output: Buffer.concat(chunks), fault };
}

export interface Unpacked {
  bytes: Buffer;
  undone: string[];
  /** Everything was undone, to the end. */
  isWhole: boolean;
}

/** Undoes the declared codings, and then any that the bytes give away. */
export async function unpack(packed: Buffer, declared: string[], watch: Watch): Promise<Unpacked> {
  const undone: string[] = [];
  let bytes = packed;
  for (let coding; bytes.length > 0 && (coding = declared[undone.length] ?? codingOf(bytes)); undone.push(coding)) {
    // Many clients leave zlib's wrapper off.
    const isBare = coding === 'deflate' && (bytes.length < 2 || bytes.readUInt16BE() % 31 !== 0);
    const { output, fault } =
      undone.length < MOST_LAYERS
        ? await decode(bytes, isBare ? 'raw deflate' : coding)
        : { output: Buffer.alloc(0), fault: 'unreadable' };
    if (!fault) {
      bytes = output;
      continue;
    }
    watch.gap(
      fault === 'large'
        ? `The server sent something that decompresses to more than ${formatSize(LIMITS.body)}. The rest was not read.`
        : 'The server sent something compressed that could not be decompressed.',
    );
    return output.length > 0
      ? { bytes: output, undone: [...undone, coding], isWhole: false }
      : { bytes, undone, isWhole: false };
  }
  return { bytes, undone, isWhole: true };
}
