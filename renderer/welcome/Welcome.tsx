import type { ReactNode } from 'react';
import { FoundServers } from '../hosts/FoundServers.tsx';
import { AddServer } from './AddServer.tsx';

export function Welcome(): ReactNode {
  return (
    <div className="scrolls welcome">
      <div className="stack">
        <h1>Connect to an MCP server</h1>
        <p className="dim">
          Paste a server, then debug, audit or demo it. It gets none of your secrets unless you choose them.
        </p>
        <AddServer />
        <FoundServers />
      </div>
    </div>
  );
}
