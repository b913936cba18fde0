// HTTP and network errors in plain words.
import { STATUS_CODES } from 'node:http';
import type { HeaderList } from '../../../shared/entries.ts';
import { Failure, messageOf, offering } from '../../../shared/failure.ts';
import { formatDuration } from '../../../shared/format.ts';
import { mediaTypeIn } from './reading.ts';
import { retryAfter } from './retry-after.ts';
import { explainPage } from './web-pages.ts';

const STATUS_HINTS: Record<number, string> = {
  403: 'The server refused these credentials, or this origin.',
  404: 'Check the path of the URL. It often ends in /mcp or /sse.',
  405: 'This address does not take that method. Check the path and the transport mode.',
  407: 'The proxy wants credentials. Put them in its URL.',
  413: 'The request is larger than the server, or a gateway in front of it, allows.',
  429: 'Too many requests. Try again later.',
  431: "The request's headers are too large. Check your own, and reconnect to drop the server's cookies.",
  502: 'A gateway could not reach the server behind it. Check that the server is running.',
  503: 'The server, or a gateway in front of it, is not taking requests. Try again later.',
  504: 'A gateway gave up waiting for the server. The request may still have taken effect.',
};

const SIGN_IN_ADVICE =
  'The server wants credentials. If it takes a key, add an Authorization header or the one that its documentation names.';

const NETWORK_HINTS: [code: RegExp, hint: string][] = [
  [/^ECONNREFUSED$/, 'Nothing listens there. Check that it is running, and the address.'],
  [/^ENOENT$/, 'There is no such socket or pipe. Check that the server is running, and the path.'],
  [/^EACCES$/, 'Your user is not allowed to connect there.'],
  [/HEADERS_OVERFLOW/, "The reply's headers are larger than the limit of 256 KiB."],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'The name could not be looked up. Check its spelling and your network.'],
  [/ALTNAME|EXPIRED|NOT_YET_VALID/, "The server's certificate is not valid for this name, or at this time."],
  [/WRONG_VERSION_NUMBER|EPROTO|PACKET_LENGTH/, 'The server does not seem to speak TLS. Try http:// instead.'],
];

/** The words of the official SDKs and their examples, which answer 400 where the specification asks for 404. */
const UNKNOWN_SESSION =
  /\b(no valid|invalid|invalid or missing|unknown|expired) session|session( id)? (not found|(has )?expired)|server not initialized/i;

/** Takes the answer to a request that named a session. */
export function saysSessionIsGone({ status, failure }: { status: number; failure: Failure | undefined }): boolean {
  const body = failure?.details.evidence ?? '';
  // An error that answers a request's own params is about some other kind of session.
  return status === 404 || (status === 400 && UNKNOWN_SESSION.test(body) && !body.includes('-32602'));
}

/** A connection that was made and then cut shows that something is there. */
export function isUnreachable(error: unknown): boolean {
  return !['UND_ERR_SOCKET', 'ECONNRESET', 'EPIPE'].includes((error as NodeJS.ErrnoException).code ?? '');
}

export function connectionTimedOut(what: string, limit: number): Failure {
  return new Failure('timeout', `${what} within the connectionTimeout of ${formatDuration(limit)}.`, {
    hint: 'Check the address, or raise connectionTimeout.',
  });
}

/** Both ways of refusing HTTP/1.1 come before the request is read: in TLS, or with a frame of HTTP/2's settings. */
export function wantsHttp2(error: unknown): boolean {
  const { code, name, data } = error as NodeJS.ErrnoException & { data?: string };
  return (
    code === 'ERR_SSL_TLSV1_ALERT_NO_APPLICATION_PROTOCOL' ||
    (name === 'HTTPParserError' && data?.startsWith('\0\0') === true && ['\x04', '\x07'].includes(data.charAt(3)))
  );
}

/** What is known of the attempt, for better advice. */
interface Circumstances {
  caFile?: string;
  clientCertificateFile?: string;
  socketPath?: string;
  /** Whether this origin has answered any request. */
  hasAnswered?: boolean;
}

