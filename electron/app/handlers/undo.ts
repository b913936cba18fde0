import { Failure } from '../../../shared/failure.ts';
import type { UNDO_REQUESTS } from '../../../shared/requests/undo.ts';
import { Auditor } from '../../audit/auditor.ts';
import { planLeastChange } from '../../audit/least-change.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function undoHandlers({ workspace }: HandlerContext): HandlersFor<typeof UNDO_REQUESTS> {
  const { versions, removals } = workspace;
  const auditor = new Auditor(workspace);
  return {
    listEarlierVersions: async ({ serverId }) => versions.list((await workspace.server(serverId)).profile),
    restoreVersion: ({ id }) => workspace.restoreVersion(id),
    forgetEarlierVersions: ({ serverId }) => versions.forget(serverId),
    listRemoved: () => removals.list(),
    restoreRemoved: ({ id }) => workspace.restoreRemoved(id),
    deleteRemoved: ({ id }) => removals.deleteForGood(id),

    async previewLeastEnvironment({ serverId, answers }) {
      const server = await workspace.server(serverId);
      const { profile, questions } = await planLeastChange(
        server,
        await auditor.currentReport(server),
        new Map(answers),
      );
      return { questions, changes: versions.preview(server.profile, profile) };
    },
    async giveLeastEnvironment({ serverId, answers }) {
      const server = await workspace.server(serverId);
      const { profile, unanswered } = await planLeastChange(
        server,
        await auditor.currentReport(server),
        new Map(answers),
      );
      if (unanswered.length > 0) throw new Failure('input', `Say what the server gets for ${unanswered.join(', ')}.`);
      await workspace.save(profile);
    },
  };
}
