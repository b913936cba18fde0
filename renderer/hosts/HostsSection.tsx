import type { ReactNode } from 'react';
import { openDialog, show, useApp, viewedServer } from '../shell/app-store.ts';

export function HostsSection(): ReactNode {
  const viewing = useApp((app) => app.viewing);
  const hasServer = useApp((app) => viewedServer(app) !== undefined);
  return (
    <>
      <div className="side-title">
        <h2>Hosts</h2>
        {hasServer && (
          <button
            type="button"
            className="link small"
            title="Export this server for a host"
            aria-label="Export this server for a host"
            onClick={() => openDialog('export-config')}
          >
            Export
          </button>
        )}
      </div>
      <button
        type="button"
        className="side-item"
        aria-current={viewing?.kind === 'machine'}
        onClick={() => show('machine', '')}
      >
        Audit this machine
      </button>
    </>
  );
}
