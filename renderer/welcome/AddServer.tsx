import './welcome.css';
import { type ReactNode, useState } from 'react';
import { looksLikeConfig } from '../../shared/command-line.ts';
import type { Profile } from '../../shared/profile.ts';
import { ask } from '../bridge.ts';
import { openImport } from '../hosts/hosts-store.ts';
import { openTour } from '../scripts/scripts-store.ts';
import { useAction } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog, refreshState, showServer } from '../workbench/app-store.ts';

async function show(serverId: string, connect: boolean): Promise<void> {
  if (connect) void act('connect', { serverId });
  await refreshState();
  showServer(serverId, connect ? 'tools' : 'connection');
  closeDialog();
}

export async function startDemo(transport: Profile['transport']): Promise<void> {
  const added = await act('addDemo', { transport });
  if (added) await show(added.serverId, true);
}

export function AddServer(): ReactNode {
  const [pasted, setPasted] = useState('');
  const { problem, follow } = useAction<void>();

  const isConfig = looksLikeConfig(pasted);

  function add(connect: boolean): void {
    if (isConfig) return openImport({ text: pasted });
    follow(ask('addServer', { pasted }).then(({ serverId }) => show(serverId, connect)));
  }

  return (
    <div className="stack">
      <textarea
        className="mono"
        aria-label="Command line or URL"
        placeholder="npx -y @modelcontextprotocol/server-everything"
        rows={1}
        autoFocus
        value={pasted}
        onChange={({ target }) => setPasted(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.shiftKey) return;
          event.preventDefault();
          add(true);
        }}
      />
      {problem && <ProblemView problem={problem} />}
      <div className="row">
        <span className="dim grow">A command line, a URL or a host's config.</span>
        {!isConfig && (
          <button type="button" onClick={() => add(false)}>
            Add without starting
          </button>
        )}
        <button type="button" className="primary" onClick={() => add(true)}>
          {isConfig ? 'Preview the import' : 'Connect'}
        </button>
      </div>
      <div className="row wraps welcome-title">
        <h2 className="grow">Or try the demo server, offline</h2>
        <button
          type="button"
          className="link"
          onClick={() => {
            closeDialog();
            void openTour();
          }}
        >
          Tour Porthole in two minutes
        </button>
      </div>
      <div className="demo-cards">
        <button type="button" onClick={() => void startDemo('stdio')}>
          <strong>Demo over stdio</strong>
          <span className="dim">Call tools, and see exactly what the process was given.</span>
        </button>
        <button type="button" onClick={() => void startDemo('http')}>
          <strong>Demo over HTTP</strong>
          <span className="dim">Run slow_count, drop its stream, and watch it resume.</span>
        </button>
      </div>
    </div>
  );
}
