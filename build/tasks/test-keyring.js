// Apart from `npm test`, whose set-up should not put a second keyring on somebody's desktop.
import { ensureBundle } from '../bundle.js';
import { setUp } from '../prepare.js';
import { giveUp, isOnPath, runWithOwnDisplay } from '../project.js';

if (!['gnome-keyring-daemon', 'dbus-run-session'].every(isOnPath)) {
  giveUp(
    'This needs Linux with GNOME Keyring. On Debian or Ubuntu:\n\n  sudo apt-get install --no-install-recommends gnome-keyring libsecret-1-0 dbus\n',
  );
}
setUp({ forTests: true });
await ensureBundle();
const passed = runWithOwnDisplay('node_modules/vitest/vitest.mjs', 'run', '--config=test/keyring/keyring.config.js');
process.exitCode = passed ? 0 : 1;
