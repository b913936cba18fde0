import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { oauthServers } from '../../servers/oauth-server.js';
import { cliScript, scratchEnvironment } from '../../support/paths.js';
import { inScratchHome, timed, withWindow } from '../measure.js';

const CLIENT = ['--grant', 'client_credentials', '--client-id', 'bench', '--client-secret', 'made-up-secret'];
const STEPS = '.oauth-steps li';

async function withServers(work) {
  const servers = [];
  const listen = async (server) => {
    servers.push(server);
    await once(server.listen(0, '127.0.0.1'), 'listening');
    return server.address().port;
  };
  try {
    return await work(await oauthServers(listen, { clients: { bench: { secret: 'made-up-secret' } } }));
  } finally {
    for (const server of servers) server.close().closeAllConnections();
  }
}

async function signInAndRefresh(ui) {
  // A browser whose user agrees at once.
  await ui.app.evaluate(({ shell }) => void (shell.openExternal = async (url) => void (await fetch(url))));
  await ui.page.getByRole('alert').waitFor();
  await ui.page.getByRole('tab', { name: 'Authorization' }).click();
  await ui.page.getByText('OAuth is off').waitFor();
  const { ms } = await ui.press('Sign in', '[aria-label="Connection status"]', 'Connected');
  await ui.page.getByText('Signed in').waitFor();
  return { ms, refresh: (await ui.press('Refresh now', STEPS, 'Refresh the token200')).ms };
}

/** Here `bare` is the same call with a fixed Authorization header. */
const callTimes = (world) =>
  inScratchHome(async (home) => {
    const call = (flags, more) =>
      timed(() =>
        promisify(execFile)(process.execPath, [cliScript, 'call', 'read', '--url', world.endpoint, ...flags], {
          env: scratchEnvironment(home, more),
        }),
      );
    const key = { PORTHOLE_TOKEN_KEY: 'made-up passphrase' };
    world.accessTokens.set('made-up-token', {});
    await call(CLIENT, key);
    return {
      ms: await call(CLIENT),
      kept: await call(CLIENT, key),
      bare: await call(['--header', 'Authorization: Bearer made-up-token']),
    };
  });

export const CASES = {
  'oauth-sign-in': () => withServers(({ endpoint }) => withWindow(['open', '--url', endpoint], signInAndRefresh)),
  'cli-oauth-call': () => withServers(callTimes),
};
