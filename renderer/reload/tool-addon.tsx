import type { ReactNode } from 'react';
import type { ToolSummary } from '../../shared/servers.ts';
import type { ToolAddon } from '../tools/addon.ts';
import type { Run, Tool } from '../tools/tools-store.ts';
import { ComparisonNote } from './Comparison.tsx';
import { markCall, useReloads } from './reload-store.ts';
import { RerunList } from './RerunList.tsx';

function NewMark({ serverId, tool }: { serverId: string; tool: ToolSummary }): ReactNode {
  const isNew = useReloads((reloads) => reloads[serverId]?.newTools.includes(tool.name));
  return isNew && <span className="chip accent new-tool">new</span>;
}

function AboveResult({ tool: { serverId }, run }: { tool: Tool; run: Run }): ReactNode {
  const rerun = useReloads((reloads) => reloads[serverId]?.reruns.find(({ callIds }) => callIds[0] === run.callId));
  return rerun && <ComparisonNote serverId={serverId} rerun={rerun} />;
}

export const addon: ToolAddon = {
  AboveList: RerunList,
  RowIcon: NewMark,
  Action: ({ server, tool }) =>
    server.profile.reload && (
      <button type="button" title="Make this call again after every reload" onClick={() => markCall(tool)}>
        Rerun on save
      </button>
    ),
  AboveResult,
};
