// The suite starts all of a set's clients at once. On a small machine they then starve its server, which misses the
// five seconds of Porthole's probe and is rightly taken for an older one. So only a few clients run at a time.
const { mkdirSync, rmdirSync } = require('node:fs');
const { join } = require('node:path');

const TURNS = [1, 2, 3].map((number) => join(process.env.HOME, `turn-${number}`));

function take(turn) {
  try {
    mkdirSync(turn);
  } catch {
    return false;
  }
  process.on('exit', () => rmdirSync(turn));
  return true;
}

function start() {
  if (TURNS.some(take)) require(join(process.cwd(), 'client.cjs'));
  else setTimeout(start, 40);
}

start();
