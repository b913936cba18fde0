// Some gateways send "100 Continue" unasked. RFC 9110 says to read on, as undici does for any other 1xx, but for
// this one it hangs up. So the status is given another number before undici's parser sees it.
import { subscribe } from 'node:diagnostics_channel';
import type { Socket } from 'node:net';

export const CONTINUE_STAND_IN = 199;
const INTERIM_REPLIES = /^(?:HTTP\/1\.[01] 1\d\d[^]*?(?:\r\n\r\n|$))+/;
const LOOKAHEAD = 16_384;

function watchNextReply(socket: Socket): void {
  socket.prependOnceListener('readable', () => {
    const bytes = socket.read() as Buffer | null;
    if (!bytes) return watchNextReply(socket);
    const interim = INTERIM_REPLIES.exec(bytes.toString('latin1', 0, LOOKAHEAD))?.[0] ?? '';
    bytes.write(interim.replace(/(?<=^HTTP\/1\.[01] )100/gm, String(CONTINUE_STAND_IN)), 'latin1');
    socket.unshift(bytes);
    if (interim.length === bytes.length) watchNextReply(socket);
  });
}

subscribe('undici:client:sendHeaders', (event) => {
  const { socket } = event as { socket: Socket & { alpnProtocol?: string } };
  if (socket.alpnProtocol !== 'h2') watchNextReply(socket);
});
