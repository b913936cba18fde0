// `audit --run`: every configured server, each in its own sandbox.
import * as z from 'zod';
import type { AuditReport, AuditRequest } from '../../shared/audit.ts';
import { type NotRun, resultOf, summaryOf } from '../../shared/audit-summary.ts';
import { hostName } from '../../shared/configs.ts';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import { auditedProfile, runAudit } from '../audit/audit.ts';
import { type AuditRow, manyDocument } from '../audit/many-document.ts';
import { AUDITS_AT_ONCE, inParallel, notRunBecause, whyLeftOut } from '../audit/many.ts';
import { planLaunch } from '../connections/launch-plan.ts';
import type { Machine } from '../environment/machine.ts';
import { fillReferences } from '../hosts/configs/inputs.ts';
import type { Config, ConfigServer } from '../hosts/configs/read-config.ts';
import { profileOf } from '../hosts/configs/settings.ts';
import { unreadableFindings } from '../hosts/machine-audit.ts';
import { baselineSchema, readReport } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import { mountedPaths } from '../sandbox/reach.ts';
import { findConfinement } from '../sandbox/sandbox.ts';
import { Masker } from '../secrets/masker.ts';
import { settled } from './audit-answers.ts';
import { requestFrom } from './audit-request.ts';
import { usageError } from './grammar/command.ts';
import { onInterrupt } from './interruption.ts';
import type { Context } from './planning.ts';
import { formatOf } from './report-format.ts';
import { EXIT } from './terminal.ts';

const manyBaseline = z.object({
  porthole: z.literal('audit'),
  servers: z.array(z.object({ key: z.string(), report: baselineSchema.optional() })),
});

/** Nobody is asked, so only an input with a default gets a value. */
function launchOf(server: ConfigServer, machine: Machine): Profile {
  const profile = profileOf(server, machine);
  return fillReferences(profile, 'input', (name) => profile.origin?.inputs.find(({ id }) => id === name)?.default);
}

async function auditOne(
  { programFolder }: Context,
  request: AuditRequest,
  server: ConfigServer,
  machine: Machine,
  signal: AbortSignal,
): Promise<Pick<AuditRow, 'report' | 'notRun'>> {
  if (server.disabled) return { notRun: { label: 'switched off', reason: 'Its config switches it off.' } };
  const masker = new Masker();
  try {
    const profile = launchOf(server, machine);
    const notRun = whyLeftOut(profile);
    if (notRun) return { notRun };
    const plan = planLaunch(auditedProfile(profile, request), machine, () => undefined);
    masker.learn(plan.secrets);
    const { report } = await runAudit({
      plan,
      request,
      run: { masker },
      programFolder,
      signal,
      keepsStopped: true,
      onStep: () => {},
    });
    return { report: withoutEntries(report) };
  } catch (error) {
    return { notRun: notRunBecause(error, masker) };
  }
}

/** There is no capture for them to point into. */
function withoutEntries(report: AuditReport): AuditReport {
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, entry: undefined })) };
}

function rowOf({ name, host, file, line, path }: ConfigServer): AuditRow {
  return { key: [file, path.join('.')].join(':'), name, host: host && hostName(host), file, line };
}

export async function runAudits(context: Context, configs: Config[], machine: Machine): Promise<number> {
  const { invocation, terminal } = context;
  const { flags } = invocation;
  const format = formatOf(flags);
  const mounts = mountedPaths(flags.mount ?? [], machine);
  const request = {
    ...requestFrom(invocation, { sandbox: { mounts, allowHosts: [], secretHosts: [] } }),
    worstCase: true,
  };
  const atOnce = Number(flags.jobs ?? AUDITS_AT_ONCE);
  if (!Number.isInteger(atOnce) || atOnce < 1) throw usageError('--jobs takes a whole number, 1 or more.');
  const baseline = flags.baseline === undefined ? undefined : readReport(flags.baseline, manyBaseline);
  const { whyNone } = await findConfinement(machine);
  if (whyNone && !flags.unconfined)
    throw new Failure('input', `Nothing was started, since there is no sandbox. ${whyNone}`, {
      hint: 'To run every server with your files and network in its reach, add --unconfined.',
    });

  const servers = configs.flatMap((config) => config.servers);
  const signal = onInterrupt();
  let done = 0;
  const finished = await inParallel(servers, atOnce, signal, async (server): Promise<AuditRow> => {
    const row = rowOf(server);
    const { key, name } = row;
    const { report: found, notRun } = await auditOne(context, request, server, machine, signal);
    const before = baseline?.servers.find((other) => other.key === key)?.report;
    const report = found && settled(found, before);
    const outcome = report ? resultOf(summaryOf(report)).label : notRun?.label;
    if (!signal.aborted) terminal.note(`[audit] ${++done} of ${servers.length}: ${name}, ${outcome}`);
    return { ...row, report, notRun };
  });
  const notRun: NotRun = { label: 'not run', reason: 'The audits were stopped before its turn.' };
  const rows = [...finished, ...servers.slice(finished.length).map((server) => ({ ...rowOf(server), notRun }))];
  const document = manyDocument(rows, configs.flatMap(unreadableFindings));
  await terminal.write(renderDocument(document, format));
  if (signal.aborted) return EXIT.interrupted;
  return document.failed ? EXIT.failed : document.incomplete ? EXIT.unreachable : EXIT.fine;
}
