// Rebuilds on change. A change to the renderer reloads the page; any other restarts the app.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { watch } from 'node:fs';
import { join } from 'node:path';
import { ensureBundle } from '../bundle.js';
import { electronBinary } from '../electron-runtime.js';
import { setUp } from '../prepare.js';
import { announce, giveUp, hasDisplay, root } from '../project.js';
import { engine, pages } from '../vite-configs.js';

const SETTLE_TIME = 100;

if (!hasDisplay()) giveUp('there is no display to open a window on.');
setUp({ forTests: false });
await ensureBundle();
const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
const { build } = await import('vite');
const quit = () => process.exit();

function launch() {
  const switches = ['--enable-reload', ...(process.getuid?.() === 0 ? ['--no-sandbox'] : [])];
  return spawn(electronBinary(), [...switches, root, '--', ...process.argv.slice(2)], { stdio: 'inherit', env }).on(
    'exit',
    quit,
  );
}

/** @param {Set<string>} folders */
async function rebuild(folders) {
  const restart = folders.has('electron') || folders.has('shared');
  await Promise.all([...pages, ...(restart ? engine : [])].map((config) => build(config)));
  announce(restart ? 'restarting' : 'reloading');
  if (!restart) return;
  app.off('exit', quit).kill();
  await once(app, 'exit');
  app = launch();
}

let app = launch();
let changed = new Set();
let work = Promise.resolve();
/** @type {NodeJS.Timeout | undefined} */
let timer;
for (const folder of ['electron', 'renderer', 'shared']) {
  watch(join(root, folder), { recursive: true }, () => {
    changed.add(folder);
    clearTimeout(timer);
    timer = setTimeout(() => {
      const folders = changed;
      changed = new Set();
      work = work.then(() => rebuild(folders)).catch(console.error);
    }, SETTLE_TIME);
  });
}
process.on('SIGTERM', () => app.kill());
