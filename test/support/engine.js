import { onTestFinished } from 'vitest';
import { Masker } from '../../electron/secrets/masker.ts';
import { Recorder } from '../../electron/capture/recorder.ts';
import { Connection } from '../../electron/connections/connection.ts';
import { planLaunch } from '../../electron/connections/launch-plan.ts';
import { newProfile } from '../../electron/storage/profile-store.ts';
import { scratchEnvironment } from './paths.js';
import { scratchFolder } from './scratch.js';

export function scratchMachine(more) {
  const home = scratchFolder();
  return { platform: process.platform, variables: scratchEnvironment(home, more), cwd: home };
}

/** The real recorder, writing to memory. */
export function memoryTimeline(secrets = []) {
  const lines = [];
  const entries = [];
  const sink = {
    get nextNumber() {
      return lines.length + 1;
    },
    elapsed: () => 0,
    append: (line) => lines.push(line) && entries.push(JSON.parse(line)),
  };
  return {
    timeline: new Recorder(sink, new Masker(secrets)),
    lines,
    entries,
    events: (title) =>
      entries.filter((entry) => entry.kind === 'event' && entry.title === title).map(({ text }) => text),
    texts: (kind) => entries.filter((entry) => entry.kind === kind).map(({ text }) => text),
    troubles: () => entries.filter(({ kind, level }) => level && kind !== 'http-response'),
  };
}

export const planOf = (settings, machine = scratchMachine()) =>
  planLaunch(newProfile(settings), machine, () => undefined);

/** Starts connecting; `connecting` resolves when that has worked or failed. */
export function beginConnecting(settings, machine = scratchMachine()) {
  const plan = planOf(settings, machine);
  const log = memoryTimeline(plan.secrets);
  const notifications = [];
  const connection = new Connection(log.timeline, {
    opened: (session) => (session.peer.onNotification = (_method, params) => notifications.push(params?.data)),
  });
  onTestFinished(() => Promise.all([connection.disconnect(), connection.transport?.hurry?.()]));
  const request = async (method, params, options) =>
    (await connection.requireSession().request(method, params && JSON.stringify(params), options)).result;
  const call = async (name = 'act', input = {}, options) =>
    (await request('tools/call', { name, arguments: input }, options)).content[0].text;
  return { ...log, plan, connection, notifications, request, call, connecting: connection.connect(plan) };
}

export async function connectTo(settings, machine) {
  const client = beginConnecting(settings, machine);
  await client.connecting;
  return { ...client, session: client.connection.requireSession() };
}

export async function failToConnect(settings, machine) {
  const client = beginConnecting(settings, machine);
  await client.connecting;
  if (!client.connection.failure) throw new Error('The connection was expected to fail');
  return { ...client, failure: client.connection.failure };
}

export const failureOf = (promise) =>
  promise.then(
    (value) => Promise.reject(new Error(`Expected a failure, got ${JSON.stringify(value)}`)),
    (error) => error,
  );
