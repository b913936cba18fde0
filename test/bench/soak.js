// Usage: npm run soak -- [--cycles N]
// Connects, calls and disconnects over both transports, with seeded cuts and kills, and fails if anything is left.
import assert from 'node:assert/strict';
import { parseArgs } from 'node:util';
import { descendantsOf, descriptorsOf } from '../support/processes.js';
import { withWindow } from './measure.js';

const { values } = parseArgs({ options: { cycles: { type: 'string', default: '1000' } } });
const CYCLES = Number(values.cycles);
const ROUNDS = 10;
const MOST_GROWTH_MIB = 3;

let seed = 20_260_728;
const pick = (choices) => choices[(seed = (seed * 48_271) % 2_147_483_647) % choices.length];

await withWindow([], async ({ app, page, memory }) => {
  const ask = async (name, input) => {
    const { value, problem } = await page.evaluate((request) => window.porthole.request(...request), [name, input]);
    assert.equal(problem, undefined);
    return value;
  };
  const stateOf = async (serverId) => (await ask('getState')).servers.find(({ profile }) => profile.id === serverId);
  const until = async (holds) => {
    while (!(await holds())) await page.waitForTimeout(2);
  };
  const tally = {};

  async function cycle(transport, serverId, callId) {
    await ask('connect', { serverId });
    await until(async () => (await stateOf(serverId)).toolCount > 0);
    const fate = pick(['finish', 'finish', 'disconnect', transport === 'stdio' ? 'kill' : 'cut']);
    tally[`${transport} ${fate}`] = (tally[`${transport} ${fate}`] ?? 0) + 1;
    const { session } = await stateOf(serverId);
    const toolArguments = JSON.stringify({ steps: 4, stepMs: fate === 'finish' ? 0 : 25 });
    let ended = false;
    const calling = ask('callTool', { serverId, callId, name: 'slow_count', toolArguments }).finally(
      () => (ended = true),
    );
    await until(async () => ended || (await stateOf(serverId)).calls[0]?.progress);
    if (fate === 'kill') process.kill(session.pid, 'SIGKILL');
    if (fate === 'cut') await ask('dropStream', { serverId });
    if (fate === 'disconnect') await ask('disconnect', { serverId });
    const { problem } = await calling;
    if (fate === 'finish' || fate === 'cut') assert.equal(problem, undefined);
    await ask('disconnect', { serverId });
  }

  const servers = {};
  for (const transport of ['stdio', 'http']) {
    const { serverId } = await ask('addDemo', { transport });
    await ask('saveProfile', {
      ...(await stateOf(serverId)).profile,
      defaultReconnectionInterval: 10,
      maxReconnectionAttempts: 100,
    });
    servers[transport] = serverId;
  }
  const samples = [];
  const debugging = await page.context().newCDPSession(page);
  for (let done = 1; done <= CYCLES; done++) {
    const transport = done % 2 ? 'stdio' : 'http';
    await cycle(transport, servers[transport], `call-${done}`);
    if (done % (CYCLES / ROUNDS) !== 0) continue;
    await page.waitForTimeout(500);
    const heap = await app.evaluate(() => {
      process.getBuiltinModule('v8').setFlagsFromString('--expose-gc');
      process.getBuiltinModule('vm').runInNewContext('gc')();
      return process.memoryUsage().heapUsed;
    });
    await page.requestGC();
    const { usedSize } = await debugging.send('Runtime.getHeapUsage');
    const { pid } = app.process();
    samples.push({
      cycles: done,
      processes: descendantsOf(pid).length,
      descriptors: descriptorsOf(pid).length,
      heapMib: Math.round(heap / 2 ** 17) / 8,
      pageHeapMib: Math.round(usedSize / 2 ** 17) / 8,
      allMib: Math.round(memory()),
    });
  }
  console.table(samples);
  console.log(tally);
  const [early, last] = [samples[1], samples.at(-1)];
  assert.ok(last.processes <= early.processes, 'processes were left behind');
  assert.ok(last.descriptors <= early.descriptors + 2, 'descriptors were left open');
  assert.ok(last.heapMib - early.heapMib < MOST_GROWTH_MIB, 'the heap grew');
  assert.ok(last.pageHeapMib - early.pageHeapMib < MOST_GROWTH_MIB, "the page's heap grew");
});
