// "Audit all" in the window, and the overview of every saved server's last audit.
import { type NotRun, summaryOf } from '../../shared/audit-summary.ts';
import type { AuditOverview } from '../../shared/requests/audit.ts';
import { Job } from '../base/job.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Auditor } from './auditor.ts';
import type { AuditRow } from './many-document.ts';
import { AUDITS_AT_ONCE, inParallel, notRunBecause, whyLeftOut } from './many.ts';

export class AuditAll {
  private readonly job: Job<AuditOverview['progress']>;
  private readonly waiting = new Set<SavedServer>();
  /** Why a server's turn came to nothing. It holds until the server has a later report. */
  private readonly refused = new WeakMap<SavedServer, { at: number; notRun: NotRun }>();

  constructor(
    private readonly workspace: Workspace,
    private readonly auditor: Auditor,
  ) {
    this.job = new Job(() => workspace.services.announce('auditsChanged'));
    workspace.onClose(() => this.stop());
  }

  async run(unconfined: boolean): Promise<void> {
    await this.job.run(async (signal, report) => {
      const servers = (await this.servers()).filter(({ profile }) => !whyLeftOut(profile));
      let done = 0;
      const tell = (): void => report({ done, total: servers.length });
      for (const server of servers) this.waiting.add(server);
      tell();
      await inParallel(servers, AUDITS_AT_ONCE, signal, async (server) => {
        this.waiting.delete(server);
        await this.audit(server, unconfined, signal);
        done++;
        tell();
      }).finally(() => this.waiting.clear());
    });
  }

  stop(): Promise<void> {
    return this.job.stop();
  }

  async overview(): Promise<AuditOverview> {
    const entries = (await this.servers()).map(async (server) => {
      const { report, stamp } = this.auditor.describe(server);
      // The window holds the stamp against the server's state, which this brings up to date.
      if (stamp) await server.review();
      const [summary, waiting] = [report && summaryOf(report), this.waiting.has(server)];
      return [server.profile.id, { summary, stamp, waiting, notRun: this.whyNotRun(server) }] as const;
    });
    return { servers: Object.fromEntries(await Promise.all(entries)), progress: this.job.progress };
  }

  async rows(): Promise<AuditRow[]> {
    const rows = (await this.servers()).map(async (server): Promise<AuditRow> => {
      const notRun = this.whyNotRun(server);
      const about = { key: server.profile.id, name: server.masker.mask(server.state.name) };
      const { report } = this.auditor.describe(server);
      return { ...about, report, notRun, outOfDate: await this.auditor.whyOutOfDate(server) };
    });
    return Promise.all(rows);
  }

  private whyNotRun(server: SavedServer): NotRun | undefined {
    const { stamp } = this.auditor.describe(server);
    const refusal = this.refused.get(server);
    if (refusal && refusal.at > (stamp?.at ?? 0)) return refusal.notRun;
    return stamp ? undefined : whyLeftOut(server.profile);
  }

  private async audit(server: SavedServer, unconfined: boolean, signal: AbortSignal): Promise<void> {
    const stop = (): void => void server.activity.stop();
    signal.addEventListener('abort', stop);
    try {
      // It may have been removed while it waited.
      await this.workspace.server(server.profile.id);
      // Nobody watches each server here, so nothing real is within reach and no chosen call is repeated.
      const options = { ...this.auditor.describe(server).options, calls: [], reachesHosts: false };
      if (!signal.aborted && !server.activity.isRunning)
        await this.auditor.run(server, options, { least: false, unconfined });
    } catch (error) {
      this.refused.set(server, { at: Date.now(), notRun: notRunBecause(error, server.masker) });
    } finally {
      signal.removeEventListener('abort', stop);
    }
  }

  private servers(): Promise<SavedServer[]> {
    return Promise.all(this.workspace.state.servers.map(({ profile }) => this.workspace.server(profile.id)));
  }
}
