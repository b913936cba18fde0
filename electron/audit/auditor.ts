// Audits in the window: one at a time for each server, with the last report kept on disk.
import type { AuditReport, SecretRoute } from '../../shared/audit.ts';
import { grantsOf } from '../../shared/audit-grants.ts';
import { Failure } from '../../shared/failure.ts';
import type { Input } from '../../shared/ipc.ts';
import { JsonNode } from '../../shared/json.ts';
import type { AuditOccasion, AuditOptions, ServerAudit } from '../../shared/requests/audit.ts';
import { type Stamp, whyOld } from '../../shared/stamp.ts';
import { toolCall } from '../connections/call.ts';
import { readBaseline } from '../reports/baseline.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import { type AuditRecord, auditRecords, auditRecordSchema } from '../storage/audit-records.ts';
import type { RecordFolder } from '../storage/record-folder.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { describeCode, hasCodeChanged } from './audited-code.ts';
import { shownReport, withAnswer, withRun } from './kept-audit.ts';

/** What has been read from disk, or could not be written to it. */
const kept = new WeakMap<SavedServer, AuditRecord>();
/** Whether the code of an audit had changed, when that was last looked at. */
const toldOfCode = new WeakMap<object, boolean>();

export class Auditor {
  private readonly records: RecordFolder<AuditRecord>;

  constructor(private readonly workspace: Workspace) {
    this.records = auditRecords(workspace.services.dataFolder, (message) => workspace.notify(message));
  }

  describe(server: SavedServer): ServerAudit {
    const record = this.recordOf(server);
    const { options, baseline, earlierReview } = record;
    return {
      options,
      report: shownReport(record),
      stamp: this.stampOf(server),
      hasBaseline: !!baseline,
      earlierReview,
    };
  }

  /** Runs with `options` this once. Gives nothing if it was stopped. */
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
      const { report, code } = await runAudit({ plan, request, run, programFolder, dataFolder, signal, onStep });
      const { path, header } = capture.writer;
      this.change(server, (record) =>
        withRun(record, {
          report,
          stamp,
          code: describeCode(code, stamp.at),
          capture: { path, startedAt: header.startedAt },
        }),
      );
      return true as const;
    });
  }

  /** Only a tool's schema tells which arguments are secret, so a call is kept only if the last audit listed its tool. */
  remember(server: SavedServer, options: AuditOptions): void {
    const tools = (this.lastRun(server).report.tools?.definitions ?? []).map((text) => JsonNode.of(text));
    const calls = options.calls.flatMap(({ name, toolArguments }) => {
      const tool = tools.find((definition) => definition.get('name')?.string === name);
      if (!tool) return [];
      server.masker.learn(secretsInMessage(toolCall(name, toolArguments).params, [tool.get('inputSchema')]));
      return { name, toolArguments: server.masker.maskJson(toolArguments) };
    });
    this.change(server, (record) => ({ ...record, options: { ...options, calls } }));
  }

  answer(server: SavedServer, route: SecretRoute, expected: boolean | undefined): void {
    this.change(server, (record) => withAnswer(record, route, expected));
  }

  decide(server: SavedServer, given: Input<'decideAudit'>['review']): void {
    const review = given && { ...given, remark: server.masker.mask(given.remark), at: new Date().toISOString() };
    const last = { ...this.lastRun(server), review };
    this.change(server, (record) => ({ ...record, last, earlierReview: undefined }));
  }

  /** It holds for later audits too. Without a file, there is no baseline any more. */
  setBaseline(server: SavedServer, file: string | undefined): void {
    this.change(server, (record) => ({ ...record, baseline: file === undefined ? undefined : readBaseline(file) }));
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

  /** Nothing unless it is of the server as it is set up now. */
  async currentReport(server: SavedServer): Promise<AuditReport | undefined> {
    return (await this.whyOutOfDate(server)) ? undefined : shownReport(this.recordOf(server));
  }

  private stampOf(server: SavedServer): Stamp | undefined {
    const { last } = this.recordOf(server);
    if (!last) return undefined;
    const codeChanged = hasCodeChanged(last.code ?? []);
    // Whichever view asks first, the others hear of it.
    const isNews = codeChanged !== (toldOfCode.get(last) ?? false);
    toldOfCode.set(last, codeChanged);
    if (isNews) this.announce(server);
    return { ...last.stamp, codeChanged };
  }

  private lastRun(server: SavedServer): NonNullable<AuditRecord['last']> {
    const { last } = this.recordOf(server);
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
