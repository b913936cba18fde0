import { resolve } from 'node:path';
import { type Comparison, comparisonSections, type Diagnosis } from '../../shared/diagnosis.ts';
import { asFailure, Failure, type Problem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { Section } from '../../shared/reports.ts';
import { currentMachine } from '../environment/machine.ts';
import { openInputs } from '../hosts/configs/inputs.ts';
import { profileOf } from '../hosts/configs/settings.ts';
import { diagnose } from '../hosts/diagnose.ts';
import { compare } from '../hosts/differences.ts';
import { lastTappedLaunch, launchesOf, type LaunchSetup } from '../hosts/launches.ts';
import { renderDocument } from '../reports/render.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { launchIn, type TappedLaunch } from '../tap/tap-files.ts';
import { callsOf } from './call-flags.ts';
import { applyIfAgreed, describeChange } from './config-changes.ts';
import { answersTo, namedEntry } from './configured.ts';
import { onInterrupt } from './interruption.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

const LONGEST_VALUE = 100;

async function launchFrom(capture: string): Promise<TappedLaunch> {
  const launch = await launchIn(resolve(capture)).catch(() => undefined);
  if (launch) return launch;
  throw new Failure('storage', `${capture} is not a capture that a tap of a stdio server wrote.`);
}

function asText(comparison: Comparison, diagnosis?: Diagnosis): string {
  const [launches, variables] = comparisonSections(comparison);
  const failure = (where: string, problem: Problem | undefined): Section[] =>
    problem
      ? [{ title: `How it fails ${where}`, lines: [problem.message, problem.evidence ?? ''].filter(Boolean) }]
      : [];
  const sections = [
    launches,
    variables && { ...variables, rows: variables.rows?.map((row) => row.map((cell) => clip(cell, LONGEST_VALUE))) },
    ...failure(`in ${comparison.hostName}`, diagnosis?.hostProblem),
    ...failure('in your terminal', diagnosis?.terminalProblem),
  ].filter((section) => section !== undefined);
  const verdict = diagnosis
    ? [
        diagnosis.verdict,
        ...[...diagnosis.causes.map(({ explanation }) => explanation), ...diagnosis.advice].map((line) => `  ${line}`),
      ].join('\n')
    : 'Nothing was started.';
  return renderDocument({ title: '', verdict, failed: false, sections, findings: [], rules: {}, data: {} }, 'text');
}

const asJson = (data: object): string => JSON.stringify(new OutboundMasker().maskData(data), null, 2);

export async function why(context: Context): Promise<number> {
  const {
    invocation: { flags, operand },
    terminal,
  } = context;
  const machine = currentMachine();
  const server = await namedEntry(flags, machine);
  const inputs = openInputs(profileOf(server, machine, { verbatim: true }));
  const setup: LaunchSetup = {
    server,
    machine,
    masker: terminal.secrets,
    tapped: operand
      ? await launchFrom(operand)
      : flags.modelled
        ? undefined
        : await lastTappedLaunch(server, dataFolder(machine)),
    answers: await answersTo(inputs, flags, machine, terminal),
    folder: flags.cwd,
    realSecrets: flags['real-secrets'] === true,
  };
  if (flags['dry-run']) {
    const comparison = compare(setup, launchesOf({ ...setup, realSecrets: true }));
    await terminal.write(flags.json ? asJson(comparison) : asText(comparison));
    return EXIT.fine;
  }
  const calls = callsOf(flags);
  try {
    const onStep = (step: string): unknown => process.stderr.isTTY && terminal.note(`[why] ${step}`);
    const signal = onInterrupt();
    const { diagnosis, change } = await diagnose({ ...setup, calls, signal, onStep });
    await terminal.write(flags.json ? asJson(diagnosis) : asText(diagnosis, diagnosis));
    if (change && !flags.json) await terminal.write(`\n${describeChange(change)}`);
    if (change && (flags.yes || !flags.json)) await applyIfAgreed(change, context);
    return diagnosis.outcome === 'both work' ? EXIT.fine : EXIT.failed;
  } catch (error) {
    if (asFailure(error).code === 'cancelled') return EXIT.interrupted;
    throw error;
  }
}
