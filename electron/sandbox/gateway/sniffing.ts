// Tells protocols apart by a connection's first bytes.
import { METHODS } from 'node:http';
import type { Duplex } from 'node:stream';

export type Protocol = 'tls' | 'http1' | 'http2' | 'other';

const OPENINGS: [string, Protocol][] = [
  ['\x16\x03', 'tls'],
  ['PRI * HTTP/2.0', 'http2'],
  ...METHODS.map((method): [string, Protocol] => [`${method} `, 'http1']),
];
/** A client that has not shown its protocol by now may be waiting for a greeting that we do not know. */
const PATIENCE = 5000;

/** Calls back with the stream paused and nothing taken from it, or with undefined if it closed unused. */
export function sniff(stream: Duplex, done: (protocol: Protocol | undefined) => void): void {
  let first = Buffer.alloc(0);
  const finish = (protocol: Protocol | undefined): void => {
    clearTimeout(patience);
    stream.pause().off('data', look).off('end', giveUp).off('close', giveUp);
    if (protocol) stream.unshift(first);
    else stream.destroy();
    done(protocol);
  };
  const giveUp = (): void => finish(undefined);
  const look = (chunk: Buffer): void => {
    first = Buffer.concat([first, chunk]);
    const start = first.toString('latin1', 0, 16);
    const known = OPENINGS.find(([opening]) => start.startsWith(opening));
    if (known || !OPENINGS.some(([opening]) => opening.startsWith(start))) finish(known?.[1] ?? 'other');
  };
  const patience = setTimeout(() => finish(first.length > 0 ? 'other' : undefined), PATIENCE);
  stream.on('data', look).on('end', giveUp).on('close', giveUp).resume();
}
