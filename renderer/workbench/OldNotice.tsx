import './old-notice.css';
import { History } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { type Stamp, whyOld } from '../../shared/stamp.ts';
import { ask } from '../bridge.ts';
import { formatWhen } from '../ui/format-when.ts';

/** Put it before what it speaks of. While it shows, nothing after it in the same parent is green. */
export function OldNotice({ stamp, server }: { stamp: Stamp | undefined; server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  // A .env file is edited in another window.
  useEffect(() => {
    const review = (): void => void ask('reviewServer', { serverId }).catch(() => {});
    review();
    window.addEventListener('focus', review);
    return () => window.removeEventListener('focus', review);
  }, [serverId]);
  const why = stamp && whyOld(stamp, server.now);
  if (!why) return null;
  return (
    <p className="old-notice" role="note">
      <History size={14} aria-hidden />
      <span>
        <b>Old,</b> from {formatWhen(new Date(stamp.at).toISOString())}. {why}
      </span>
    </p>
  );
}
