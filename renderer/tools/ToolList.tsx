import { Eye, TriangleAlert } from 'lucide-react';
import { type ReactNode, use, useMemo, useState } from 'react';
import { clip } from '../../shared/format.ts';
import type { ServerState, ToolSummary } from '../../shared/servers.ts';
import { ListSearch, matching } from '../ui/ListSearch.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { act } from '../workbench/app-store.ts';
import { ToolAddons } from './addon.ts';
import { selectTool } from './tools-store.ts';

interface Props {
  server: ServerState;
  tools: ToolSummary[];
  selected: string;
}

function ToolRow({ serverId, tool }: { serverId: string; tool: ToolSummary }): ReactNode {
  const addons = use(ToolAddons);
  const { name, title, hint } = tool;
  return (
    <div className="row tool" title={title}>
      {addons.map(({ RowIcon }, index) => RowIcon && <RowIcon key={index} serverId={serverId} tool={tool} />)}
      <code className="clipped grow">
        <SafeText text={clip(name, 200)} />
      </code>
      {hint && (
        <span className={`row small tool-hint ${hint === 'destructive' ? 'warning' : 'dim'}`} title={hint}>
          {hint === 'destructive' ? <TriangleAlert size={12} /> : <Eye size={12} />}
          <span>{hint}</span>
        </span>
      )}
    </div>
  );
}

export function ToolList({ server, tools, selected }: Props): ReactNode {
  const addons = use(ToolAddons);
  const serverId = server.profile.id;
  const [search, setSearch] = useState('');
  const shown = useMemo(() => matching(tools, search, ({ name, title }) => `${name} ${title ?? ''}`), [tools, search]);
  const index = shown.findIndex(({ name }) => name === selected);
  const select = (at: number): void => void (shown[at] && selectTool(serverId, shown[at].name));
  return (
    <div className="column">
      <ListSearch
        noun="tool"
        search={search}
        onSearch={setSearch}
        onEnter={() => select(0)}
        onRefresh={server.session && (() => act('refreshTools', { serverId }))}
      />
      {addons.map(({ AboveList }, index) => AboveList && <AboveList key={index} server={server} />)}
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
