import { type ReactNode, useEffect } from 'react';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { SideItem } from '../ui/SideItem.tsx';
import { openDialog, show, useApp, viewedServer } from '../workbench/app-store.ts';

export function HostsSection(): ReactNode {
  const viewing = useApp((app) => app.viewing);
  const hasServer = useApp((app) => viewedServer(app) !== undefined);
  const { value: taps = [] } = useLoaded(`${useChangeCount('tapsChanged')}`, () => ask('getLiveTaps', undefined));
  const newest = taps.at(-1)?.captureId;
  // A tap takes the place of the first screen, and of nothing that the user chose.
  useEffect(() => {
    if (newest && !viewing && !hasServer) show('capture', newest);
  }, [newest, viewing, hasServer]);
  return (
    <>
      {taps.length > 0 && (
        <div className="side-title">
          <h2>Tapped in hosts</h2>
        </div>
      )}
      {taps.map(({ captureId, name }) => (
        <SideItem
          key={captureId}
          name={name}
          title={name}
          current={viewing?.id === captureId}
          onClick={() => show('capture', captureId)}
          dot={<span className="status-dot" data-status="connected" />}
        >
          <span className="small dim">live</span>
        </SideItem>
      ))}
    </>
  );
}

export function HostsLinks(): ReactNode {
  const current = useApp(({ viewing }) => viewing?.kind === 'machine');
  const hasServer = useApp((app) => viewedServer(app) !== undefined);
  return (
    <>
      {hasServer && <SideItem name="Export this server for a host" onClick={() => openDialog('export-config')} />}
      <SideItem name="Configs on this machine" current={current} onClick={() => show('machine', '')} />
    </>
  );
}
