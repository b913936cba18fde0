// A short-lived listener for the browser's return. Sign-ins on one port share it, and are told apart by `state`.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { Failure, invalidOptions, messageOf } from '../../../../shared/failure.ts';
import type { AuthorizationResponse } from '../../../../shared/oauth-options.ts';
import { deferred } from '../../../base/waiting.ts';

const PATIENCE = 600_000;

interface Waiting {
  path: string;
  resolve: (response: AuthorizationResponse) => void;
}

interface Listener {
  server: Server;
  ready: Promise<unknown>;
  waiting: Map<string, Waiting>;
}

const listeners = new Map<string, Listener>();

function serve(waiting: Listener['waiting'], request: IncomingMessage, response: ServerResponse): void {
  const url = URL.parse(request.url ?? '', 'http://loopback');
  const signIn = waiting.get(url?.searchParams.get('state') ?? '');
  // Plain text, and nothing from the request: any page can send the browser here.
  const answer = (status: number, text: string): void =>
    void response
      .writeHead(status, { 'content-type': 'text/plain', 'cache-control': 'no-store', connection: 'close' })
      .end(text);
  if (!url || signIn?.path !== url.pathname)
    return answer(
      400,
      'Porthole is not waiting for this: its state is missing, or belongs to no sign-in that is open.',
    );
  response.once('close', () => signIn.resolve(Object.fromEntries(url.searchParams)));
  answer(
    200,
    url.searchParams.has('code')
      ? 'Porthole has the answer and is finishing the sign-in. You can close this tab.'
      : 'The sign-in was refused. Porthole shows why. You can close this tab.',
  );
}

function listen(address: string, port: number): Listener {
  const waiting: Listener['waiting'] = new Map();
  const server = createServer((request, response) => serve(waiting, request, response));
  return { server, waiting, ready: once(server.listen(port, address), 'listening') };
}

/** A browser may take localhost for either address. */
const ADDRESSES: Partial<Record<string, string[]>> = { localhost: ['127.0.0.1', '::1'], '[::1]': ['::1'] };

/** Joins the listener on this address, and gives the way to leave it. */
function waitAt(
  address: string,
  port: number,
  state: string,
  signIn: Waiting,
): { ready: Promise<unknown>; leave: () => void } {
  const key = `${address} ${port}`;
  const listener = listeners.get(key) ?? listen(address, port);
  listeners.set(key, listener);
  listener.waiting.set(state, signIn);
  return {
    ready: listener.ready,
    leave() {
      listener.waiting.delete(state);
      if (listener.waiting.size > 0) return;
      listeners.delete(key);
      listener.server.close().closeAllConnections();
    },
  };
}

function timedOut(): Failure {
  return new Failure('authorization', `The browser did not come back within ${PATIENCE / 60_000} minutes.`, {
    hint: "Sign in again. If the authorization server showed an error, check that it knows this client and its redirect URI. If the error was about the resource, as Entra's AADSTS9010010 is, leave that out (--oauth-resource none).",
  });
}

/** Calls `sendUser` once the redirect URI is being listened on. */
export async function awaitRedirect(
  authorizationUrl: string,
  redirect: string,
  abandoned: Promise<never>,
  sendUser: () => unknown,
): Promise<AuthorizationResponse> {
  const { promise, resolve, reject } = deferred<AuthorizationResponse>();
  const outcome = Promise.race([promise, abandoned]);
  // It may reject before it is awaited, or after this has failed for another reason.
  outcome.catch(() => {});
  const redirectUri = new URL(redirect);
  const port = Number(redirectUri.port || 80);
  const state = new URL(authorizationUrl).searchParams.get('state') ?? '';
  const places = (ADDRESSES[redirectUri.hostname] ?? ['127.0.0.1']).map((address) =>
    waitAt(address, port, state, { path: redirectUri.pathname, resolve }),
  );
  const timer = setTimeout(() => reject(timedOut()), PATIENCE);
  try {
    for (const [index, result] of (await Promise.allSettled(places.map(({ ready }) => ready))).entries()) {
      const error = result.status === 'rejected' ? (result.reason as NodeJS.ErrnoException) : undefined;
      // A machine may have no IPv6. But another program that listens there would get the code.
      if (!error || (index > 0 && error.code !== 'EADDRINUSE')) continue;
      const message = `cannot be listened on (${messageOf(error)}); finish any other sign-in, or choose another port`;
      throw invalidOptions([{ field: 'oauth.redirectUri', message }]);
    }
    await sendUser();
    return await outcome;
  } finally {
    clearTimeout(timer);
    for (const { leave } of places) leave();
  }
}
