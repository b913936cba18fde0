import { Check, Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import type { ToolSummary } from '../../shared/servers.ts';
import type { ToolAddon } from '../tools/addon.ts';
import { inputOf, jsonOf, type Run, type Tool, useTools } from '../tools/tools-store.ts';
import { act } from '../workbench/app-store.ts';
import { ComparisonNote } from './Comparison.tsx';
import { markCall, useReloads } from './reload-store.ts';
import { RerunList } from './RerunList.tsx';
import { StackHint } from './StackHint.tsx';

function NewMark({ serverId, tool }: { serverId: string; tool: ToolSummary }): ReactNode {
  const isNew = useReloads((reloads) => reloads[serverId]?.newTools.includes(tool.name));
  return isNew && <span className="chip accent new-tool">new</span>;
}

function MarkButton({ tool }: { tool: Tool }): ReactNode {
  const { serverId, name } = tool;
  const reruns = useReloads((reloads) => reloads[serverId]?.reruns);
  const typed = jsonOf(
    tool,
    useTools((tools) => inputOf(tools, tool)),
  );
  const isTyped = (json: string): boolean =>
    !jsonObjectProblem(typed) && canonicalJson(JsonNode.of(json)) === canonicalJson(JsonNode.of(typed));
  const key = reruns?.find((rerun) => rerun.marked && rerun.tool === name && isTyped(rerun.toolArguments))?.key;
  return (
    <button
      type="button"
      className="row mark-call"
      aria-pressed={key !== undefined}
      title="Make this call again after every reload"
      onClick={() => (key ? void act('setMarked', { serverId, key, marked: false }) : markCall(tool))}
    >
      {key ? <Check size={14} aria-hidden /> : <Pin size={14} aria-hidden />}
      Rerun on save
    </button>
  );
}

function AboveResult({ tool: { serverId }, run }: { tool: Tool; run: Run }): ReactNode {
  const rerun = useReloads((reloads) => reloads[serverId]?.reruns.find(({ callIds }) => callIds[0] === run.callId));
  return rerun && <ComparisonNote serverId={serverId} rerun={rerun} />;
}

export const addon: ToolAddon = {
  AboveList: RerunList,
  RowIcon: NewMark,
  Action: ({ server, tool }) => server.profile.reload && <MarkButton tool={tool} />,
  AboveResult,
  WithoutTrace: StackHint,
};
