// RFC 8628: the user enters a code on any device, while Porthole asks the token endpoint whether they have.
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import * as z from 'zod';
import { Failure } from '../../../../shared/failure.ts';
import { accepted, type ClientRequests, type Form, type Reply, seconds } from './client-requests.ts';
import { refusal } from './explain.ts';
import type { ServerMetadata } from './metadata.ts';
import type { Errand } from './sign-in.ts';

export const DEVICE_GRANT = 'urn:ietf:params:oauth:grant-type:device_code';

// In seconds.
const USUAL_INTERVAL = 5;
const SHORTEST_INTERVAL = 0.1;
const LONGEST_WAIT = 1800;

const deviceReply = z.object({
  device_code: z.string(),
  user_code: z.string().max(100),
  verification_uri: z.url(),
  verification_uri_complete: z.url().optional(),
  expires_in: seconds,
  interval: seconds,
});

/** The seconds until the next poll, or nothing once the reply is final. No `reply` means that none came. */
export function nextInterval(interval: number, reply: Reply | undefined): number | undefined {
  const code = reply?.error?.code;
  if (code === 'authorization_pending') return interval;
  if (code === 'slow_down') return Math.max(interval + 5, seconds.parse(reply?.fields.interval) ?? 0);
  return !reply || reply.status === 429 || reply.status >= 500 ? interval * 2 : undefined;
}

function unlessUnreachable(error: unknown): undefined {
  if (error instanceof Failure && (error.code === 'timeout' || error.code === 'network')) return undefined;
  throw error;
}

/** `wanted` holds the scope, the resource and the user's own parameters. */
export async function signInOnDevice(
  { log, setting, abandoned }: Errand,
  requests: ClientRequests,
  metadata: ServerMetadata,
  wanted: Form,
): Promise<Reply> {
  const { deviceCodeHandler } = setting.options;
  if (!deviceCodeHandler) throw refusal('Nothing here can show a code.', 'Give oauth a deviceCodeHandler.');
  const form = { ...wanted, client_id: requests.client.client_id };
  const fields = accepted(await requests.post('Ask for a code', metadata.device_authorization_endpoint ?? '', form));
  // Google's name for it.
  const device = deviceReply.parse({ verification_uri: fields.verification_url, ...fields });
  const { user_code: code, verification_uri: url, verification_uri_complete: completeUrl } = device;
  log.add('Show you the code', `Enter ${code} at ${url}`);
  for (const address of [url, completeUrl ?? url]) log.check(new URL(address));

  const over = new AbortController();
  const shown = Promise.resolve(deviceCodeHandler({ code, url, completeUrl }, once(over.signal, 'abort')));
  const givenUp = Promise.race([abandoned, shown.then(() => abandoned)]);
  givenUp.catch(() => {});
  const deadline = Date.now() + Math.min(device.expires_in ?? LONGEST_WAIT, LONGEST_WAIT) * 1000;
  const poll = { grant_type: DEVICE_GRANT, device_code: device.device_code, resource: wanted.resource };
  const stepsBefore = log.flow.steps.length;
  try {
    for (let interval = Math.max(device.interval ?? USUAL_INTERVAL, SHORTEST_INTERVAL); ;) {
      log.add('Wait for you', `The authorization server is asked every ${interval} s.`, { outcome: 'running' });
      const left = deadline - Date.now();
      await Promise.race([givenUp, sleep(Math.max(0, Math.min(interval * 1000, left)), 0, { signal: over.signal })]);
      if (left <= interval * 1000) throw refusal('The code expired before it was entered.', 'Sign in again.');
      // Only the latest poll stays a step. Traffic has them all.
      log.flow.steps.length = stepsBefore;
      const reply = await requests.post('Ask for the tokens', metadata.token_endpoint, poll).catch(unlessUnreachable);
      const next = nextInterval(interval, reply);
      if (next === undefined) return reply as Reply;
      interval = next;
    }
  } finally {
    over.abort();
  }
}
