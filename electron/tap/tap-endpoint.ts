// An SSE server's first event says where to post. An absolute address there would take the host past the tap.
import { Transform } from 'node:stream';

const LONGEST_HELD = 65_536;
const EVENT_END = /\r\n\r\n|\n\n|\r\r/;

/** Rewrites the address in a stream's first event, if that is `endpoint`. Every other byte passes as it came. */
export function rewritingEndpoint(rewrite: (address: string) => string): Transform {
  // Latin-1 keeps each byte as it is.
  let held: string | undefined = '';
  return new Transform({
    transform(chunk: Buffer, _encoding, done) {
      if (held === undefined) return done(null, chunk);
      held += chunk.toString('latin1');
      let [passed, found] = ['', false];
      for (let end; !found && (end = EVENT_END.exec(held));) {
        const event: string = held.slice(0, end.index + end[0].length);
        held = held.slice(event.length);
        found = /^data:/m.test(event);
        passed += /^event: ?endpoint$/m.test(event) ? event.replace(/(?<=^data: ?)\S+/m, rewrite) : event;
      }
      if (found || held.length > LONGEST_HELD) [passed, held] = [passed + held, undefined];
      done(null, Buffer.from(passed, 'latin1'));
    },
    flush: (done) => done(null, Buffer.from(held ?? '', 'latin1')),
  });
}
