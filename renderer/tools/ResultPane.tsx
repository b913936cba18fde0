import { type ReactNode, use } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { RunPane } from '../content/RunPane.tsx';
import { ToolAddons } from './addon.ts';
import { OutputVerdict } from './OutputVerdict.tsx';
import { keyOf, type Tool, useTools } from './tools-store.ts';

export function ResultPane({ tool, server }: { tool: Tool; server: ServerState }): ReactNode {
  const addons = use(ToolAddons);
  const run = useTools(({ runs }) => runs[keyOf(tool)]);
  const result = run?.outcome?.result;
  return (
    <RunPane
      server={server}
      run={run}
      name={tool.name}
      empty="Run the tool to see its result."
      withoutTrace={
        run &&
        addons.map(({ WithoutTrace }, index) => WithoutTrace && <WithoutTrace key={index} server={server} run={run} />)
      }
    >
      {run &&
        addons.map(
          ({ AboveResult }, index) => AboveResult && <AboveResult key={index} server={server} tool={tool} run={run} />,
        )}
      {tool.outputSchema && result && !result.isError && run.content && (
        <OutputVerdict
          captureId={result.captureId}
          entry={result.entry}
          at={run.content.whole.at}
          schema={tool.outputSchema}
          revision={server.session?.revision}
        />
      )}
    </RunPane>
  );
}
