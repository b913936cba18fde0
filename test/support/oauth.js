import { Connection } from '../../electron/connections/connection.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { memoryTokenCache } from '../../electron/transports/http/index.ts';
import { onTestFinished } from 'vitest';
import { oauthServers } from '../servers/oauth-server.js';
import { agree } from './consent.js';
import { memoryTimeline, scratchMachine } from './engine.js';
import { listenOnLoopback } from './mock-http.js';
import { createServer } from 'node:net';
import { once } from 'node:events';

export const startOAuth = (settings) => oauthServers(listenOnLoopback, settings);

/** On a port that was free a moment ago, so that tests can sign in side by side. */
export async function freeRedirectUri() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return `http://127.0.0.1:${port}/callback`;
}

/** Connects with OAuth on, and a user who agrees. `hooks` and `options` replace what the settings give. */
export async function connectWithOAuth(world, oauth = {}, { profile, hooks, options } = {}) {
  const flows = new Set();
  const asked = [];
  const tokenCache = hooks?.tokenCache ?? memoryTokenCache();
  const plan = planLaunch(
    newProfile({ transport: 'http', endpoint: world.endpoint, oauth, ...profile }),
    scratchMachine(),
    () => undefined,
    {
      authorizationCallbackHandler: (url) => asked.push(Object.fromEntries(new URL(url).searchParams)) && agree(url),
      onFlow: (flow) => flows.add(flow),
      tokenCache,
      ...hooks,
    },
  );
  if (options) Object.assign(plan.target.http.oauth, options);
  const log = memoryTimeline(plan.secrets);
  const connection = new Connection(log.timeline);
  onTestFinished(() => connection.disconnect());
  await connection.connect(plan);
  return {
    ...log,
    connection,
    asked,
    tokenCache,
    failure: connection.failure,
    authorizer: connection.transport?.authorizer,
    flows: () => [...flows].map(({ title, outcome }) => `${title} ${outcome}`),
    steps: () => [...flows].at(-1).steps.map(({ title, outcome }) => `${title} ${outcome}`),
    call: async (name = 'read', more) =>
      (await connection.requireSession().callTool(name, '{}', undefined, more)).result.content[0].text,
  };
}

/** Adds the device grant, in Google's dialect. Gives the device reply, which can be changed. */
export function deviceRoutes(world, entered) {
  const reply = {
    device_code: 'made-up-device-code',
    user_code: 'WXYZ-1234',
    verification_url: `${world.issuer}/activate`,
    interval: 0.1,
  };
  world.settings.metadata = { device_authorization_endpoint: `${world.issuer}/device` };
  world.settings.intercept = (exchange) => {
    const { path, form, send } = exchange;
    if (path === '/device') return send(200, reply);
    if (form.device_code !== reply.device_code) return false;
    if (!entered()) return send(428, { error: 'authorization_pending' });
    exchange.form = { ...form, grant_type: 'client_credentials' };
    return false;
  };
  return reply;
}
