// Undoes the compression of HTTP bodies.
import { pipeline, type Readable, Transform } from 'node:stream';
import { constants, createBrotliDecompress, createInflateRaw, createUnzip } from 'node:zlib';
import { Decompress } from 'fzstd';
import { Failure, messageOf } from '../../shared/failure.ts';

export const ACCEPTED_CODINGS = 'gzip, deflate, br';
export const MOST_LAYERS = 4;
/** The most that RFC 9659 lets HTTP use. The decoder moves its whole window for each block. */
const LARGEST_ZSTD_WINDOW = 8 * 2 ** 20;
const MOST_ZSTD_BLOCKS_AT_ONCE = 1024;

function createZstdDecompress(): Transform {
  let blocks = 0;
  const decoder = new Decompress((block) => {
    const frame = Reflect.get(decoder, 's') as { e?: number } | undefined;
    if ((frame?.e ?? 0) > LARGEST_ZSTD_WINDOW || ++blocks > MOST_ZSTD_BLOCKS_AT_ONCE)
      throw new Error('It takes too much memory to decompress.');
    stream.push(Buffer.from(block));
  });
  const feed = (chunk: Uint8Array, isLast: boolean, done: (error?: Error) => void): void => {
    blocks = 0;
    try {
      decoder.push(chunk, isLast);
    } catch (error) {
      return done(error as Error);
    }
    done();
  };
  const stream: Transform = new Transform({
    transform: (chunk: Buffer, _encoding, done) => feed(chunk, false, done),
    flush: (done) => feed(new Uint8Array(), true, done),
  });
  return stream;
}

// What was cut short is read as far as it goes.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['raw deflate', () => createInflateRaw({ finishFlush: constants.Z_SYNC_FLUSH })],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
  ['zstd', createZstdDecompress],
]);

export const decoderFor = (coding: string): Transform | undefined => DECODERS.get(coding)?.();

/** The codings that a header lists, in the order to undo them. */
export function codingsIn(header: string): string[] {
  const codings = header.toLowerCase().match(/[^\s,]+/g) ?? [];
  return codings.filter((coding) => coding !== 'identity' && coding !== 'chunked').toReversed();
}

async function* undo(source: AsyncIterable<Buffer>, coding: string): AsyncGenerator<Buffer> {
  const chunks = source[Symbol.asyncIterator]();
  const first = await chunks.next();
  if (first.done) return;
  // Some servers leave off zlib's wrapper, whose first four bits are 8.
  const decoder = decoderFor(coding === 'deflate' && first.value.readUInt8() % 16 !== 8 ? 'raw deflate' : coding);
  if (!decoder) return yield* resumed(first.value, chunks);
  let broken: unknown;
  // What came before a break is still decoded.
  async function* input(start: Buffer): AsyncGenerator<Buffer> {
    try {
      yield* resumed(start, chunks);
    } catch (error) {
      broken = error;
    }
  }
  try {
    yield* pipeline(input(first.value), decoder, () => {});
  } catch (error) {
    throw (
      broken ??
      new Failure('protocol', `The reply is labelled ${coding}, but cannot be decompressed: ${messageOf(error)}`, {
        hint: 'A proxy may have changed it. To ask for none, send the header Accept-Encoding: identity.',
      })
    );
  }
  if (broken) throw broken;
}

async function* resumed(first: Buffer, rest: AsyncIterator<Buffer>): AsyncGenerator<Buffer> {
  yield first;
  yield* { [Symbol.asyncIterator]: () => rest };
}

async function* undoAll(body: Readable, codings: string[]): AsyncGenerator<Buffer> {
  try {
    if (codings.length > MOST_LAYERS)
      throw new Failure('limit', `The reply is compressed more than ${MOST_LAYERS} times over.`);
    yield* codings.reduce<AsyncIterable<Buffer>>(undo, body);
  } finally {
    body.destroy();
  }
}

/** It decodes no faster than it is read, so the reader's limit holds. An unknown coding is left as it is. */
export function decompressed(body: Readable, contentEncoding: string): AsyncIterable<Buffer> {
  const codings = codingsIn(contentEncoding);
  return codings.length === 0 ? body : undoAll(body, codings);
}
