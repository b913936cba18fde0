import type { ReactNode } from 'react';
import { hostName } from '../../shared/configs.ts';
import { plural } from '../../shared/format.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { openImport } from './hosts-store.ts';

const MOST_SHOWN = 5;

/** The servers in the user's hosts, for the first launch. */
export function FoundServers(): ReactNode {
  const { value = [] } = useLoaded('', () => ask('previewImport', {}));
  const configs = value.filter(({ servers }) => servers.length > 0);
  const count = configs.reduce((sum, { servers }) => sum + servers.length, 0);
  if (count === 0) return null;
  return (
    <section className="found-servers" aria-label="Servers in your hosts">
      <div className="row welcome-title">
        <h2 className="grow">Or import what your hosts already use</h2>
        <button type="button" className="link" onClick={() => openImport({})}>
          Review {plural(count, 'server')}…
        </button>
      </div>
      {configs.slice(0, MOST_SHOWN).map(({ host, file, servers }) => (
        <button key={file} type="button" className="row" title={file} onClick={() => openImport({ file })}>
          <strong>{hostName(host)}</strong>
          <span className="dim clipped">
            <SafeText text={servers.map(({ name }) => name).join(', ')} />
          </span>
        </button>
      ))}
    </section>
  );
}
