import { RefreshCw } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { clip } from '../../shared/format.ts';
import type { ServerState, ToolSummary } from '../../shared/servers.ts';
import { act } from '../shell/app-store.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { ADDONS } from './addon.ts';
import { selectTool } from './tools-store.ts';

interface Props {
  server: ServerState;
  tools: ToolSummary[];
  selected: string;
}

function ToolRow({ serverId, tool }: { serverId: string; tool: ToolSummary }): ReactNode {
  const { name, title, hint } = tool;
  return (
    <div className="row tool" title={title}>
      {ADDONS.map(({ RowIcon }, index) => RowIcon && <RowIcon key={index} serverId={serverId} tool={tool} />)}
      <code className="clipped grow">
        <SafeText text={clip(name, 200)} />
      </code>
      {hint && <span className={`small ${hint === 'destructive' ? 'warning' : 'dim'}`}>{hint}</span>}
    </div>
  );
}

export function ToolList({ server, tools, selected }: Props): ReactNode {
  const serverId = server.profile.id;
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
          disabled={!server.session}
          onClick={() => void act('refreshTools', { serverId })}
        >
          <RefreshCw size={13} />
        </button>
      </div>
      {ADDONS.map(({ AboveList }, index) => AboveList && <AboveList key={index} server={server} />)}
      {shown.length === 0 && <p className="side-note">No tool matches.</p>}
      <VirtualList
        label="Tools"
        rowHeight={28}
        count={shown.length}
        selected={index === -1 ? undefined : index}
        onSelect={select}
        renderRow={(at) => shown[at] && <ToolRow serverId={serverId} tool={shown[at]} />}
      />
    </div>
  );
}
