import { createHash } from 'node:crypto';
import { mkdtempSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { checksDocument, type Examined } from '../../shared/check-sections.ts';
import { maskFindings, type ProbeResult } from '../../shared/checks.ts';
import { Failure } from '../../shared/failure.ts';
import { withProbes } from '../../shared/probes.ts';
import type { Profile } from '../../shared/profile.ts';
import { Capture } from '../capture/capture.ts';
import { chooseServer } from '../capture/recorded-servers.ts';
import type { CheckerOptions } from '../checks/checker.ts';
import { probe } from '../checks/probes.ts';
import { Snapshots } from '../checks/snapshots.ts';
import { survey } from '../checks/survey.ts';
import type { Reference } from '../checks/tool-catalog.ts';
import { listingOf } from '../checks/tool-diff.ts';
import { currentMachine } from '../environment/machine.ts';
import { acceptedFindings, compareWithBaseline, readReport } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { definitionsSchema } from '../storage/tool-snapshots.ts';
import { failureOf, tryCall } from '../trials/exercise.ts';
import { maskedName } from '../storage/profile-texts.ts';
import { callsOf } from './call-flags.ts';
import { whileConnected } from './connected.ts';
import { usageError } from './grammar/command.ts';
import { type Context, TargetServer } from './planning.ts';
import { formatOf } from './report-format.ts';
import { namesTarget } from './target.ts';
import { sourceFileOf } from './source-file.ts';
import { EXIT } from './terminal.ts';

const savedChecks = z.object({
  porthole: z.literal('check'),
  format: z.literal(1),
  findings: acceptedFindings,
  definitions: definitionsSchema.optional(),
});

interface Outcome {
  report: Examined;
  status: number;
}

const loadChecker = (): Promise<typeof import('../checks/checker.ts')> => import('../checks/checker.ts');

async function examine(server: string, path: string, options: CheckerOptions): Promise<Examined> {
  const checker = new (await loadChecker()).Checker(path, { ...options, everyConnection: true });
  checker.finish();
  return { server, ...checker.report, definitions: checker.listing && [...checker.listing.values()] };
}

async function checkCapture({ invocation }: Context, path: string, reference: Reference | undefined): Promise<Outcome> {
  const { server: name, ...flags } = invocation.flags;
  if (namesTarget({ ...invocation, flags }) || flags.config || flags.call || flags.capture || flags.probe)
    throw usageError('Check either a capture or a server. A capture takes neither --call, --probe nor --capture.');
  const capture = await Capture.open(path);
  const server = chooseServer(capture, name);
  capture.close();
  const report = await examine(server?.name ?? capture.header.name, path, { reference, server });
  if (report.messages + report.findings.length === 0)
    throw new Failure(
      'storage',
      `${path} holds no message from a server, outside an audit, so there is nothing to check.`,
    );
  return { report, status: EXIT.fine };
}

/** A saved server keeps its history through edits. Any other is known by how it is reached. */
function snapshotId({ invocation: { flags, configured }, terminal }: Context, profile: Profile): string {
  if (flags.server !== undefined && !configured) return profile.id;
  const address =
    flags.server ??
    (profile.transport === 'http'
      ? profile.endpoint
      : [resolve(profile.workingDirectory ?? ''), profile.command, profile.arguments]);
  return createHash('sha256')
    .update(terminal.secrets.maskJson(JSON.stringify([flags.demo, flags.config, address])))
    .digest('hex')
    .slice(0, 32);
}

async function checkServer(context: Context, scratch: string, baseline: Reference | undefined): Promise<Outcome> {
  const { invocation, terminal } = context;
  const { flags } = invocation;
  const calls = callsOf(flags);
  const capture = flags.capture ?? join(scratch, 'capture.jsonl');
  const from = statSync(capture, { throwIfNoEntry: false })?.size;
  const { profile } = new TargetServer(context);
  let probes: ProbeResult[] | undefined;
  const connected = whileConnected(
    { ...context, invocation: { ...invocation, flags: { ...flags, capture } } },
    calls.map(({ toolArguments }) => toolArguments),
    async (run, signal) => {
      const { failure } = await survey(run.session, signal);
      signal.throwIfAborted();
      let problem = failure;
      for (const call of calls) {
        const fault = failureOf(await tryCall(run, call, signal));
        signal.throwIfAborted();
        if (fault) problem ??= new Failure('protocol', `${call.name} gave no result to check. ${fault}`);
      }
      if (flags.probe) probes = await probe(run.session, run.masker.mask, signal);
      if (problem) throw problem;
      return EXIT.fine;
    },
  );
  // The validators load while the server starts.
  const warming = setTimeout(() => void loadChecker(), 30);
  const status = await connected.finally(() => clearTimeout(warming));
  const snapshots = new Snapshots(dataFolder(currentMachine()), (message) => terminal.note(`warning: ${message}`));
  const id = snapshotId(context, profile);
  const report = await examine(maskedName(profile, terminal.secrets), capture, {
    from,
    reference: baseline ?? snapshots.find(id),
  });
  if (report.definitions) snapshots.save(id, report.definitions);
  // An entry's number is of use only in a capture that is kept.
  const findings = flags.capture
    ? report.findings
    : report.findings.map((finding) => ({ ...finding, entry: undefined }));
  return { report: withProbes({ ...report, findings, incomplete: status !== EXIT.fine }, probes), status };
}

async function withScratch<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = mkdtempSync(join(tmpdir(), 'porthole-check-'));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export async function check(context: Context): Promise<number> {
  const { flags, operand } = context.invocation;
  const format = formatOf(flags);
  const baseline = flags.baseline === undefined ? undefined : readReport(flags.baseline, savedChecks);
  const reference = baseline && {
    listing: listingOf(baseline.definitions ?? []),
    since: 'the baseline',
    binding: true,
  };
  const { report, status } = await (operand === undefined
    ? withScratch((folder) => checkServer(context, folder, reference))
    : checkCapture(context, operand, reference));
  if (status === EXIT.interrupted || status === EXIT.usage) return status;
  // The baseline's own tools are what is accepted, never a change that it happens to list.
  const accepted = baseline?.findings.filter(({ id }) => !id.startsWith('tool-changed:'));
  const findings = accepted
    ? compareWithBaseline({ findings: report.findings }, { findings: accepted }).findings
    : report.findings;
  const document = checksDocument({ ...report, findings: maskFindings(findings, context.terminal.secrets.mask) });
  await context.terminal.write(renderDocument({ ...document, source: sourceFileOf(context.invocation) }, format));
  return status || (document.failed ? EXIT.failed : EXIT.fine);
}
