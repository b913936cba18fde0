import './catalog.css';
import { type ReactNode, useState, useSyncExternalStore } from 'react';
import type { Input } from '../../shared/ipc.ts';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { act, useApp } from '../workbench/app-store.ts';

const DARK = matchMedia('(prefers-color-scheme: dark)');

function followTheme(changed: () => void): () => void {
  DARK.addEventListener('change', changed);
  return () => DARK.removeEventListener('change', changed);
}

export function Icon({
  serverId,
  kind,
  name,
}: Pick<Input<'getIcon'>, 'serverId' | 'kind'> & { name: string }): ReactNode {
  const theme = useSyncExternalStore(followTheme, () => (DARK.matches ? 'dark' : 'light'));
  const version = useApp(({ servers }) => {
    const server = servers.find(({ profile }) => profile.id === serverId);
    return kind === 'server' ? server?.since : server?.lists[kind].version;
  });
  const key = [serverId, kind, name, theme, version, useChangeCount('iconsChanged', { serverId })].join();
  const { value } = useLoaded(key, () => ask('getIcon', { serverId, kind, key: name, theme }));
  const [broken, setBroken] = useState<string>();
  return value && value !== broken && <img className="item-icon" src={value} alt="" onError={() => setBroken(value)} />;
}

export function LoadIcons({ serverId, sites }: { serverId: string; sites: string[] }): ReactNode {
  if (sites.length === 0) return null;
  return (
    <button
      type="button"
      className="link small clipped"
      title={`Fetches them from ${sites.join(', ')}`}
      onClick={() => void act('allowIconSites', { serverId, sites })}
    >
      Load icons from {sites.length === 1 ? sites[0] : `${sites.length} sites`}
    </button>
  );
}
