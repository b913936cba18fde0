import { once } from 'node:events';
import { resolve } from 'node:path';
import { nameForCommand } from '../../shared/command-line.ts';
import { messageOf } from '../../shared/failure.ts';
import { hostRule } from '../../shared/hosts.ts';
import type { HttpOptions } from '../../shared/options.ts';
import type { Profile } from '../../shared/profile.ts';
import type { LaunchPolicy } from '../../shared/sandbox-policy.ts';
import { currentMachine } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import type { TapPlace } from '../tap/tap-capture.ts';
import type { StdioRecord } from '../tap/tap-stdio-record.ts';
import { endLike, type StdioLaunch, tapStdio } from '../tap/tap-stdio.ts';
import { usageError } from './grammar/command.ts';
import { TARGET_FLAGS } from './grammar/target.ts';
import { onInterrupt } from './interruption.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

function placeFor({ invocation: { flags }, terminal }: Context, name: string): TapPlace {
  return {
    name: `${name} (tapped${flags.host ? ` in ${hostRule(flags.host)?.name ?? flags.host}` : ''})`,
    dataFolder: resolve(flags['data-folder'] ?? dataFolder(currentMachine())),
    file: flags.capture && resolve(flags.capture),
    warn: (message) => terminal.note(message),
  };
}

/** The server starts at once. What it and the host say waits until the recording is ready, or has failed. */
async function throughStdio(context: Context, launch: StdioLaunch, name: string): Promise<number> {
  const { invocation, terminal } = context;
  const { host, entry, port } = invocation.flags;
  if (port !== undefined) throw usageError('--port does not apply to a stdio server.');
  const waiting: ((record: StdioRecord) => void)[] = [];
  let tell = (work: (record: StdioRecord) => void): unknown => waiting.push(work);
  const ending = tapStdio(launch, {
    bytes: (channel, chunk) => tell((record) => record.bytes(channel, chunk)),
    note: (title, text) => tell((record) => record.note(title, text)),
  });
  const record = await new Promise(setImmediate)
    .then(() => import('../tap/tap-stdio-record.ts'))
    .then(({ recordStdio }) => recordStdio(launch, { name, host, entry }, placeFor(context, name), terminal.secrets))
    .catch(() => undefined);
  tell = (work) => record && work(record);
  for (const work of waiting.splice(0)) tell(work);
  const ended = await ending;
  record?.ended(ended);
  if ('error' in ended) terminal.note(terminal.secrets.mask(`porthole tap: ${ended.error.message}`));
  return endLike(ended);
}

/** The recording comes first, since what the sandbox sees goes into it. */
async function throughSandbox(
  context: Context,
  launch: StdioLaunch,
  name: string,
  policy: LaunchPolicy,
): Promise<number> {
  const { host, entry } = context.invocation.flags;
  const { recordStdio } = await import('../tap/tap-stdio-record.ts');
  const place = placeFor(context, name);
  const record = await recordStdio(launch, { name, host, entry }, place, context.terminal.secrets, policy);
  const ended = await tapStdio(launch, record, record.confined);
  record.ended(ended);
  if ('error' in ended) throw ended.error;
  return endLike(ended);
}

async function throughReloads(
  context: Context,
  launch: StdioLaunch,
  name: string,
  profile?: Profile,
  policy?: LaunchPolicy,
): Promise<number> {
  const { host, entry, port } = context.invocation.flags;
  if (port !== undefined) throw usageError('--port does not apply to a stdio server.');
  const [{ recordStdio }, { tapReloading }, { notesOn, sourcesFor }] = await Promise.all([
    import('../tap/tap-stdio-record.ts'),
    import('../tap/tap-reloading.ts'),
    import('./reload-sources.ts'),
  ]);
  const { newProfile } = await import('../storage/profile-store.ts');
  const sources = sourcesFor(context, [
    profile ?? newProfile({ transport: 'stdio', command: launch.command, arguments: launch.arguments }),
  ]);
  const place = placeFor(context, name);
  const record = await recordStdio(launch, { name, host, entry }, place, context.terminal.secrets, policy);
  const setup = {
    ...notesOn(context),
    sources,
    observer: record,
    launcher: record.confined,
    interrupted: onInterrupt(),
  };
  record.ended((await tapReloading(launch, setup)) ?? { code: 0, signal: null });
  return EXIT.fine;
}

