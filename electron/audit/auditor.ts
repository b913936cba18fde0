// Audits in the window: one at a time for each server, with the last report kept.
import writeFileAtomic from 'write-file-atomic';
import { documentOf } from '../../shared/audit-sections.ts';
import type { AuditReport, AuditRequest } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import type { ReportFormat } from '../../shared/reports.ts';
import { readBaseline } from '../reports/baseline.ts';
import { renderDocument } from '../reports/render.ts';
import type { SavedServer, Services } from '../workspace/saved-server.ts';
import { auditedProfile, runAudit } from './audit.ts';
import { compareAudits } from './changes.ts';
import { leastProfile } from './least-profile.ts';

const reports = new WeakMap<SavedServer, AuditReport>();

export function lastReport(server: SavedServer): AuditReport | undefined {
  return reports.get(server);
}

export class Auditor {
  constructor(private readonly services: Services) {}

  run(server: SavedServer, request: AuditRequest): Promise<true | undefined> {
    const { demo, programFolder } = this.services;
    if (server.activity.isRunning) throw new Failure('state', 'This server is already being examined.');
    return server.activity.run(async (signal, onStep) => {
      onStep('starting');
      await demo.prepare(server.profile);
      const plan = await server.plan(auditedProfile(server.profile, request));
      server.masker.learn(plan.secrets);
      const { capture } = await server.recordTo();
      const { report } = await runAudit({
        plan,
        request,
        run: server.runSetup(capture),
        programFolder,
        signal,
        onStep,
      });
      this.keep(server, report);
      return true as const;
    });
  }

  compare(server: SavedServer, baselineFile: string): void {
    this.keep(server, compareAudits(this.requireReport(server), readBaseline(baselineFile)));
  }

  save(server: SavedServer, format: ReportFormat, path: string): Promise<void> {
    return writeFileAtomic(path, renderDocument(documentOf(this.requireReport(server)), format));
  }

  async withLeastEnvironment(server: SavedServer): Promise<Profile> {
    const needed = this.requireReport(server).leastEnvironment;
    if (!needed) throw new Failure('state', 'No least environment has been found.');
    return leastProfile(server.profile, await server.plan(server.profile), needed);
  }

  private keep(server: SavedServer, report: AuditReport): void {
    reports.set(server, report);
    this.services.announce('auditChanged', { serverId: server.profile.id });
  }

  private requireReport(server: SavedServer): AuditReport {
    const report = reports.get(server);
    if (!report) throw new Failure('state', 'This server has not been audited yet.');
    return report;
  }
}
