// Audits in the window: one at a time for each server, with the last report kept on disk.
import { isDeepStrictEqual } from 'node:util';
import type { AuditReport, Decisions, SecretRoute } from '../../shared/audit.ts';
import { type ConfinementChoice, policyFrom, whyNoPolicy } from '../../shared/audit-confinement.ts';
import { grantsOf } from '../../shared/audit-grants.ts';
import { Failure } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import { JsonNode } from '../../shared/json.ts';
import type { AuditOccasion, AuditOptions, ServerAudit } from '../../shared/requests/audit.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import { type Stamp, whyOld } from '../../shared/stamp.ts';
import { toolCall } from '../connections/call.ts';
import { orNothing } from '../base/or-nothing.ts';
import { readBaseline } from '../reports/baseline.ts';
import { Masker } from '../secrets/masker.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import { type AuditRecord, auditRecords, auditRecordSchema, type AuditRun } from '../storage/audit-records.ts';
import type { RecordFolder } from '../storage/record-folder.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { stampNow } from './audited-code.ts';
import { whyForeign } from './changes.ts';
import { routesAnswered, shownReport, shownRun, withAnswer, withBaseline, withReview, withRun } from './kept-audit.ts';
import { describeWithdrawal, restored, type Spelling, withdrawalOf, withdrawn } from './withdrawal.ts';

/** What has been read from disk, or could not be written to it. */
const kept = new WeakMap<SavedServer, AuditRecord>();
/** How the files of an audit had changed, when that was last looked at. */
const toldOfFiles = new WeakMap<AuditRun, string | undefined>();

export class Auditor {
  private readonly records: RecordFolder<AuditRecord>;

  constructor(private readonly workspace: Workspace) {
    this.records = auditRecords(workspace.services.dataFolder, (message) => workspace.notify(message));
  }

  describe(server: SavedServer): ServerAudit {
    const record = this.recordOf(server);
    const { options, baseline, stopped, last, lastExamined, review } = record;
    return {
      options,
      report: shownReport(record),
      tools: (stopped?.report.tools ?? last?.report.tools ?? lastExamined?.tools)?.definitions,
      stamp: this.stampOf(server),
      hasBaseline: !!baseline,
      completeAt: stopped && last?.report.createdAt,
      completeApprovedAt: stopped && review?.decision === 'approved' ? review.at : undefined,
    };
  }

  /** Runs with `options` this once. If it is stopped, what it has seen is kept. */
  run(server: SavedServer, options: AuditOptions, occasion: AuditOccasion): Promise<true | undefined> {
    const { demo, programFolder, dataFolder } = this.workspace.services;
    if (server.activity.isRunning) throw new Failure('state', 'This server is already being examined.');
    return server.activity.run(async (signal, onStep) => {
      onStep('starting');
      const { auditedProfile, runAudit } = await import('./audit.ts');
      await demo.prepare(server.profile);
      const stamp = await server.review();
      const request = { ...options, ...occasion, ...grantsOf(server.profile, options) };
      const plan = await server.plan(auditedProfile(server.profile, request));
      server.masker.learn(plan.secrets);
      const { capture } = await server.recordTo();
      const run = server.runSetup(capture);
      const answers = (): Decisions => routesAnswered(this.recordOf(server));
      const setup = { plan, request, run, answers, programFolder, dataFolder, signal, onStep };
      const { report, code, absent, secretFiles } = await runAudit({ ...setup, keepsStopped: true });
      const { path, header } = capture.writer;
      this.change(server, (record) =>
        withRun(record, {
          report,
          stamp,
          code,
          absent,
          secretFiles,
          capture: { path, startedAt: header.startedAt },
        }),
      );
      return true as const;
    });
  }

  /** Only a tool's schema tells which arguments are secret, so a call of a tool that was never listed is left out. */
  remember(server: SavedServer, options: AuditOptions): void {
    const { last, stopped, lastExamined, options: had } = this.recordOf(server);
    const tools = [stopped?.report, last?.report, lastExamined]
      .flatMap((report) => report?.tools?.definitions ?? [])
      .map((text) => JsonNode.of(text));
    const calls = options.calls.flatMap(({ name, toolArguments }) => {
      const schemas = [...tools, server.toolbox.listed(name)?.exact()]
        .filter((tool) => tool?.get('name')?.string === name)
        .map((tool) => tool?.get('inputSchema'));
      if (schemas.length === 0)
        return had.calls.find((call) => call.name === name && call.toolArguments === toolArguments) ?? [];
      // The server's own masker learns a call's secrets only when the call is made.
      const masker = new Masker();
      masker.learn(secretsInMessage(toolCall(name, toolArguments).params, schemas));
      return { name, toolArguments: server.masker.maskJson(masker.maskJson(toolArguments)) };
    });
    this.change(server, (record) => ({ ...record, options: { ...options, calls } }));
  }

