// HTTP and network errors in plain words.
import { STATUS_CODES } from 'node:http';
import { Failure, messageOf } from '../../../shared/failure.ts';
import { formatDuration } from '../../../shared/format.ts';

const STATUS_HINTS: Record<number, string> = {
  401: 'The server wants credentials. Sign in with OAuth (--oauth), or add an Authorization header or the one that its documentation names.',
  403: 'The server refused these credentials, or this origin.',
  404: 'Check the path of the URL. It often ends in /mcp or /sse.',
  405: 'This address does not take that method. Check the path and the transport mode.',
  407: 'The proxy wants credentials. Put them in its URL.',
};

const NETWORK_HINTS: [code: RegExp, hint: string][] = [
  [/^ECONNREFUSED$/, 'Nothing listens there. Check that it is running, and the port.'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, 'The name could not be looked up. Check its spelling and your network.'],
  [/ALTNAME|EXPIRED|NOT_YET_VALID/, "The server's certificate is not valid for this name, or at this time."],
  [
    /CERTIFICATE_REQUIRED|HANDSHAKE_FAILURE|ALERT_UNKNOWN_CA|ALERT_BAD_CERT/,
    'The server may want a client certificate that it trusts: set clientCertificateFile.',
  ],
  [
    /CERT|UNABLE_TO_VERIFY/,
    "If the server's certificate comes from a private CA, give that CA's file as caFile for this server.",
  ],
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

export function networkFailure(
  error: unknown,
  url: URL,
  proxy: string | undefined,
  connectionTimeout: number,
): Failure {
  if (error instanceof Failure) return error;
  const attempts: unknown[] = error instanceof AggregateError ? error.errors : [error];
  const code = (attempts[0] as NodeJS.ErrnoException).code ?? '';
  const target = proxy ? `${url.origin} through the proxy ${proxy}` : url.origin;
  if (code === 'UND_ERR_CONNECT_TIMEOUT') return connectionTimedOut(`Could not reach ${target}`, connectionTimeout);
  const reasons = attempts.map((attempt) => messageOf(attempt).trim()).join(', ');
  const hint = NETWORK_HINTS.find(([pattern]) => pattern.test(code))?.[1];
  const proxyHint = `The proxy failed, or could not reach the server. To go direct, set proxy to "none" or list the host in NO_PROXY.`;
  return new Failure('network', `Could not reach ${target}: ${reasons}${reasons.includes(code) ? '' : ` (${code})`}`, {
    hint: proxy && !/CERT|VERIFY|SSL|TLS/.test(code) ? proxyHint : hint,
    cause: error,
  });
}

export function statusFailure(
  reply: { method: string; url: URL; status: number; proxy: string | undefined },
  body: string,
): Failure {
  const { method, url, status, proxy } = reply;
  const fromProxy = proxy && [407, 502, 503, 504].includes(status) ? `, perhaps by the proxy ${proxy}` : '';
  const forgotten =
    status === 400 && /session/i.test(body)
      ? 'The server may not know this session any more. Reconnect to start a fresh one.'
      : undefined;
  return new Failure(
    'http',
    `${method} ${url.href} was answered ${status} ${STATUS_CODES[status] ?? ''}${fromProxy}.`,
    {
      status,
      evidence: body,
      hint:
        forgotten ??
        STATUS_HINTS[status] ??
        (status >= 500 ? 'The server failed. Its own log should say why.' : undefined),
    },
  );
}
