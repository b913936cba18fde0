import type { AUDIT_REQUESTS } from '../../../shared/requests/audit.ts';
import { Auditor, lastReport } from '../../audit/auditor.ts';
import { maskedName } from '../../storage/profile-texts.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function auditHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof AUDIT_REQUESTS> {
  const auditor = new Auditor(workspace.services);
  return {
    runAudit: async ({ serverId, request }) => auditor.run(await workspace.server(serverId), request),
    getAuditReport: async ({ serverId }) => lastReport(await workspace.server(serverId)),
    async saveAuditReport({ serverId, format }) {
      const server = await workspace.server(serverId);
      const path = await dialogs.save(
        `audit-${maskedName(server.profile, server.masker)}.${format === 'text' ? 'txt' : format}`,
      );
      if (path) await auditor.save(server, format, path);
      return path;
    },
    async chooseBaseline({ serverId }) {
      const path = await dialogs.open('file', { name: 'Audit reports', extensions: ['json', 'sarif', 'html'] });
      if (path) auditor.compare(await workspace.server(serverId), path);
    },
    async applyLeastEnvironment({ serverId }) {
      await workspace.save(await auditor.withLeastEnvironment(await workspace.server(serverId)));
    },
  };
}
