import { type ReactNode, useEffect, useEffectEvent } from 'react';
import { formatCount } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { showServer, useApp } from '../workbench/app-store.ts';
import { takesCalls } from '../workbench/connecting.ts';
import type { Command, Contribution, ServerTab } from '../workbench/contribution.ts';
import {
  cancelRequest,
  choose,
  chooseUnlisted,
  loadRows,
  placeOf,
  refreshLists,
  selectedIn,
  send,
  useCatalog,
  valuesOf,
} from './catalog-store.ts';
import { CatalogTab } from './CatalogTab.tsx';
import { toggleSubscription } from './ItemPane.tsx';
import { type CatalogTabId, TABS } from './items.ts';

const IDS: CatalogTabId[] = ['resources', 'prompts', 'skills'];
const MOST_PLACES = 2000;

function total({ lists }: ServerState, tab: CatalogTabId, figure: 'count' | 'changes' | 'version'): number {
  return TABS[tab].lists.reduce((sum, kind) => sum + lists[kind][figure], 0);
}

function offers(server: ServerState, tab: CatalogTabId): boolean {
  return server.session?.lists.includes(tab) ?? total(server, tab, 'count') > 0;
}

/** Also keeps the rows loaded, for the palette and so that the tab opens at once. */
function Count({ server, tab }: { server: ServerState; tab: CatalogTabId }): ReactNode {
  const [count, version] = [total(server, tab, 'count'), total(server, tab, 'version')];
  const load = useEffectEvent(() => void loadRows(server, tab));
  useEffect(() => {
    if (version > 0) load();
  }, [version]);
  return (
    <>
      {count > 0 && ` ${formatCount(count)}`}
      {total(server, tab, 'changes') > 0 && (
        <span className="accent" title="The list has changed">
          *
        </span>
      )}
    </>
  );
}

function tabFor(tab: CatalogTabId, index: number): ServerTab {
  return {
    id: tab,
    label: TABS[tab].label,
    rank: 12 + 2 * index,
    appliesTo: (server) => offers(server, tab),
    Badge: ({ server }) => <Count server={server} tab={tab} />,
    View: ({ server }) => <CatalogTab server={server} tab={tab} />,
  };
}

function commandsFor(server: ServerState, tab: CatalogTabId): Omit<Command, 'group'>[] {
  const serverId = server.profile.id;
  const { noun, verb } = TABS[tab];
  const item = useApp.getState().tabs[serverId] === tab ? selectedIn(serverId, tab) : undefined;
  const readAnother = (): void => {
    showServer(serverId, tab);
    chooseUnlisted(serverId, tab);
  };
  return [
    item && { title: `${verb} the selected ${noun}`, key: 'Enter', run: () => send(item, valuesOf(item)) },
    item && { title: `Cancel the request for the ${noun}`, key: '.', run: () => cancelRequest(item) },
    item &&
      tab === 'resources' &&
      server.session?.subscribes && {
        title: 'Subscribe to the selected resource, or unsubscribe',
        run: () => toggleSubscription(server, item),
      },
    tab !== 'prompts' && { title: `Read a ${noun} by its URI…`, run: readAnother },
    { title: `List the ${tab} again`, run: () => refreshLists(serverId, tab) },
  ].flatMap((command) => command || []);
}

export const contribution: Contribution = {
  tabs: IDS.map(tabFor),
  commands: (server) =>
    IDS.flatMap((tab) =>
      server && takesCalls(server) && offers(server, tab)
        ? commandsFor(server, tab).map((command) => Object.assign(command, { group: server.name }))
        : [],
    ),
  places(server) {
    const serverId = server?.profile.id ?? '';
    return IDS.flatMap((tab) =>
      (useCatalog.getState().lists[placeOf(serverId, tab)]?.rows ?? []).slice(0, MOST_PLACES).map((row) => ({
        title: row.key,
        group: TABS[tab].label.slice(0, -1),
        run() {
          showServer(serverId, tab);
          return choose(serverId, row, server?.session !== undefined);
        },
      })),
    );
  },
};
