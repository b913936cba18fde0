import { documentOf } from '../../shared/audit-sections.ts';
import { type AuditReport, CALLS_REPEAT, NOT_A_SANDBOX, type Sdk, SDKS } from '../../shared/audit.ts';
import { routeOf } from '../../shared/audit-verdict.ts';
import { asFailure, isRefusal } from '../../shared/failure.ts';
import { oneLine } from '../../shared/format.ts';
import { auditedProfile, runAudit } from '../audit/audit.ts';
import { readBaseline } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import { terminalAnswerer } from './answering.ts';
import { allAnswers, refusedIn, settled, windowAnswers } from './audit-answers.ts';
import { requestFrom } from './audit-request.ts';
import { openCapture, reportPrinter } from './diagnostics.ts';
import { usageError } from './grammar/command.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { formatOf } from './report-format.ts';
import { sourceFileOf } from './source-file.ts';
import { EXIT } from './terminal.ts';

/** An entry's number is of use only in a capture that is kept. */
function withoutEntries(report: AuditReport): AuditReport {
  const unlinked = <Item>(items: Item[]): Item[] => items.map((item) => ({ ...item, entry: undefined }));
  const { findings, hosts, files, programs } = report;
  return {
    ...report,
    findings: unlinked(findings),
    hosts: unlinked(hosts),
    files: unlinked(files),
    programs: unlinked(programs),
  };
}

export async function audit(context: Context): Promise<number> {
  const { invocation, terminal, programFolder } = context;
  const { flags } = invocation;
  if (flags.run || flags.machine || (flags.config !== undefined && flags.server === undefined))
    return (await import('./machine-audit.ts')).auditMachine(context);
  if (flags.jobs !== undefined) throw usageError('--jobs goes with --run, which audits many servers.');
  const format = formatOf(flags);
  if (flags.sdk !== undefined && (!Object.hasOwn(SDKS, flags.sdk) || format !== 'text'))
    throw usageError(`--sdk takes one of ${Object.keys(SDKS).join(', ')}, with the text format.`);
  const baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline);
  const server = new TargetServer(context);
  const request = requestFrom(invocation, server.profile);
  const profile = auditedProfile(server.profile, request);
  server.plan(profile);
  const saved = windowAnswers(profile, terminal);
  const capture = await openCapture(context, profile);
  if (request.unconfined) terminal.note(NOT_A_SANDBOX);
  if (request.least) terminal.note(CALLS_REPEAT);
  const signal = onInterrupt();
  try {
    await server.demo.prepare(profile);
    const { report: found } = await runAudit({
      // Whether the baseline is this server's is known only once it runs, which is too late to withhold a secret.
      plan: { ...server.plan(profile), refused: () => [...server.refused(), ...refusedIn(baseline, saved)] },
      request,
      run: {
        masker: terminal.secrets,
        sink: capture,
        // A question without an answer fails its call, which the report tells of.
        answerer: terminalAnswerer(terminal, flags.answer ?? [], () => {}),
        onReport: reportPrinter(terminal),
      },
      hasAnswers: flags.answer !== undefined,
      answers: (audited) => allAnswers(audited, request.secretHosts, saved, baseline),
      programFolder,
      signal,
      keepsStopped: true,
      onStep: (step) => terminal.note(oneLine(terminal.secrets.mask(`[audit] ${step}`))),
    });
    const report = settled(capture ? found : withoutEntries(found), baseline, saved);
    await terminal.write(renderDocument({ ...documentOf(report), source: sourceFileOf(context.invocation) }, format));
    if (flags.sdk && report.least?.state === 'found')
      await terminal.write(`\n${report.least.snippets[flags.sdk as Sdk]}`);
    const questions = report.findings.filter(({ answer, known }) => answer === 'open' && !known);
    for (const { name, host } of questions.map(routeOf))
      terminal.note(`If ${host} is expected, add: --secret-host ${name}=${host}`);
    if (request.allowHosts?.length && request.calls.length === 0 && report.tools?.names.length)
      terminal.note('No tool was called, since calls to an allowed host are real. Name each with --call TOOL[=JSON].');
    if (signal.aborted) return EXIT.interrupted;
    if (report.problem) terminal.note(`porthole: ${report.problem.message}`);
    if (report.problem)
      return isRefusal(report.problem) ? EXIT.usage : report.server.revision ? EXIT.failed : EXIT.unreachable;
    return report.verdict === 'findings' || (report.least && report.least.state !== 'found') ? EXIT.failed : EXIT.fine;
  } catch (error) {
    if (asFailure(error).code === 'cancelled') return EXIT.interrupted;
    throw error;
  } finally {
    await server.demo.stop();
    capture?.close();
    if (capture?.failure) terminal.note(`warning: ${capture.failure}`);
  }
}
