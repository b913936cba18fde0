// A real keyring: GNOME's, on a session bus and in a home of its own.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { mockHttp } from '../support/mock-http.js';
import { scratchEnvironment } from '../support/paths.js';
import { contentOf, scratchFolder } from '../support/scratch.js';
import { expectSoon, openApp } from '../support/window.js';

const SECRET = 'made-up-keyring-secret-5521';
const SESSION = `printf made-up-password | gnome-keyring-daemon --unlock --components=secrets > /dev/null
echo "$DBUS_SESSION_BUS_ADDRESS"
read line`;

/** As signing in to a desktop does. The keyring's daemon ends with the bus. */
async function signIn(home) {
  const session = spawn('dbus-run-session', ['--', 'sh', '-c', SESSION], {
    env: scratchEnvironment(home, { XDG_RUNTIME_DIR: scratchFolder(), DISPLAY: undefined }),
    stdio: ['pipe', 'pipe', 'ignore'],
  });
  const ended = once(session, 'exit');
  const signOut = () => (session.stdin.end(), ended);
  onTestFinished(signOut);
  const [address] = await once(session.stdout, 'data');
  const env = { DBUS_SESSION_BUS_ADDRESS: String(address).trim(), XDG_CURRENT_DESKTOP: 'GNOME' };
  return { ui: await openApp([], { home, env, switches: ['--password-store=gnome-libsecret'] }), signOut };
}

test('a typed secret outlives the app and the desktop session, and is never on the disk in clear', async () => {
  const [home, server] = [scratchFolder(), await mockHttp()];
  const first = await signIn(home);
  await first.ui.add(server.endpoint, 'Add without starting');
  await first.ui.press('+ Add header');
  await first.ui.field('Name of header 1').fill('Authorization');
  await first.ui.field('Value of header 1').fill(`Bearer ${SECRET}`);
  await first.ui.field('Connection timeout').focus();
  await expectSoon(first.ui.field('Value of header 1')).toHaveValue('Bearer ${secret:Authorization}');
  await first.ui.quit();
  await first.signOut();
  expect(readdirSync(join(home, '.local', 'share', 'keyrings'))).toContain('login.keyring');
  expect(server.seen).toEqual([]);

  const { ui } = await signIn(home);
  await ui.press('Connect');
  await ui.status('Connected');
  expect(server.seen[0].headers.authorization).toBe(`Bearer ${SECRET}`);
  await ui.quit();
  expect(contentOf(home)).not.toContain(SECRET);
});
