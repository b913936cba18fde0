import { X } from 'lucide-react';
import { type ReactNode, useMemo, useState } from 'react';
import { clip, plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { ListSearch, matching } from '../ui/ListSearch.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { act } from '../workbench/app-store.ts';
import { choose, chooseUnlisted, refreshLists, type Row } from './catalog-store.ts';
import { Icon } from './Icon.tsx';
import { type CatalogTabId, type Item, TABS } from './items.ts';
import { ListNotes } from './ListNotes.tsx';

interface Props {
  server: ServerState;
  tab: CatalogTabId;
  rows: Row[];
  selected: Item | undefined;
}

function ItemRow({ serverId, row: { kind, key, title, icon } }: { serverId: string; row: Row }): ReactNode {
  const address = (
    <code className={kind === 'prompts' || !title ? 'clipped' : 'clipped dim item-address'}>
      <SafeText text={clip(key, 200)} />
    </code>
  );
  return (
    <div className="row tool" title={kind === 'prompts' ? title : clip(key, 1000)}>
      {icon && <Icon serverId={serverId} kind={kind} name={key} />}
      <div className="item-name grow">
        {kind !== 'prompts' && title && (
          <span className="clipped">
            <SafeText text={title} />
          </span>
        )}
        {address}
      </div>
      {kind === 'templates' && <span className="small dim">template</span>}
    </div>
  );
}

function Subscriptions({ server: { profile, subscriptions } }: { server: ServerState }): ReactNode {
  if (subscriptions.length === 0) return null;
  return (
    <ul className="subscriptions" aria-label="Subscriptions">
      {subscriptions.map(({ uri, status, updates }) => (
        <li key={uri} className="row small">
          <code className="clipped grow item-address" title={uri}>
            <SafeText text={clip(uri, 200)} />
          </code>
          <span className={status === 'ended' ? 'warning' : 'dim'}>
            {status === 'active' ? plural(updates, 'update') : status}
          </span>
          <IconButton
            label={`Unsubscribe from ${clip(uri, 200)}`}
            Icon={X}
            onClick={() => void act('watchResource', { serverId: profile.id, uri, on: false })}
          />
        </li>
      ))}
    </ul>
  );
}

export function ItemList({ server, tab, rows, selected }: Props): ReactNode {
  const serverId = server.profile.id;
  const { label, noun, lists } = TABS[tab];
  const [search, setSearch] = useState('');
  const shown = useMemo(() => matching(rows, search, ({ key, title }) => `${key} ${title ?? ''}`), [rows, search]);
  const index = useMemo(
    () => shown.findIndex(({ kind, key }) => kind === selected?.kind && key === selected.key),
    [shown, selected],
  );
  const select = (at: number): void => void (shown[at] && choose(serverId, shown[at], server.session !== undefined));
  return (
    <div className="column">
      <ListSearch
        noun={noun}
        search={search}
        onSearch={setSearch}
        onEnter={() => select(0)}
        onRefresh={server.session && (() => refreshLists(serverId, tab))}
      />
      {lists.map((kind) => (
        <ListNotes key={kind} server={server} kind={kind} />
      ))}
      {shown.length === 0 && rows.length > 0 && <p className="side-note">No {noun} matches.</p>}
      {shown.length === 0 ? (
        <div className="grow" />
      ) : (
        <VirtualList
          label={label}
          rowHeight={tab === 'prompts' ? 28 : 40}
          count={shown.length}
          selected={index === -1 ? undefined : index}
          onSelect={select}
          renderRow={(at) => shown[at] && <ItemRow key={shown[at].key} serverId={serverId} row={shown[at]} />}
        />
      )}
      {tab === 'resources' && <Subscriptions server={server} />}
      {tab !== 'prompts' && (
        <button type="button" className="link unlisted" onClick={() => chooseUnlisted(serverId, tab)}>
          Read another URI…
        </button>
      )}
    </div>
  );
}
