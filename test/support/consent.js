import { once } from 'node:events';
import { get } from 'node:http';

/** Plays a browser whose user agrees, and gives the address that it is sent back to. */
async function consent(authorizationUrl) {
  const [response] = await once(get(authorizationUrl, { agent: false }), 'response');
  response.resume();
  return new URL(response.headers.location);
}

/** An `authorizationCallbackHandler` that needs no listener. */
export const agree = async (authorizationUrl) => Object.fromEntries((await consent(authorizationUrl)).searchParams);
