import { type ReactNode, useMemo, useState } from 'react';
import { JsonNode } from '../../shared/json.ts';
import { viewUriOf } from '../../shared/views.ts';
import type { ToolAddon } from '../tools/addon.ts';
import { Guarded } from '../ui/Guarded.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { isOpen } from './open-views.ts';

const AppView = onDemand(() => import('./AppView.tsx'));

export const addon: ToolAddon = {
  AboveResult: function ToolView({ server, tool, run }): ReactNode {
    const hasView = useMemo(() => viewUriOf(JsonNode.of(tool.definition)) !== undefined, [tool.definition]);
    const keeping = { place: `tool ${tool.serverId} ${tool.name}`, call: run.callId };
    // A view can call tools, so that of an earlier run does not start by itself.
    const [wanted, setWanted] = useState(isOpen(keeping) || run.startedAt >= server.since);
    if (!hasView) return null;
    if (!server.session) return <p className="dim">Connect to see this tool's view.</p>;
    if (!wanted)
      return (
        <p>
          <button type="button" onClick={() => setWanted(true)}>
            Show the view
          </button>
        </p>
      );
    return (
      <Guarded>
        <AppView
          wanted={{
            serverId: tool.serverId,
            tool: tool.name,
            toolArguments: run.toolArguments,
            captureId: run.outcome?.result?.captureId,
          }}
          keeping={keeping}
          ending={run.outcome}
        />
      </Guarded>
    );
  },
};
