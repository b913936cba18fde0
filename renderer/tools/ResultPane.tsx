import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { RunPane } from '../content/RunPane.tsx';
import { ADDONS } from './addon.ts';
import { keyOf, type Tool, useTools } from './tools-store.ts';

export function ResultPane({ tool, server }: { tool: Tool; server: ServerState }): ReactNode {
  const run = useTools(({ runs }) => runs[keyOf(tool)]);
  return (
    <RunPane server={server} run={run} name={tool.name} empty="Run the tool to see its result.">
      {run &&
        ADDONS.map(
          ({ AboveResult }, index) => AboveResult && <AboveResult key={index} server={server} tool={tool} run={run} />,
        )}
    </RunPane>
  );
}
