import type { FEATURE_REQUESTS } from '../../../shared/requests/features.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function featureHandlers({ workspace }: HandlerContext): HandlersFor<typeof FEATURE_REQUESTS> {
  return {
    async listTools({ serverId }) {
      const { toolbox } = await workspace.server(serverId);
      return { tools: toolbox.summaries(), problem: toolbox.problem };
    },
    refreshTools: async ({ serverId }) => (await workspace.server(serverId)).refreshTools(),
    getTool: async ({ serverId, name }) => (await workspace.server(serverId)).toolbox.definition(name),
    callTool: async ({ serverId, callId, name, toolArguments }) =>
      (await workspace.server(serverId)).callTool(callId, name, toolArguments),
    cancelCall: async ({ serverId, callId }) => (await workspace.server(serverId)).toolbox.cancel(callId),
  };
}
