// Usage: npm run bench -- [--only REGEX] [--runs N] [--peer FILE]
// FILE holds the peer's times, as peer/run.js prints them.
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { CASES } from './cases.js';
import { median } from './measure.js';

const { values } = parseArgs({
  options: { only: { type: 'string', default: '' }, runs: { type: 'string', default: '3' }, peer: { type: 'string' } },
});
const peer = values.peer ? JSON.parse(readFileSync(values.peer, 'utf8')) : {};

const features = await Promise.all(
  readdirSync(new URL('features', import.meta.url)).map((file) => import(`./features/${file}`)),
);
const cases = [CASES, ...features.map((feature) => feature.CASES)].flatMap(Object.entries);

async function measure(name, run) {
  const runs = [];
  while (runs.length < Number(values.runs)) runs.push(await run());
  const figures = Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((each) => each[key]))]));
  const peerMs = peer[name];
  const ratios = [
    figures.bare && `${(figures.ms / figures.bare).toFixed(2)}× bare`,
    figures.parse && `stallCpu is ${(figures.stallCpu / figures.parse).toFixed(2)}× parse`,
    peerMs && `peer ${Math.round(peerMs)}, ${(peerMs / figures.ms).toFixed(1)}× faster`,
  ];
  console.log(
    name.padEnd(24),
    [
      ...Object.entries(figures).map(
        ([key, value]) => `${key} ${value < 10 ? Number(value.toFixed(2)) : Math.round(value)}`,
      ),
      ...ratios.filter(Boolean),
    ].join('  '),
  );
}

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, medians of ${values.runs}`);
for (const [name, run] of cases.filter(([candidate]) => new RegExp(values.only).test(candidate)))
  await measure(name, run).catch((error) => {
    console.log(name.padEnd(24), `failed: ${error.message}`);
    process.exitCode = 1;
  });
