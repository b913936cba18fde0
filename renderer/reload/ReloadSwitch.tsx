// The switch in a server's header, which also tells of the last reload.
import './reload.css';
import { Settings2 } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { formatDuration } from '../../shared/format.ts';
import type { ReloadState } from '../../shared/reload.ts';
import type { ServerState } from '../../shared/servers.ts';
import { useLoaded } from '../ui/hooks.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { openDialog } from '../workbench/app-store.ts';
import { loadReload, OPTIONS_DIALOG, toggleReload, useReloads } from './reload-store.ts';

function Ago({ at }: { at: number }): ReactNode {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, []);
  const seconds = Math.floor((now - at) / 1000);
  return seconds < 2 ? 'just now' : seconds < 60 ? `${seconds} s ago` : `${Math.floor(seconds / 60)} min ago`;
}

function News({ state: { phase, last } }: { state: ReloadState }): ReactNode {
  if (phase === 'off') return 'not watching';
  if (phase !== 'watching') return `${phase}…`;
  if (!last) return 'watching';
  const { cause, at, took } = last;
  return (
    <>
      <SafeText text={cause} />, <Ago at={at} />, {took === undefined ? 'failed' : `in ${formatDuration(took)}`}
    </>
  );
}

export function ReloadSwitch({ server }: { server: ServerState }): ReactNode {
  const { profile, toolsVersion } = server;
  const { id, reload = false } = profile;
  const state = useReloads((reloads) => reloads[id]);
  useLoaded(JSON.stringify([profile, reload && toolsVersion]), () => loadReload(id));
  if (!state || !(state.offered || reload)) return null;
  const failed = state.phase === 'watching' && state.last && state.last.took === undefined;
  return (
    <div className="row reload-switch" data-state={!reload ? 'off' : failed ? 'failed' : 'on'}>
      <button
        type="button"
        role="switch"
        aria-checked={reload}
        aria-label="Reload on save"
        title="Restart the server whenever one of its files is saved"
        onClick={() => toggleReload(server)}
      >
        <i aria-hidden />
        Reload on save
      </button>
      {reload && (
        <span className="clipped" aria-label="Last reload" role="note">
          <News state={state} />
        </span>
      )}
      <IconButton label="Reload options" Icon={Settings2} onClick={() => openDialog(OPTIONS_DIALOG)} />
    </div>
  );
}
