// Reads a connection that is not HTTP. Nothing of it ever leaves.
import type { Duplex } from 'node:stream';
import { formatSize } from '../../../shared/format.ts';
import { unpack } from './decoding.ts';
import type { Dialogue } from './dialogues.ts';
import type { Destination } from './passage.ts';
import { LIMITS, now, type Watch } from './watch.ts';

/** The first bytes are told after this, so that they appear while their call still runs. */
const FIRST_PAUSE = 20;
/** A client that waits for an answer that we do not know is hung up on. */
const PATIENCE = 1000;

export function readRaw(stream: Duplex, { host, port }: Destination, dialogue: Dialogue, watch: Watch): void {
  const chunks: Buffer[] = [];
  let size = 0;
  let told = 0;
  let at = now();
  // Each telling starts from the first byte, since a secret may lie across the end of the one before.
  const tell = (): void => {
    if (told === size) return;
    told = size;
    const seen = { kind: 'bytes', at, host, port, passed: false } as const;
    const unpacking = unpack(Buffer.concat(chunks), [], watch);
    void watch.during(unpacking.then(({ bytes }) => watch.observe({ ...seen, text: bytes.toString() })));
  };
  const withdraw = watch.onSettle(tell);
  const pause = setTimeout(() => told === 0 && tell(), FIRST_PAUSE);
  const patience = setTimeout(() => stream.end(), PATIENCE);
  stream.on('data', (chunk: Buffer) => {
    watch.stir();
    if (told === size) at = now();
    chunks.push(chunk);
    if ((size += chunk.length) > LIMITS.rawBytes) {
      watch.gap(`Only the first ${formatSize(LIMITS.rawBytes)} of a connection that is not HTTP were read.`);
      stream.destroy();
      return;
    }
    pause.refresh();
    patience.refresh();
    const reply = dialogue.reply(chunk.toString('latin1'));
    if (reply && stream.writable) stream.write(reply, 'latin1');
  });
  stream.on('end', () => stream.end());
  stream.on('close', () => {
    clearTimeout(pause);
    clearTimeout(patience);
    withdraw();
    tell();
  });
  stream.resume();
}
