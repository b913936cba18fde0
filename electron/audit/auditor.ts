// Audits in the window: one at a time for each server, with the last report kept.
import writeFileAtomic from 'write-file-atomic';
import type { AuditReport, AuditRequest, ReportFormat } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import type { SavedServer, Services } from '../connections/saved-server.ts';
import { parentVariables } from '../environment/host.ts';
import { auditedProfile, runAudit } from './audit.ts';
import { compareWithBaseline, readBaseline } from './report/baseline.ts';
import { renderReport } from './report/render.ts';

export class Auditor {
  private readonly reports = new WeakMap<SavedServer, AuditReport>();

  constructor(private readonly services: Services) {}

  run(server: SavedServer, request: AuditRequest): Promise<true | undefined> {
    const { demo, programFolder } = this.services;
    return server.runActivity(async (signal, onStep) => {
      await demo.prepare(server.profile);
      const plan = await server.plan(auditedProfile(server.profile, request));
      server.masker.learn(plan.secrets);
      const { capture } = await server.recordTo();
      const report = await runAudit({
        plan,
        request,
        masker: server.masker,
        record: (onLeak) => server.newRecorder(capture, onLeak),
        programFolder,
        signal,
        onStep,
      });
      this.keep(server, report);
      return true as const;
    });
  }

  lastReport(server: SavedServer): AuditReport | undefined {
    return this.reports.get(server);
  }

  compare(server: SavedServer, baselineFile: string): void {
    this.keep(server, compareWithBaseline(this.requireReport(server), readBaseline(baselineFile)));
  }

  save(server: SavedServer, format: ReportFormat, path: string): Promise<void> {
    return writeFileAtomic(path, renderReport(this.requireReport(server), format));
  }

  /** The profile that gives the server its least environment and nothing else. */
  async withLeastEnvironment(server: SavedServer): Promise<Profile> {
    const needed = this.requireReport(server).leastEnvironment;
    if (!needed) throw new Failure('options', 'No least environment has been found.');
    const { profile } = server;
    const { assignments, host } = await server.plan(profile);
    const typed = profile.environment.variables.filter(({ name, value }) => value !== null && needed.includes(name));
    const fromFiles = assignments.filter(({ file }) => file !== undefined).map(({ name }) => name);
    const files = fromFiles.some((name) => needed.includes(name)) ? profile.environment.files : [];
    const others = needed.filter(
      (name) => !typed.some((variable) => variable.name === name) && !fromFiles.includes(name),
    );
    const variables = [
      ...typed,
      // What a host would have added is not in the parent to refer to.
      ...others.map((name) => ({
        name,
        value:
          (parentVariables(host).has(name) ? undefined : assignments.findLast((added) => added.name === name)?.value) ??
          `\${env:${name}}`,
      })),
      ...(files.length > 0 ? [...new Set(fromFiles)] : [])
        .filter((name) => !needed.includes(name))
        .map((name) => ({ name, value: null })),
    ];
    return { ...profile, environment: { ...profile.environment, base: 'empty', files, variables } };
  }

  private keep(server: SavedServer, report: AuditReport): void {
    this.reports.set(server, report);
    this.services.announce(`audit ${server.profile.id}`);
  }

  private requireReport(server: SavedServer): AuditReport {
    const report = this.reports.get(server);
    if (!report) throw new Failure('options', 'This server has not been audited yet.');
    return report;
  }
}
