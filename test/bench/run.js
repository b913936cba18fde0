// Usage: npm run bench -- [--only REGEX] [--runs N] [--peer FILE]
// FILE holds the peer's times, as {"cases": {NAME: {"summary": {"ms": {"median": N}}}}}.
import { readdirSync, readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { parseArgs } from 'node:util';
import { CASES } from './cases.js';
import { median } from './measure.js';

const PEER_NAMES = {
  launch: 'launch-with-browser',
  'tools-5000': 'tools-5000',
  'echo-stdio': 'echo-logs',
  'flood-100k-stdio': 'flood-100000-logs',
  'text-10mb-stdio': 'big-10-text-stdio',
  'text-10mb-http': 'big-10-text-http',
  'cli-list-stdio': 'cli',
};

const { values } = parseArgs({
  options: { only: { type: 'string', default: '' }, runs: { type: 'string', default: '3' }, peer: { type: 'string' } },
});
const peer = values.peer ? JSON.parse(readFileSync(values.peer, 'utf8')).cases : {};

const features = await Promise.all(
  readdirSync(new URL('features', import.meta.url)).map((file) => import(`./features/${file}`)),
);
const cases = [CASES, ...features.map((feature) => feature.CASES)].flatMap(Object.entries);

console.log(`${cpus().length} × ${cpus()[0].model}, Node ${process.version}, medians of ${values.runs}`);
for (const [name, run] of cases.filter(([candidate]) => new RegExp(values.only).test(candidate))) {
  const runs = [];
  while (runs.length < Number(values.runs)) runs.push(await run());
  const figures = Object.fromEntries(Object.keys(runs[0]).map((key) => [key, median(runs.map((each) => each[key]))]));
  const peerMs = peer[PEER_NAMES[name]]?.summary.ms?.median;
  const ratios = [
    figures.bare && `${(figures.ms / figures.bare).toFixed(2)}× bare`,
    peerMs && `peer ${Math.round(peerMs)}, ${(peerMs / figures.ms).toFixed(1)}× faster`,
  ];
  console.log(
    name.padEnd(24),
    [...Object.entries(figures).map(([key, value]) => `${key} ${Math.round(value)}`), ...ratios.filter(Boolean)].join(
      '  ',
    ),
  );
}
