// Which of the addresses that a server names may be visited.
import { Failure } from '../../../../shared/failure.ts';

function isLoopback({ hostname }: URL): boolean {
  return /^(localhost\.?|.+\.localhost\.?|127(\.\d+){3}|0\.0\.0\.0|\[::1?\]|\[::ffff:7f\w\w:\w+\])$/.test(hostname);
}

/** `chosen` says that the user named an authorization server, which may then be on this machine. */
export function checkAddress(url: URL, endpoint: URL, chosen: boolean): void {
  if (url.origin === endpoint.origin && url.protocol === endpoint.protocol) return;
  if (url.protocol !== 'https:' && !(url.protocol === 'http:' && isLoopback(url)))
    throw new Failure('authorization', `${url.href} is not an https address, so it was not visited.`, {
      hint: 'OAuth needs https, except on this machine. Fix the address in the metadata that names it.',
    });
  if (isLoopback(url) && !isLoopback(endpoint) && !chosen)
    throw new Failure('authorization', `A remote server named ${url.href}, on this machine, so it was not visited.`, {
      hint: 'If your authorization server does run here, name it as authorizationServer (--auth-server).',
    });
}
