import './server.css';
import { type ReactNode, useMemo } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { ConnectionTab } from '../connection/ConnectionTab.tsx';
import { EnvironmentTab } from '../environment/EnvironmentTab.tsx';
import { act, showServer, useApp } from '../shell/app-store.ts';
import { ToolsTab } from '../tools/ToolsTab.tsx';
import { Traffic } from '../traffic/Traffic.tsx';
import { Tabs } from '../ui/choices.tsx';
import { FillButton, Pane, Split } from '../ui/panes.tsx';
import { Revealer } from '../ui/SafeText.tsx';
import { tabsOf } from './actions.ts';
import { EditBanners, ServerBanners } from './ServerBanners.tsx';
import { ServerDialogs } from './ServerDialogs.tsx';
import { ServerHeader } from './ServerHeader.tsx';

const TAB_VIEWS = { tools: ToolsTab, connection: ConnectionTab, environment: EnvironmentTab };

export function ServerView({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const tabs = tabsOf(server);
  const wanted = useApp((app) => app.tabs[serverId]);
  const tab = tabs.find(({ id }) => id === wanted)?.id ?? 'tools';
  const TabView = TAB_VIEWS[tab];
  const connected = server.session !== undefined;
  const reveal = useMemo(
    () => (connected ? (name: string) => act('revealSecret', { serverId, name }) : undefined),
    [connected, serverId],
  );
  return (
    <Revealer value={reveal}>
      <Split name="server" vertical sizes={['56%', undefined]}>
        <Pane name="Server">
          <ServerHeader server={server} />
          <div className="server-tabs ruled">
            <Tabs
              label="Server"
              chosen={tab}
              choices={tabs.map(({ id, label }) => ({
                id,
                label: id === 'tools' && server.toolCount > 0 ? `${label} ${server.toolCount}` : label,
              }))}
              onChoose={(id) => showServer(serverId, id)}
            />
            <FillButton pane="Server" />
          </div>
          <ServerBanners server={server} tab={tab} />
          <div className="column grow" role="tabpanel">
            <TabView server={server} />
          </div>
          <EditBanners server={server} />
        </Pane>
        <Traffic key={server.captureId} captureId={server.captureId} />
      </Split>
      <ServerDialogs server={server} />
    </Revealer>
  );
}
