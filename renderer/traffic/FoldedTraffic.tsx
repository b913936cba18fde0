import type { ReactNode } from 'react';
import { formatCount } from '../../shared/format.ts';
import { toggleUnfolded, useTraffic } from './traffic-store.ts';
import { useRows } from './use-rows.ts';

function EntryCount({ captureId }: { captureId: string }): ReactNode {
  const groups = useTraffic((state) => state.groups);
  const total = useRows({ captureId, query: '', groups, count: 0 }).page?.total;
  return total !== undefined && `${formatCount(total)} ${total === 1 ? 'entry' : 'entries'}`;
}

/** The bar under a tab that needs Traffic's room. */
export function FoldedTraffic({ captureId }: { captureId: string | undefined }): ReactNode {
  const unfolded = useTraffic((state) => state.unfolded);
  return (
    <button type="button" className="traffic-fold" aria-expanded={unfolded} onClick={toggleUnfolded}>
      {!unfolded && <strong>Traffic</strong>}{' '}
      <span className="dim grow">{!unfolded && captureId && <EntryCount captureId={captureId} />}</span>{' '}
      <span className="accent">{unfolded ? 'Hide Traffic' : 'Show'}</span>
    </button>
  );
}