function networkHint(error: unknown, code: string, url: URL, known: Circumstances): string | undefined {
  const { caFile, clientCertificateFile, hasAnswered } = known;
  const identity = clientCertificateFile
    ? `The server may not accept the client certificate in ${clientCertificateFile}. Check who issued it, and its dates.`
    : 'The server may want a client certificate that it trusts: set clientCertificateFile.';
  const tryTls = 'If this port speaks TLS, write https:// in place of http://.';
  if (!isUnreachable(error)) {
    if (hasAnswered)
      return 'The server stopped, or a gateway closed the connection. The request may have taken effect, so run it again only if that is safe.';
    // In TLS 1.3 the handshake seems to succeed before the server has judged the client.
    return url.protocol === 'https:' ? identity : tryTls;
  }
  if (error instanceof Error && error.name === 'HTTPParserError' && url.protocol === 'http:') return tryTls;
  if (/CERTIFICATE_REQUIRED|HANDSHAKE_FAILURE|ALERT_(UNKNOWN_CA|BAD_CERT|CERT)/.test(code)) return identity;
  const listed = NETWORK_HINTS.find(([pattern]) => pattern.test(code))?.[1];
  if (listed || !/CERT|UNABLE_TO_VERIFY/.test(code)) return listed;
  return caFile
    ? `The caFile ${caFile} was read, but nothing in it issued the server's certificate. Check that it is this server's CA, with any intermediate ones.`
    : "If the server's certificate comes from a private CA, give that CA's file as caFile for this server.";
}

function reasonOf(error: unknown): string {
  // Node's advice names a flag of its own, for a store that is trusted already.
  return messageOf(error)
    .replace(/; if the root CA is installed.*/s, '')
    .replace('other side closed', 'the connection was closed without an answer')
    .trim();
}

export function networkFailure(
  error: unknown,
  url: URL,
  proxy: string | undefined,
  connectionTimeout: number,
  known: Circumstances = {},
): Failure {
  if (error instanceof Failure) return error;
  const attempts: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const code = (attempts[0] as NodeJS.ErrnoException).code ?? '';
  const target = proxy ? `${url.origin} through the proxy ${proxy}` : (known.socketPath ?? url.origin);
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return connectionTimedOut(`Could not reach ${target}`, connectionTimeout);
  const reasons = attempts.map(reasonOf).join(', ');
  const cutShort = known.hasAnswered && !isUnreachable(error);
  const blamesProxy = proxy && !cutShort && !/CERT|VERIFY|SSL|TLS/.test(code);
  const proxyHint = `The proxy failed, or could not reach the server. To go direct, set proxy to "none" or list the host in NO_PROXY.`;
  return new Failure('network', `Could not reach ${target}: ${reasons}${reasons.includes(code) ? '' : ` (${code})`}`, {
    hint: blamesProxy ? proxyHint : networkHint(error, code, url, known),
    cause: error,
  });
}

export function statusFailure(
  reply: { method: string; url: URL; status: number; headers: HeaderList; proxy: string | undefined },
  body: string,
): Failure {
  const { method, url, status, headers, proxy } = reply;
  const fromProxy = proxy && [407, 502, 503, 504].includes(status) ? `, perhaps by the proxy ${proxy}` : '';
  const page = explainPage(mediaTypeIn(headers), body);
  const forgotten =
    status === 400 && !page && /session/i.test(body)
      ? 'The server may not know this session any more. Reconnect to start a fresh one.'
      : undefined;
  const usual = STATUS_HINTS[status] ?? (status >= 500 ? 'The server failed. Its own log should say why.' : undefined);
  return new Failure(
    'http',
    `${method} ${url.href} was answered ${status} ${STATUS_CODES[status] ?? ''}${fromProxy}.`,
    {
      status,
      evidence: body,
      hint: [page, waitAdvice(reply) ?? forgotten ?? usual].filter(Boolean).join(' ') || undefined,
      ...(status === 401 &&
        offering([page, SIGN_IN_ADVICE].filter(Boolean).join(' '), 'Sign in with OAuth', '--oauth')),
    },
  );
}

export function waitAdvice(reply: { status: number; headers: HeaderList }): string | undefined {
  const wait = retryAfter(reply);
  return wait === undefined ? undefined : `The server asks you to try again in ${formatDuration(wait)} (Retry-After).`;
}
