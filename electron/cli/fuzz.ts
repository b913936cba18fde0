import { asFailure, Failure, isRefusal } from '../../shared/failure.ts';
import { formatCount } from '../../shared/format.ts';
import { FUZZ_DEFAULTS, fuzzDocument, type FuzzReport, MOST_RUNS } from '../../shared/fuzz.ts';
import { JOBS } from '../checks/jobs.ts';
import { launchable } from '../connections/launch-plan.ts';
import { fuzz } from '../fuzz/fuzz.ts';
import { RENDERERS } from '../reports/render.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { maskedName } from '../storage/profile-texts.ts';
import { openCapture } from './diagnostics.ts';
import { usageError } from './grammar/command.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { formatOf } from './report-format.ts';
import { sourceFileOf } from './source-file.ts';
import { EXIT } from './terminal.ts';

function wholeNumber(flag: 'seed' | 'runs', typed: string | undefined, least: number, most: number): number {
  if (typed === undefined) return FUZZ_DEFAULTS[flag];
  if (/^\d+$/.test(typed) && Number(typed) >= least && Number(typed) <= most) return Number(typed);
  throw usageError(`--${flag} takes a whole number from ${least} to ${formatCount(most)}.`);
}

/** Masks what looks like a credential, but for the inputs that were made up: a finding is repeated with those. */
function maskedButForInputs<Found extends { report: FuzzReport }>(found: Found): Found {
  const masked = new OutboundMasker().maskData(found);
  for (const [index, finding] of masked.report.findings.entries()) {
    const original = found.report.findings[index];
    if (original?.madeUp) finding.toolArguments = original.toolArguments;
  }
  return masked;
}

export async function fuzzTools(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags } = invocation;
  const format = formatOf(flags);
  const seed = wholeNumber('seed', flags.seed, 0, Number.MAX_SAFE_INTEGER);
  const runs = wholeNumber('runs', flags.runs, 1, MOST_RUNS);
  const server = new TargetServer(context);
  const checked = server.plan();
  const timeout = flags.timeout === undefined ? FUZZ_DEFAULTS.timeout : launchable(checked).options.requestTimeout;
  server.warnOfInheritedSecrets(checked);
  const sink = await openCapture(context, server.profile);
  const signal = onInterrupt();
  try {
    await server.demo.prepare(server.profile);
    const plan = server.plan();
    const report = await fuzz({
      plan,
      tools: flags.tool ?? [],
      seed,
      runs,
      timeout,
      validate: (job) => JOBS.validate(job),
      signal,
      sink,
    });
    const name = maskedName(server.profile, terminal.secrets);
    const shown = maskedButForInputs({ name, report, source: sourceFileOf(invocation) });
    const document = fuzzDocument(shown.name, shown.report);
    await terminal.write(RENDERERS[format]({ ...document, source: shown.source }));
    if (sink?.failure) terminal.complain(new Failure('storage', sink.failure));
    return signal.aborted ? EXIT.interrupted : document.failed || sink?.failure ? EXIT.failed : EXIT.fine;
  } catch (error) {
    terminal.complain(error);
    return signal.aborted ? EXIT.interrupted : isRefusal(asFailure(error)) ? EXIT.usage : EXIT.unreachable;
  } finally {
    await server.demo.stop();
    sink?.close();
  }
}
