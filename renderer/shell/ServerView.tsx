import '../server/server.css';
import { type ReactNode, useMemo } from 'react';
import type { Offer } from '../../shared/failure.ts';
import type { ServerState } from '../../shared/servers.ts';
import { canSignIn, takeOffer } from '../authorization/authorization-store.ts';
import { usePreviewLoader } from '../options/draft-store.ts';
import { EditBanners, ServerBanners } from '../server/ServerBanners.tsx';
import { ServerDialogs } from '../server/ServerDialogs.tsx';
import { ServerHeader } from '../server/ServerHeader.tsx';
import { ToolAddons } from '../tools/addon.ts';
import { FoldedTraffic } from '../traffic/FoldedTraffic.tsx';
import { useTraffic } from '../traffic/traffic-store.ts';
import { Traffic } from '../traffic/Traffic.tsx';
import { Tabs } from '../ui/choices.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { OfferTaker } from '../ui/notices.tsx';
import { FillButton, Pane, Split } from '../ui/panes.tsx';
import { Revealer } from '../ui/SafeText.tsx';
import { act, showServer, useApp } from '../workbench/app-store.ts';
import { CONTRIBUTIONS, tabsOf, TOOL_ADDONS } from './contributions.ts';

export function ServerView({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  // Here rather than in the tabs that show it, so that they open at once.
  usePreviewLoader(server);
  const tabs = tabsOf(server);
  const wanted = useApp((app) => app.tabs[serverId]);
  const { id: tab = '', View, foldsTraffic } = tabs.find(({ id }) => id === wanted) ?? tabs[0] ?? {};
  const folded = useTraffic(({ unfolded }) => foldsTraffic && !unfolded);
  const captureId = server.session && server.captureId;
  const reveal = useMemo(
    () =>
      captureId
        ? { captureId, reveal: (name: string) => act('revealSecret', { serverId, captureId, name }) }
        : undefined,
    [captureId, serverId],
  );
  const signsIn = canSignIn(server.profile);
  const take = useMemo(() => (signsIn ? (offer: Offer) => takeOffer(serverId, offer) : undefined), [signsIn, serverId]);
  return (
    <Revealer value={reveal}>
      <OfferTaker value={take}>
        <Split name="server" vertical sizes={['60%', undefined]}>
          <Pane name="Server">
            <ServerHeader server={server} />
            <div className="server-tabs ruled">
              <Tabs
                label="Server"
                chosen={tab}
                choices={tabs.map(({ id, label, Badge }) => ({
                  id,
                  label: (
                    <>
                      {label}
                      {Badge && <Badge server={server} />}
                    </>
                  ),
                }))}
                onChoose={(id) => showServer(serverId, id)}
              />
              <FillButton pane="Server" />
            </div>
            <ServerBanners server={server} tab={tab} />
            {CONTRIBUTIONS.map(
              ({ ServerBanner }, index) => ServerBanner && <ServerBanner key={index} server={server} />,
            )}
            <div className="column grow" role="tabpanel">
              <Guarded key={tab}>
                <ToolAddons value={TOOL_ADDONS}>{View && <View server={server} />}</ToolAddons>
              </Guarded>
            </div>
            <EditBanners server={server} />
          </Pane>
          {!folded && <Traffic key={server.captureId} captureId={server.captureId} />}
        </Split>
        {foldsTraffic && <FoldedTraffic captureId={server.captureId} />}
        <ServerDialogs server={server} />
      </OfferTaker>
    </Revealer>
  );
}
