import { ensureBundle } from '../bundle.js';
import { ensureDependencies } from '../dependencies.js';
import { setUp } from '../prepare.js';
import { announce, cli, hasDisplay, run } from '../project.js';

/** @param {string[]} args */
function porthole(...args) {
  return run(process.execPath, [cli, ...args], { cwd: process.env.INIT_CWD });
}

function showDemo() {
  announce('there is no display, so the window cannot open. Here is the demo server on the command line instead.');
  return [
    ['list', 'tools', '--demo'],
    ['env', '--demo'],
  ].every((command) => {
    console.log(`\n$ npx porthole ${command.join(' ')}`);
    return porthole(...command);
  });
}

const args = process.argv.slice(2);
const wantsWindow = args.length === 0 || args[0] === 'open';
if (wantsWindow && hasDisplay()) setUp({ forTests: false });
else ensureDependencies();
await ensureBundle();
// Ctrl+C reaches the app too, and this waits until it has stopped its servers.
process.on('SIGINT', () => {});
process.exitCode = (args.length === 0 && !hasDisplay() ? showDemo() : porthole(...args)) ? 0 : 1;
