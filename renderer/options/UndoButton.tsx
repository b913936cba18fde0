import type { ReactNode } from 'react';
import { openDialog } from '../workbench/app-store.ts';

export function UndoButton(): ReactNode {
  return (
    <button type="button" onClick={() => openDialog('versions')}>
      Undo changes…
    </button>
  );
}
