// Runs both launches and, where only one works, searches for the differences that matter.
import type { ChosenCall } from '../../shared/audit.ts';
import type { Comparison, Diagnosis } from '../../shared/diagnosis.ts';
import { asFailure, type Failure, toProblem } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { parseOptions, peerOptions, stdioOptions } from '../../shared/options.ts';
import { PATH_WHEN_UNSET } from '../tap/tap-stdio-record.ts';
import type { StdioLaunch } from '../tap/tap-stdio.ts';
import { findLeast } from '../trials/halving.ts';
import { Trials } from '../trials/trials.ts';
import { planChange, type PlannedChange } from './config-change.ts';
import { backupPath } from './configs/backups.ts';
import { compare, differences, explain, isPath, takeOver } from './differences.ts';
import { type Fix, fixesFor } from './fixes.ts';
import { type Launches, launchesOf, type LaunchSetup } from './launches.ts';

export interface DiagnosisSetup extends LaunchSetup {
  calls: ChosenCall[];
  signal: AbortSignal;
  onStep: (step: string) => void;
}

/** Tries launches as a host or a terminal makes them, with nothing of Porthole's own environment. */
class LaunchTrials extends Trials {
  constructor(private readonly diagnosis: DiagnosisSetup) {
    const { server, masker, calls, signal } = diagnosis;
    const options = parseOptions(peerOptions, { startupTimeout: server.startupTimeout });
    super({ runSetup: () => ({ masker }), options, calls, signal });
  }

  run(launch: StdioLaunch, what: string): Promise<Failure | undefined> {
    const { machine, onStep } = this.diagnosis;
    onStep(`launch ${this.count + 1}: ${what}`);
    const stdio = parseOptions(stdioOptions, {
      command: launch.command,
      arguments: launch.arguments,
      workingDirectory: launch.cwd,
      inheritEnvironmentVariables: false,
      environmentVariables: launch.variables,
    });
    const variables = machine.platform === 'win32' ? launch.variables : { PATH: PATH_WHEN_UNSET };
    return this.launch(stdio, { ...machine, variables });
  }
}

/** For each cause, the first change with which the launch works. Nothing, unless they also work together. */
async function findFixes(
  causes: string[],
  setup: DiagnosisSetup,
  launches: Launches,
  trials: LaunchTrials,
): Promise<Fix[]> {
  const fixes: Fix[] = [];
  for (const cause of causes) {
    const base = takeOver(
      launches.host,
      launches.terminal,
      causes.filter((other) => other !== cause),
    );
    const attempt = async (change: Fix['applyTo']): Promise<string | undefined> =>
      (await trials.run(change(base), 'with a change to the config'))?.message;
    for await (const fix of fixesFor(cause, { ...launches, setup, attempt })) {
      if (await attempt(fix.applyTo)) continue;
      fixes.push(fix);
      break;
    }
  }
  const fixed = fixes.reduce((launch, fix) => fix.applyTo(launch), launches.host);
  const whole =
    fixes.length === causes.length && (causes.length === 1 || !(await trials.run(fixed, 'with every change')));
  return whole ? fixes : [];
}

function planFix(fixes: Fix[], { server, machine }: DiagnosisSetup): Promise<PlannedChange> {
  return planChange(server, machine, {
    backup: backupPath(server, new Date().toISOString().replace(/[:.]/g, '-')),
    notes: ['Then restart the server in its host.'],
    async edit(editor) {
      for (const { edit } of fixes.toSorted((a, b) => Number(a.wraps ?? 0) - Number(b.wraps ?? 0)))
        await edit?.(editor);
    },
  });
}

function adviceWithoutCause(bothFail: boolean, { decoys }: Launches, { tapped, terminal }: Comparison): string[] {
  if (!bothFail) {
    return [
      'If a tool fails rather than the start, name a call to make.',
      tapped
        ? "Otherwise the cause is in what the host sends. Its tap's capture shows that."
        : 'Otherwise tap the server: a host that starts from the desktop has fewer variables than its rule gives here, and may use another folder.',
    ];
  }
  return [
    `Check that ${terminal.cwd} is the folder in which it works for you.`,
    ...(decoys.length > 0 ? [`It may need a real secret where it got a decoy: ${decoys.join(', ')}.`] : []),
  ];
}

export async function diagnose(setup: DiagnosisSetup): Promise<{ diagnosis: Diagnosis; change?: PlannedChange }> {
  const { masker } = setup;
  const launches = launchesOf(setup);
  const comparison = compare(setup, launches);
  const who = comparison.hostName;
  const trials = new LaunchTrials(setup);
  const inTerminal = await trials.run(launches.terminal, 'as your terminal does');
  const inHost = await trials.run(launches.host, `as ${who} does`);
  const conclude = (
    outcome: Diagnosis['outcome'],
    verdict: string,
    advice: string[],
    causes: string[] = [],
  ): Diagnosis => ({
    ...comparison,
    outcome,
    verdict,
    hostProblem: inHost && toProblem(inHost, masker.mask),
    terminalProblem: inTerminal && toProblem(inTerminal, masker.mask),
    causes: causes.map((cause) => explain(cause, comparison)),
    advice: [...launches.unreadable, ...advice].map(masker.mask),
    launches: trials.count,
  });
  if (!inHost === !inTerminal) {
    const verdict = `It ${inHost ? 'fails' : 'works'} both as ${who} launches it and as your terminal does.`;
    return {
      diagnosis: conclude(
        inHost ? 'both fail' : 'both work',
        verdict,
        adviceWithoutCause(!!inHost, launches, comparison),
      ),
    };
  }

  const [failing, working] = inHost ? [launches.host, launches.terminal] : [launches.terminal, launches.host];
  const candidates = differences(failing, working);
  const { message, details } = asFailure(inHost ?? inTerminal);
  const likely = candidates.filter(
    (name) => name.startsWith('=') || isPath(name) || `${message} ${details.evidence}`.includes(name),
  );
  const least = await findLeast(candidates, likely, async (taken) => {
    const failure = await trials.run(
      takeOver(failing, working, taken),
      `with ${plural(taken.length, 'difference')} removed`,
    );
    return failure?.message;
  });
  if (least.state !== 'found' || least.names.length === 0) {
    const verdict = 'The same launch both worked and failed, so no difference can be blamed.';
    return { diagnosis: conclude('flaky', verdict, least.state === 'found' ? [] : [least.reason]) };
  }
  const matter = `${plural(least.names.length, 'difference')} of ${candidates.length} ${least.names.length === 1 ? 'matters' : 'matter'}.`;
  if (!inHost) {
    const verdict = `It works as ${who} launches it, and fails as your terminal does. ${matter}`;
    return { diagnosis: conclude('terminal fails', verdict, [], least.names) };
  }

  const fixes = await findFixes(least.names, setup, launches, trials);
  const advice =
    fixes.length > 0
      ? fixes.flatMap((fix) => fix.advice)
      : ['No change to the config was found that makes up for this.'];
  const change = fixes.some(({ edit }) => edit)
    ? await planFix(fixes, setup).catch((error: unknown) => void advice.push(asFailure(error).message))
    : undefined;
  const verdict = `It fails as ${who} launches it, and works as your terminal does. ${matter}`;
  return { diagnosis: { ...conclude('host fails', verdict, advice, least.names), mend: change?.shown }, change };
}
