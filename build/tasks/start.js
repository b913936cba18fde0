import { ensureBundle } from '../bundle.js';
import { ensureDependencies } from '../dependencies.js';
import { setUp } from '../prepare.js';
import { announce, cli, hasDisplay, run } from '../project.js';

const NEXT_STEPS = `
Next:
  npx porthole call echo --arg text=hello --demo    call a tool
  npx porthole env --demo                           see which variables reach the server
  npx porthole list tools -- COMMAND                try a server of your own
  npx porthole --help                               see every command`;

/** @param {string[]} args */
function porthole(...args) {
  return run(process.execPath, [cli, ...args], { cwd: process.env.INIT_CWD });
}

function showDemo() {
  announce('there is no display, so the window cannot open. Here is the demo server on the command line instead.');
  console.log('\n$ npx porthole list tools --demo');
  if (!porthole('list', 'tools', '--demo')) return false;
  console.log(NEXT_STEPS);
  return true;
}

const args = process.argv.slice(2);
const wantsWindow = args.length === 0 || args[0] === 'open';
if (wantsWindow && hasDisplay()) setUp({ forTests: false });
else ensureDependencies();
await ensureBundle();
// Ctrl+C reaches the app too, and this waits until it has stopped its servers.
process.on('SIGINT', () => {});
process.exitCode = (args.length === 0 && !hasDisplay() ? showDemo() : porthole(...args)) ? 0 : 1;
