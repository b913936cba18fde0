import type { ReportDocument, ReportFormat } from '../../../shared/reports.ts';
import type { AUDIT_REQUESTS } from '../../../shared/requests/audit.ts';
import { AuditAll } from '../../audit/audit-all.ts';
import { Auditor } from '../../audit/auditor.ts';
import { renderDocument } from '../../reports/render.ts';
import { maskedName } from '../../storage/profile-texts.ts';
import type { HandlerContext, HandlersFor } from './context.ts';
import { saveFile } from './save-file.ts';

export function auditHandlers({ workspace, dialogs }: HandlerContext): HandlersFor<typeof AUDIT_REQUESTS> {
  const auditor = new Auditor(workspace);
  const all = new AuditAll(workspace, auditor);
  const save = (name: string, document: ReportDocument, format: ReportFormat): Promise<string | undefined> =>
    saveFile(dialogs, `audit-${name}.${format === 'text' ? 'txt' : format}`, renderDocument(document, format));

  return {
    async getSandbox({ serverId }) {
      const { findConfinement } = await import('../../sandbox/sandbox.ts');
      const server = serverId === undefined ? undefined : await workspace.server(serverId);
      const { machine, profile } = (await server?.plan(server.profile)) ?? { machine: await workspace.parent };
      return { whyNone: (await findConfinement(machine, profile?.command)).whyNone };
    },
    getAudit: async ({ serverId }) => auditor.describe(await workspace.server(serverId)),
    runAudit: async ({ serverId, options, ...occasion }) =>
      auditor.run(await workspace.server(serverId), options, occasion),
    rememberAuditOptions: async ({ serverId, options }) => auditor.remember(await workspace.server(serverId), options),
    discardStoppedAudit: async ({ serverId }) => auditor.discardStopped(await workspace.server(serverId)),
    confineToAudit: async ({ serverId, ...choice }) => auditor.confine(await workspace.server(serverId), choice),
    answerHostQuestion: async ({ serverId, route, expected }) =>
      auditor.answer(await workspace.server(serverId), route, expected),
    decideAudit: async ({ serverId, review }) => auditor.decide(await workspace.server(serverId), review),
    findAuditCapture: async ({ serverId }) => auditor.captureOf(await workspace.server(serverId)),
    async saveAuditReport({ serverId, format }) {
      const server = await workspace.server(serverId);
      const { documentOf } = await import('../../../shared/audit-sections.ts');
      const outOfDate = await auditor.whyOutOfDate(server);
      const document = documentOf(auditor.requireReport(server), outOfDate);
      return save(maskedName(server.profile, server.masker), document, format);
    },
    async chooseBaseline({ serverId }) {
      const path = await dialogs.open('file', { name: 'Audit reports', extensions: ['json', 'sarif', 'html'] });
      if (path) auditor.setBaseline(await workspace.server(serverId), path);
    },
    forgetBaseline: async ({ serverId }) => auditor.setBaseline(await workspace.server(serverId), undefined),

    getAuditOverview: () => all.overview(),
    auditAll: ({ unconfined }) => all.run(unconfined),
    stopAuditAll: () => all.stop(),
    async saveAllAudits({ format }) {
      const { manyDocument } = await import('../../audit/many-document.ts');
      return save('all', manyDocument(await all.rows()), format);
    },
  };
}
