// Every client scenario, or those that are named. Prints the tally last, and fails on any miss.
import { EXPECTED } from './expected.js';
import { openSuite, requiredFor, REVISIONS } from './suite.js';

const named = process.argv.slice(2);
const unknown = named.find((scenario) => !Object.hasOwn(EXPECTED, scenario));
if (unknown) {
  console.error(`There is no scenario ${unknown}. There are:\n${Object.keys(EXPECTED).join('\n')}`);
  process.exit(2);
}

const suite = await openSuite();
const results = [];

function show(batch) {
  results.push(...batch);
  for (const { scenario, revision = 'optional', checks, faults } of batch) {
    console.log(`${faults.length > 0 ? 'MISS' : 'ok  '}  ${revision.padEnd(10)}  ${scenario} (checks: ${checks})`);
    for (const fault of faults) console.log(`        ${fault}`);
  }
}

function tally(runs) {
  const scenarios = (list) => new Set(list.map(({ scenario }) => scenario)).size;
  return `${scenarios(runs) - scenarios(runs.filter(({ faults }) => faults.length > 0))} of ${scenarios(runs)}`;
}

try {
  if (named.length === 0) for (const revision of REVISIONS) show(await suite.requiredSet(revision));
  for (const scenario of named.length > 0 ? named : Object.keys(EXPECTED)) {
    const revisions = REVISIONS.filter((revision) => requiredFor(revision).includes(scenario));
    if (revisions.length === 0) show(await suite.alone(scenario));
    else if (named.length > 0) for (const revision of revisions) show(await suite.alone(scenario, revision));
  }
} finally {
  suite.close();
}

const groups = [...REVISIONS, undefined].map(
  (revision) => `${revision ?? 'optional'}: ${tally(results.filter((result) => result.revision === revision))}`,
);
console.log(`\n${tally(results)} scenarios passed (${groups.join('; ')})`);
process.exitCode = results.some(({ faults }) => faults.length > 0) ? 1 : 0;
