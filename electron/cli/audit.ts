import { documentOf } from '../../shared/audit-sections.ts';
import { type AuditRequest, CALLS_REPEAT, NOT_A_SANDBOX, type Sdk, SDKS } from '../../shared/audit.ts';
import { asFailure, isRefusal } from '../../shared/failure.ts';
import { failingFindings } from '../../shared/reports.ts';
import { auditedProfile, runAudit } from '../audit/audit.ts';
import { compareAudits } from '../audit/changes.ts';
import { readBaseline } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import { terminalAnswerer } from './answering.ts';
import type { Invocation } from './arguments.ts';
import { callsOf } from './call-flags.ts';
import { openCapture, reportPrinter } from './diagnostics.ts';
import { usageError } from './grammar/command.ts';
import { onInterrupt } from './interruption.ts';
import { type Context, TargetServer } from './planning.ts';
import { formatOf } from './report-format.ts';
import { EXIT } from './terminal.ts';

function requestFrom({ flags }: Invocation): AuditRequest {
  return {
    calls: callsOf(flags),
    worstCase: flags['env-base'] === undefined && flags.server === undefined,
    decoys: flags.decoy ?? [],
    swapChosen: flags['decoy-chosen'] === true,
    commonDecoys: flags['common-decoys'] === true,
    least: flags.least === true || flags.sdk !== undefined,
  };
}

export async function audit(context: Context): Promise<number> {
  const { invocation, terminal, programFolder } = context;
  const { flags } = invocation;
  if (flags.machine || (flags.config !== undefined && flags.server === undefined))
    return (await import('./machine-audit.ts')).auditMachine(context);
  const format = formatOf(flags);
  if (flags.sdk !== undefined && (!Object.hasOwn(SDKS, flags.sdk) || format !== 'text'))
    throw usageError(`--sdk takes one of ${Object.keys(SDKS).join(', ')}, with the text format.`);
  const baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline);
  const request = requestFrom(invocation);
  const server = new TargetServer(context);
  const profile = auditedProfile(server.profile, request);
  server.plan(profile);
  const capture = await openCapture(context, profile);
  terminal.note([NOT_A_SANDBOX, request.least && CALLS_REPEAT].filter(Boolean).join('\n'));
  try {
    await server.demo.prepare(profile);
    const { report: found } = await runAudit({
      plan: server.plan(profile),
      request,
      run: {
        masker: terminal.secrets,
        sink: capture,
        // A question without an answer fails its call, which the report tells of.
        answerer: terminalAnswerer(terminal, flags.answer ?? [], () => {}),
        onReport: reportPrinter(terminal),
      },
      programFolder,
      signal: onInterrupt(),
      onStep: (step) => terminal.note(terminal.secrets.mask(`[audit] ${step}`)),
    });
    const linked = capture
      ? found
      : { ...found, findings: found.findings.map((finding) => ({ ...finding, entry: undefined })) };
    const report = baseline ? compareAudits(linked, baseline) : linked;
    await terminal.write(renderDocument(documentOf(report), format));
    if (flags.sdk && report.least?.state === 'found')
      await terminal.write(`\n${report.least.snippets[flags.sdk as Sdk]}`);
    if (report.problem) terminal.note(`porthole: ${report.problem.message}`);
    if (report.problem)
      return isRefusal(report.problem) ? EXIT.usage : report.server.revision ? EXIT.failed : EXIT.unreachable;
    return failingFindings(report).length > 0 || (report.least && report.least.state !== 'found')
      ? EXIT.failed
      : EXIT.fine;
  } catch (error) {
    if (asFailure(error).code === 'cancelled') return EXIT.interrupted;
    throw error;
  } finally {
    await server.demo.stop();
    capture?.close();
    if (capture?.failure) terminal.note(`warning: ${capture.failure}`);
  }
}
