import './tools.css';
import { type ReactNode, useEffect } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { act } from '../workbench/app-store.ts';
import { InputPane } from './InputPane.tsx';
import { ResultPane } from './ResultPane.tsx';
import { ToolList } from './ToolList.tsx';
import { loadTools, useTools } from './tools-store.ts';

function whyNoTools({ status, session, toolsVersion, toolCount }: ServerState): string {
  if (status === 'connecting') return 'Waiting for the server. Its stderr shows below as it comes.';
  if (!session) return "Connect to see this server's tools.";
  return toolsVersion === 0 || toolCount > 0 ? 'Listing tools…' : 'This server lists no tools.';
}

export function ToolsTab({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const list = useTools((tools) => tools.lists[serverId]);
  const tool = useTools((tools) => tools.selected[serverId]);
  useEffect(() => {
    if (server.toolsVersion > 0) void loadTools(serverId);
  }, [serverId, server.toolsVersion]);

  if (list?.problem && server.session) {
    return (
      <div className="scrolls stack">
        <ProblemView problem={list.problem} />
        <div>
          <button type="button" onClick={() => void act('refreshTools', { serverId })}>
            List the tools again
          </button>
        </div>
      </div>
    );
  }
  if (!list || !tool) return <Empty>{whyNoTools(server)}</Empty>;
  return (
    <Split name="tools" sizes={['21%', undefined, '40%']}>
      <ToolList server={server} tools={list.tools} selected={tool.name} />
      <InputPane tool={tool} server={server} />
      <ResultPane tool={tool} server={server} />
    </Split>
  );
}
