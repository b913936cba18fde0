import { RefreshCw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { clip } from '../../shared/format.ts';
import type { ToolSummary } from '../../shared/servers.ts';
import { act } from '../shell/app-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { selectTool } from './tools-store.ts';

interface Props {
  serverId: string;
  tools: ToolSummary[];
  selected: string;
  connected: boolean;
}

function ToolRow({ tool: { name, title, hint } }: { tool: ToolSummary }): ReactNode {
  return (
    <div className="row tool" title={title}>
      <code className="clipped grow">
        <SafeText text={clip(name, 200)} />
      </code>
      {hint && <span className={`small ${hint === 'destructive' ? 'warning' : 'dim'}`}>{hint}</span>}
    </div>
  );
}

export function ToolList({ serverId, tools, selected, connected }: Props): ReactNode {
  const [search, setSearch] = useState('');
  const shown = useMemo(() => {
    const words = search.toLowerCase().split(/\s+/).filter(Boolean);
    return words.length === 0
      ? tools
      : tools.filter(({ name, title }) => words.every((word) => `${name} ${title ?? ''}`.toLowerCase().includes(word)));
  }, [tools, search]);
  const index = shown.findIndex(({ name }) => name === selected);
  const select = (at: number): void => void (shown[at] && selectTool(serverId, shown[at].name));
  return (
    <div className="column">
      <div className="toolbar tool-search">
        <input
          type="search"
          aria-label="Find a tool"
          placeholder="Find a tool"
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          onKeyDown={({ key }) => key === 'Enter' && select(0)}
        />
        <button
          type="button"
          className="icon"
          aria-label="List the tools again"
          title="List the tools again"
          disabled={!connected}
          onClick={() => void act('refreshTools', { serverId })}
        >
          <RefreshCw size={13} />
        </button>
      </div>
      {shown.length === 0 && <p className="side-note">No tool matches.</p>}
      <VirtualList
        label="Tools"
        rowHeight={28}
        count={shown.length}
        selected={index === -1 ? undefined : index}
        onSelect={select}
        renderRow={(at) => shown[at] && <ToolRow tool={shown[at]} />}
      />
    </div>
  );
}
