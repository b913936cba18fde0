import type { RELOAD_REQUESTS } from '../../../shared/requests/reload.ts';
import type { Reloading } from '../../workspace/reloading.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

/** `saveReruns` is with the scripts. */
export function reloadHandlers({ workspace }: HandlerContext): Omit<HandlersFor<typeof RELOAD_REQUESTS>, 'saveReruns'> {
  const of = async (serverId: string): Promise<Reloading> => (await workspace.server(serverId)).reloading;
  return {
    getReload: async ({ serverId }) => (await of(serverId)).state(),
    allowBuild: async ({ serverId, build }) => (await of(serverId)).allowBuild(build),
    async setReloadOptions({ serverId, paths, build }) {
      const { profile, reloading } = await workspace.server(serverId);
      const options = { reloadPaths: paths.length > 0 ? paths : undefined, reloadBuild: build || undefined };
      const saved = await workspace.save({ ...profile, reload: true, ...options });
      reloading.allowBuild(saved.reloadBuild ?? '');
    },
    markCall: async ({ serverId, ...call }) => (await of(serverId)).reruns.mark(call),
    setMarked: async ({ serverId, key, marked }) => (await of(serverId)).reruns.setMarked(key, marked),
    acceptRerun: async ({ serverId, key }) => (await of(serverId)).reruns.accept(key),
    ignoreValue: async ({ serverId, key, path, ignored }) => (await of(serverId)).reruns.ignore(key, path, ignored),
    rerunCalls: async ({ serverId }) => (await of(serverId)).rerun(),
  };
}