  /**
   * Any answer but "expected" also takes the real secret away from that host, and from whatever runs with it now.
   * "Expected" gives back what such an answer took.
   */
  async answer(server: SavedServer, route: SecretRoute, expected: boolean | undefined): Promise<void> {
    const { withFileName } = await import('../sandbox/reach.ts');
    const machine = await server.parent;
    const asReported = (typed: SecretRoute): SecretRoute => orNothing(() => withFileName(typed, machine)) ?? typed;
    const findings = shownReport(this.recordOf(server))?.findings ?? [];
    const used = findings.flatMap(({ variable, destination }) => (variable === route.name && destination) || []);
    if (expected) await this.giveBack(server, route, asReported, used);
    else await this.withdraw(server, route, asReported, used);
    this.change(server, (record) => withAnswer(record, route, expected));
    const { connection, reloading } = server;
    const target = connection?.plan?.target;
    const isUp = connection?.session !== undefined || connection?.status === 'connecting';
    const isLoose = isUp && target && 'stdio' in target && !target.stdio.sandbox;
    if (expected !== false || !isLoose || !server.refused().some(({ isTried }) => isTried)) return;
    await Promise.all([reloading.stop(), connection.disconnect()]);
    this.workspace.notify(`Its connection was ended, since only a sandbox can keep ${route.name} from ${route.host}.`);
  }

  async confine(server: SavedServer, choice: ConfinementChoice): Promise<void> {
    const report = this.requireReport(server);
    const why = whyNoPolicy(report);
    if (why) throw new Failure('state', `${why}, so it gives no policy.`, { hint: 'Audit the server again.' });
    await this.adopt(server, policyFrom(report, server.profile.sandbox, choice));
  }

  async decide(server: SavedServer, given: Input<'decideAudit'>['review']): Promise<void> {
    const { secretFiles = [] } = this.lastRun(server);
    const outOfDate = given?.decision === 'approved' && (await this.whyOutOfDate(server));
    if (outOfDate)
      throw new Failure('state', `An audit that is out of date cannot be approved. ${outOfDate}`, {
        hint: 'Audit the server again.',
      });
    if (given?.remark && secretFiles.length > 0) {
      // What the audit found in them has been forgotten if the app was restarted since.
      const { secretsInFiles } = await import('../sandbox/decoy-files.ts');
      const { decoyHome } = await import('../sandbox/reach.ts');
      server.masker.learn(secretsInFiles(secretFiles, decoyHome(await server.parent)));
    }
    const review = given && { ...given, remark: server.masker.mask(given.remark), at: new Date().toISOString() };
    this.change(server, (record) => withReview(record, review));
  }

  discardStopped(server: SavedServer): void {
    this.change(server, (record) => ({ ...record, stopped: undefined }));
  }

  /** It holds for later audits too. Without a file, there is no baseline any more. */
  setBaseline(server: SavedServer, file: string | undefined): void {
    const baseline = file === undefined ? undefined : readBaseline(file);
    const report = shownReport(this.recordOf(server));
    const foreign = baseline && report && whyForeign(baseline, report);
    if (foreign) throw new Failure('input', foreign, { hint: 'Choose a report of this server.' });
    this.change(server, (record) => withBaseline(record, baseline));
  }

  captureOf(server: SavedServer): string {
    const { path, startedAt } = this.lastRun(server).capture;
    try {
      return this.workspace.services.captures.find(path, startedAt);
    } catch {
      throw new Failure('storage', 'The traffic of this audit is no longer kept.', {
        hint: 'Its capture has been deleted or moved. The report still has the evidence. Audit again for the rest.',
      });
    }
  }