async function throughHttp(context: Context, options: HttpOptions, name: string): Promise<number> {
  const { invocation, terminal } = context;
  const [{ TapCapture }, { HttpRecord }, { tapHttp }, { portOf }] = await Promise.all([
    import('../tap/tap-capture.ts'),
    import('../tap/tap-http-record.ts'),
    import('../tap/tap-http.ts'),
    import('./port.ts'),
  ]);
  const port = portOf(invocation.flags);
  const capture = await TapCapture.open(placeFor(context, name), terminal.secrets).catch((error: unknown) =>
    terminal.note(`warning: nothing is recorded. ${messageOf(error)}`),
  );
  const interrupted = once(onInterrupt(), 'abort');
  const record = new HttpRecord(capture ?? undefined, terminal.secrets, options.maxMessageSize);
  try {
    const tap = await tapHttp(options, port, currentMachine(), record);
    await terminal.write(tap.url);
    terminal.note(
      `Point the host at this address. Ctrl+C ends the tap.${capture ? `\nRecording to ${capture.writer.path}` : ''}`,
    );
    await interrupted;
    await tap.close();
  } finally {
    capture?.finish('The tap was stopped.');
  }
  return EXIT.fine;
}

export async function tap(context: Context): Promise<number> {
  const { flags, program } = context.invocation;
  const [command, ...args] = program ?? [];
  // In a host's config, nothing stands between the host's launch and the server: no policy, and no reference.
  if (command && !Object.keys(flags).some((flag) => flag in TARGET_FLAGS && flag !== 'name')) {
    const launch = { command, arguments: args, cwd: process.cwd(), variables: process.env };
    const name = flags.name ?? nameForCommand([command, ...args]) ?? command;
    return (flags.reload ? throughReloads : throughStdio)(context, launch, name);
  }
  const [{ TargetServer }, { launchable }, { prepareLaunch }] = await Promise.all([
    import('./planning.ts'),
    import('../connections/launch-plan.ts'),
    import('../process/launch.ts'),
  ]);
  const server = new TargetServer(context);
  const { profile, demo } = server;
  if (program && flags['env-base'] === undefined) profile.environment.base = 'inherit';
  if (profile.oauth && profile.transport === 'http' && flags.server === undefined)
    throw usageError("A tap does not sign in. It passes on the host's own credentials.");
  try {
    await demo.prepare(profile);
    const plan = server.plan();
    const { target } = launchable(plan);
    if ('http' in target && flags.reload)
      throw usageError(
        'A tap can reload only a stdio server. An HTTP tap passes each request on to whichever server listens.',
      );
    if ('http' in target)
      return await throughHttp(context, target.http, profile.name ?? new URL(target.http.endpoint).host);
    const { cwd, environment } = prepareLaunch(target.stdio, plan.machine);
    const launch = {
      command: target.stdio.command,
      arguments: target.stdio.arguments,
      cwd,
      variables: environment.toRecord(),
    };
    const name = profile.name ?? nameForCommand([launch.command, ...launch.arguments]) ?? '';
    const refused = server.refused();
    const sandbox = target.stdio.sandbox && { ...target.stdio.sandbox, refused };
    if (!sandbox) (await import('../connections/refusals.ts')).refuseUnconfined(refused);
    if (flags.reload) return await throughReloads(context, launch, name, plan.profile, sandbox);
    return await (sandbox ? throughSandbox(context, launch, name, sandbox) : throughStdio(context, launch, name));
  } finally {
    await demo.stop();
  }
}
