// Asks which of a capture's servers an action is for.
import type { ReactNode } from 'react';
import { create } from 'zustand';
import { Dialog } from '../ui/Dialog.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';

const DIALOG = 'server of a capture';

type Proceed = (server: string | undefined) => unknown;

const useChoice = create<{ names: string[]; proceed?: Proceed }>(() => ({ names: [] }));

/** Asks only if the capture holds several. */
export async function withRecordedServer(captureId: string, proceed: Proceed): Promise<unknown> {
  const names = await act('listRecordedServers', { captureId });
  if (!names) return undefined;
  if (names.length <= 1) return proceed(undefined);
  useChoice.setState({ names, proceed });
  return openDialog(DIALOG);
}

export function ServerChoice(): ReactNode {
  const open = useApp((app) => app.dialog === DIALOG);
  const { names, proceed } = useChoice();
  if (!open) return null;
  function choose(name: string): void {
    closeDialog();
    proceed?.(name);
  }
  return (
    <Dialog title="Which server of this capture?" onClose={closeDialog}>
      {names.map((name) => (
        <button key={name} type="button" className="clipped" onClick={() => choose(name)}>
          <SafeText text={name} />
        </button>
      ))}
      <div className="row dialog-buttons">
        <button type="button" onClick={closeDialog}>
          Cancel
        </button>
      </div>
    </Dialog>
  );
}
