import { useEffect } from 'react';
import { bridge } from '../bridge.ts';
import { useTools } from '../tools/tools-store.ts';
import { act, openDialog, showServer } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import {
  compareDialogOf,
  loadReload,
  markCall,
  OPTIONS_DIALOG,
  saveAsScript,
  toggleReload,
  useReloads,
} from './reload-store.ts';
import { ReloadBanners } from './ReloadBanners.tsx';
import { labelOf } from './RerunList.tsx';

function FollowReloads(): null {
  useEffect(() => bridge.on('reloadChanged', ({ serverId }) => void loadReload(serverId)), []);
  return null;
}

export const contribution: Contribution = {
  ServerBanner: ReloadBanners,
  Overlay: FollowReloads,
  commands(server) {
    if (!server || server.profile.demo) return [];
    const { id: serverId, reload } = server.profile;
    const tool = useTools.getState().selected[serverId];
    const reruns = useReloads.getState()[serverId]?.reruns ?? [];
    return [
      { title: reload ? 'Stop reloading on save' : 'Reload on save', run: () => toggleReload(server) },
      { title: 'Reload options…', run: () => openDialog(OPTIONS_DIALOG) },
      reload && tool && { title: 'Rerun this call on save', run: () => markCall(tool) },
      reruns.length > 0 && { title: 'Run the marked calls now', run: () => act('rerunCalls', { serverId }) },
      reruns.length > 0 && { title: 'Save the marked calls as a script for CI', run: () => saveAsScript(serverId) },
      ...reruns.map(
        (rerun) =>
          rerun.changeCount > 0 && {
            title: `Compare ${labelOf(rerun)}`,
            run() {
              showServer(serverId, 'tools');
              openDialog(compareDialogOf(rerun));
            },
          },
      ),
    ].flatMap((command) => (command ? { ...command, group: server.name } : []));
  },
};
