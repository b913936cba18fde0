// What stands above a list: how it has changed, how long it may be cached, and icons that live elsewhere.
import { X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { type CatalogList, describeCacheHint, type ShownChange } from '../../shared/catalog.ts';
import { clip, formatCount } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { LoadIcons } from './Icon.tsx';

const TONES = { added: 'ok', removed: 'error', changed: 'warning' };

function Change({ change: { key, change, members } }: { change: ShownChange }): ReactNode {
  return (
    <li className="stack">
      <p className="wrapped">
        <span className={TONES[change]}>{change}</span>{' '}
        <code>
          <SafeText text={clip(key, 500)} />
        </code>
      </p>
      {members.map(({ name, before, after }) => (
        <div key={name} className="member-change">
          {[before, after].map((text, index) => (
            <figure key={index}>
              <figcaption className="dim small">
                <SafeText text={`${clip(name, 100)}, ${index === 0 ? 'before' : 'now'}`} />
              </figcaption>
              <pre>{text === undefined ? <span className="dim">absent</span> : <SafeText text={text} />}</pre>
            </figure>
          ))}
        </div>
      ))}
    </li>
  );
}

/** A list whose own time has run out is asked for again when it comes into view. */
function useFreshList(serverId: string, kind: CatalogList, connected: boolean): void {
  useEffect(() => {
    if (!connected) return;
    void act('getListNotes', { serverId, kind }).then((notes) => {
      const { ttlMs = 0, receivedAt = 0 } = notes?.cache ?? {};
      if (ttlMs > 0 && Date.now() >= receivedAt + ttlMs) void act('refreshList', { serverId, kind });
    });
  }, [serverId, kind, connected]);
}

export function ListNotes({ server, kind }: { server: ServerState; kind: CatalogList }): ReactNode {
  const serverId = server.profile.id;
  const { version, changes: total } = server.lists[kind];
  const key = [kind, version, total, useChangeCount('iconsChanged', { serverId })].join();
  const { value: notes } = useLoaded(key, () => ask('getListNotes', { serverId, kind }));
  const [open, setOpen] = useState(false);
  useFreshList(serverId, kind, server.session !== undefined);
  if (!notes) return null;
  const { counts, changes, cache, iconSites } = notes;
  const summary = Object.entries(counts).flatMap(([change, count]) => (count ? `${formatCount(count)} ${change}` : []));
  const prefix = kind === 'templates' ? 'Templates: ' : '';
  const hint = describeCacheHint(cache);
  const accept = (): void => {
    setOpen(false);
    void act('acceptListChanges', { serverId, kind });
  };
  return (
    <div className="list-notes">
      {summary.length > 0 && (
        <div className="row list-changes" role="status">
          <button type="button" className="link clipped grow" title="Show what changed" onClick={() => setOpen(true)}>
            {prefix + summary.join(', ')}
          </button>
          <IconButton label={`Mark the changes to ${kind} as seen`} Icon={X} onClick={accept} />
        </div>
      )}
      {hint && <p className="dim small">{prefix + hint}</p>}
      <LoadIcons serverId={serverId} sites={iconSites} />
      {open && (
        <Dialog title={`Changes to the ${kind}`} onClose={() => setOpen(false)}>
          <ul className="stack change-list" tabIndex={0}>
            {changes.map((change) => (
              <Change key={change.key} change={change} />
            ))}
          </ul>
          {total > changes.length && <p className="dim">And {formatCount(total - changes.length)} more.</p>}
          <div className="row dialog-buttons">
            <button type="button" onClick={() => setOpen(false)}>
              Close
            </button>
            <button type="button" className="primary" onClick={accept}>
              Mark as seen
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