  /** Why the last audit no longer speaks for the server, if that is so. */
  async whyOutOfDate(server: SavedServer): Promise<string | undefined> {
    const stamp = this.stampOf(server);
    return stamp && whyOld(stamp, await server.review());
  }

  requireReport(server: SavedServer): AuditReport {
    return shownReport(this.recordOf(server)) ?? this.lastRun(server).report;
  }

  /** The last complete one. Nothing unless it is of the server as it is set up now. */
  async currentReport(server: SavedServer): Promise<AuditReport | undefined> {
    const record = { ...this.recordOf(server), stopped: undefined };
    const { last } = record;
    const isOld = !last || whyOld(stampNow(last), await server.review());
    return isOld ? undefined : shownReport(record);
  }

  private async withdraw(server: SavedServer, route: SecretRoute, asReported: Spelling, used: string[]): Promise<void> {
    const { connection, reloading, activity } = server;
    const { sandbox } = server.profile;
    const policy = sandbox && withdrawn(sandbox, route, asReported, used);
    if (!policy) return;
    const isUp = connection?.session !== undefined || connection?.status === 'connecting';
    const ending = connection && isUp ? [reloading.stop(), connection.disconnect()] : [];
    await Promise.all([...ending, activity.stop()]);
    await this.adopt(server, policy);
    const withdrawal = withdrawalOf(route, sandbox, policy);
    this.change(server, (record) => ({ ...record, withdrawals: [...record.withdrawals, withdrawal] }));
    this.workspace.notify(describeWithdrawal(route, sandbox, policy, ending.length > 0));
  }

  private async giveBack(server: SavedServer, route: SecretRoute, asReported: Spelling, used: string[]): Promise<void> {
    const record = this.recordOf(server);
    const undone = record.withdrawals.filter((withdrawal) => isDeepStrictEqual(withdrawal.route, route));
    const withdrawals = record.withdrawals.filter((withdrawal) => !undone.includes(withdrawal));
    const { unexpected } = routesAnswered(withAnswer(record, route, true));
    const refused = [...unexpected, ...withdrawals.map((withdrawal) => withdrawal.route)];
    const { sandbox } = server.profile;
    const policy =
      sandbox && undone.reduceRight((rest, each) => restored(rest, each, refused, asReported, used), sandbox);
    if (policy && !isDeepStrictEqual(policy, sandbox)) {
      await this.adopt(server, policy);
      this.workspace.notify(`${route.host} is a secret host of ${route.name} again, from the server's next start.`);
    }
    this.change(server, (latest) => ({ ...latest, withdrawals }));
  }

  /** A policy that follows from the audit does not make that audit out of date. */
  private async adopt(server: SavedServer, sandbox: SandboxPolicy): Promise<void> {
    const before = await server.review();
    await this.workspace.save({ ...server.profile, sandbox });
    const after = await server.review();
    const carried = (run: AuditRun | undefined): AuditRun | undefined =>
      run && !whyOld(run.stamp, before) ? { ...run, stamp: { ...after, at: run.stamp.at } } : run;
    this.change(server, (record) => ({ ...record, last: carried(record.last), stopped: carried(record.stopped) }));
  }

  private stampOf(server: SavedServer): Stamp | undefined {
    const last = shownRun(this.recordOf(server));
    if (!last) return undefined;
    const stamp = stampNow(last);
    const change = whyOld(stamp, {});
    // Whichever view asks first, the others hear of it.
    const isNews = change !== toldOfFiles.get(last);
    toldOfFiles.set(last, change);
    if (isNews) this.announce(server);
    return stamp;
  }

  private lastRun(server: SavedServer): AuditRun {
    const last = shownRun(this.recordOf(server));
    if (!last) throw new Failure('state', 'This server has not been audited yet.');
    return last;
  }

  private recordOf(server: SavedServer): AuditRecord {
    const record = kept.get(server) ?? this.records.find(server.profile.id) ?? auditRecordSchema.parse({});
    kept.set(server, record);
    return record;
  }

  private change(server: SavedServer, change: (record: AuditRecord) => AuditRecord): void {
    const record = change(this.recordOf(server));
    kept.set(server, record);
    this.announce(server);
    this.records.write(server.profile.id, record);
  }

  private announce(server: SavedServer): void {
    this.workspace.services.announce('auditChanged', { serverId: server.profile.id });
    this.workspace.services.announce('auditsChanged');
  }
}
