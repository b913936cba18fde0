import { describeProblem } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import { currentMachine } from '../environment/machine.ts';
import { auditConfigs } from '../hosts/machine-audit.ts';
import { machineDocument } from '../hosts/machine-document.ts';
import { findConfigs } from '../hosts/configs/locations.ts';
import { compareWithBaseline, readBaseline } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import { namedConfig } from './configured.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { formatOf } from './report-format.ts';
import { EXIT } from './terminal.ts';

const OWN_FLAGS = ['machine', 'config', 'format', 'json', 'baseline', 'env-base'];
const RUN_FLAGS = ['run', 'jobs', 'unconfined', 'mount', 'linger'];

export async function auditMachine(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, program } = invocation;
  const stranger = Object.keys(flags).find(
    (flag) => !OWN_FLAGS.includes(flag) && !(flags.run && RUN_FLAGS.includes(flag)),
  );
  const kind = flags.run ? 'many servers. Audit one with --server NAME' : 'configs, which starts nothing';
  if (stranger || program)
    throw usageError(`${stranger ? `--${stranger}` : 'A command'} does not apply to an audit of ${kind}.`);
  if (!flags.machine && flags.config === undefined) throw usageError('--run needs --machine or --config FILE.');
  if (flags.machine && (flags.config ?? flags['env-base']) !== undefined)
    throw usageError(
      'Give either --machine, or --config FILE with --env-base HOST if its path does not tell the host.',
    );
  const machine = currentMachine();
  const named = flags.config === undefined ? undefined : await namedConfig(flags.config, flags['env-base'], machine);
  if (named?.servers.length === 0)
    throw new Failure(
      'input',
      `${named.file}: ${named.problems.map(describeProblem).join('\n') || 'it has no server'}`,
    );
  const configs = named ? [named] : await findConfigs(machine);
  if (flags.run) return (await import('./run-audits.ts')).runAudits(context, configs, machine);
  const format = formatOf(flags);
  const baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline);
  const found = auditConfigs(configs, machine);
  const document = machineDocument(baseline ? compareWithBaseline(found, baseline) : found);
  await terminal.write(renderDocument(document, format));
  return document.failed ? EXIT.failed : EXIT.fine;
}
