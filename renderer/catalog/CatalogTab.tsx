import '../forms/forms.css';
import '../tools/tools.css';
import './catalog.css';
import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { describeCacheHint, SKILL_CHECKS } from '../../shared/catalog.ts';
import type { ServerState } from '../../shared/servers.ts';
import { isRunning } from '../content/run.ts';
import { RunPane } from '../content/RunPane.tsx';
import { Banner, Empty, ProblemView } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { inputOf, type ItemRun, keyOf, placeOf, refreshLists, send, useCatalog } from './catalog-store.ts';
import { ItemList } from './ItemList.tsx';
import { ItemPane, subscriptionOf } from './ItemPane.tsx';
import { type CatalogTabId, type Item, tabOf, TABS } from './items.ts';

/** A flood of updates costs one read in each such span. */
const SHORTEST_REREAD = 200;

/** Reads a subscribed resource again after each update, while it is on view. */
function useRereading(server: ServerState, item: Item, run: ItemRun | undefined): void {
  const typed = useCatalog((catalog) => inputOf(catalog, item).values);
  const values = run?.values ?? typed;
  const { updatedAt = 0 } = subscriptionOf(server, item, values) ?? {};
  const stale = server.session !== undefined && updatedAt > (run?.startedAt ?? 0) && !isRunning(run);
  const reread = useEffectEvent(() => void send(item, values, true));
  const readAt = run?.startedAt ?? 0;
  useEffect(() => {
    if (!stale) return undefined;
    const timer = setTimeout(reread, readAt + SHORTEST_REREAD - Date.now());
    return () => clearTimeout(timer);
  }, [stale, readAt]);
}

function ItemResult({ server, item }: { server: ServerState; item: Item }): ReactNode {
  const run = useCatalog(({ runs }) => runs[keyOf(item)]);
  const { noun, verb } = TABS[tabOf(item)];
  const hint = describeCacheHint(run?.outcome?.cache);
  const checked = run?.outcome?.checked;
  useRereading(server, item, run);
  return (
    <RunPane server={server} run={run} name={noun} empty={`${verb} the ${noun} to see it here.`}>
      {checked && <p className={`${checked === 'digest' ? 'ok' : 'dim'} small`}>{SKILL_CHECKS[checked]}</p>}
      {hint && <p className="dim small">{hint}</p>}
    </RunPane>
  );
}

export function CatalogTab({ server, tab }: { server: ServerState; tab: CatalogTabId }): ReactNode {
  const serverId = server.profile.id;
  const list = useCatalog(({ lists }) => lists[placeOf(serverId, tab)]);
  const item = useCatalog(({ selected }) => selected[placeOf(serverId, tab)]);
  const versions = TABS[tab].lists.map((kind) => server.lists[kind].version);
  const listed = list && !versions.includes(0) && list.rows.length === 0;
  const why = list?.problem ? `The ${tab} could not be listed.` : `This server lists no ${tab}.`;
  return (
    <>
      {list?.problem && server.session && (
        <Banner
          tone="error"
          actions={
            <button type="button" onClick={() => refreshLists(serverId, tab)}>
              Try again
            </button>
          }
        >
          <ProblemView problem={list.problem} />
        </Banner>
      )}
      <Split name="catalog" sizes={item ? ['26%', undefined, '40%'] : ['26%', undefined]}>
        <ItemList server={server} tab={tab} rows={list?.rows ?? []} selected={item} />
        {item ? <ItemPane server={server} item={item} /> : <Empty>{listed ? why : `Listing ${tab}…`}</Empty>}
        {item && <ItemResult key={keyOf(item)} server={server} item={item} />}
      </Split>
    </>
  );
}
