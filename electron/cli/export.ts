import { resolve } from 'node:path';
import { nameForCommand } from '../../shared/command-line.ts';
import { CONFIG_HOSTS } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import { leastProfile } from '../audit/least-profile.ts';
import { planLaunch } from '../connections/launch-plan.ts';
import { currentMachine } from '../environment/machine.ts';
import { exportProfile } from '../hosts/configs/exporting.ts';
import { readBaseline } from '../reports/baseline.ts';
import { usageError } from './grammar/command.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

function withLeastEnvironment(profile: Profile, report: string): Profile {
  const needed = readBaseline(report).leastEnvironment;
  if (needed)
    return leastProfile(
      profile,
      planLaunch(profile, currentMachine(), () => undefined),
      needed,
    );
  throw new Failure('input', `${report} has no least environment.`, {
    hint: 'Make one with porthole audit --least --json TARGET.',
  });
}

export async function exportServer(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand, program } = invocation;
  const id = CONFIG_HOSTS.find((known) => known === operand);
  if (!id) throw usageError(`export takes one of ${CONFIG_HOSTS.join(', ')}.`);
  const adds = flags.add || flags['add-to'] !== undefined;
  if (adds ? flags.json : flags.yes) throw usageError('--add and --add-to go with --yes, and not with --json.');
  const machine = currentMachine();
  const { profile, demo } = new TargetServer(context);
  if (profile.demo && profile.transport === 'http') throw usageError('The demo over HTTP has no lasting address.');
  const named = program ? { ...profile, name: profile.name ?? nameForCommand(program) } : profile;
  const chosen = flags['least-from'] === undefined ? named : withLeastEnvironment(named, flags['least-from']);
  terminal.secrets.learn(planLaunch(profile, machine, () => undefined).secrets);
  const exported = await exportProfile(demo.fillIn(chosen), id, machine, terminal.secrets.mask);
  if (adds) {
    const [{ planAddition }, { offer }] = await Promise.all([
      import('../hosts/adding.ts'),
      import('./config-changes.ts'),
    ]);
    const file = resolve(flags['add-to'] ?? exported.file);
    return offer(await planAddition({ ...exported, file }, id, machine), context);
  }
  await terminal.write(flags.json ? JSON.stringify(exported, null, 2) : exported.text);
  if (!flags.json)
    terminal.note(
      [`Add this to ${exported.file}.`, ...exported.needs, ...exported.losses.map((loss) => `warning: ${loss}`)].join(
        '\n',
      ),
    );
  return EXIT.fine;
}
