import './undo.css';
import { type ReactNode, useState } from 'react';
import { type RemovedItem, UNDO_DAYS } from '../../shared/undo.ts';
import { ask } from '../bridge.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Empty } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, show, useApp } from '../workbench/app-store.ts';

export function showRemoved(): void {
  show('removed', 'removed');
}

function useRemoved(): RemovedItem[] | undefined {
  return useLoaded(String(useChangeCount('undoChanged')), () => ask('listRemoved', undefined)).value;
}

export function RemovedSection(): ReactNode {
  const count = useRemoved()?.length ?? 0;
  const current = useApp(({ viewing }) => viewing?.kind === 'removed');
  return (
    count > 0 && (
      <div className="removed-section">
        <SideItem name="Recently removed" current={current} onClick={showRemoved}>
          <span className="small dim">{count}</span>
        </SideItem>
      </div>
    )
  );
}

function RemovedRow({ item, onDelete }: { item: RemovedItem; onDelete: () => void }): ReactNode {
  const { id, kind, name, removedAt } = item;
  return (
    <li className="row ruled">
      <strong className="clipped">
        <SafeText text={name} />
      </strong>
      <span className="dim grow">
        {kind}, removed {formatWhen(removedAt)}
      </span>
      <button type="button" onClick={() => void act('restoreRemoved', { id })}>
        Restore
      </button>
      <button type="button" onClick={onDelete}>
        Delete now…
      </button>
    </li>
  );
}

export function RemovedPage(): ReactNode {
  const items = useRemoved();
  const [deleting, setDeleting] = useState<RemovedItem>();
  return (
    <>
      <header className="toolbar ruled">
        <h1>Recently removed</h1>
        <span className="dim">Each is deleted for good {UNDO_DAYS} days after its removal, with its secrets.</span>
      </header>
      {items?.length === 0 ? (
        <Empty>Servers, scripts and captures that you remove can be restored from here.</Empty>
      ) : (
        <ul className="scrolls removed-list" aria-label="Recently removed">
          {items?.map((item) => (
            <RemovedRow key={item.id} item={item} onDelete={() => setDeleting(item)} />
          ))}
        </ul>
      )}
      {deleting && (
        <ConfirmDialog
          title={`Delete ${deleting.name} for good?`}
          confirm="Delete"
          onClose={() => setDeleting(undefined)}
          onConfirm={() => void act('deleteRemoved', { id: deleting.id })}
        >
          <p>This cannot be undone. A file outside Porthole's data folder stays where it is.</p>
        </ConfirmDialog>
      )}
    </>
  );
}
