import type { ReactNode } from 'react';
import type { EntryPlace } from '../../shared/configs.ts';
import { ask } from '../bridge.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog } from '../workbench/app-store.ts';
import { ChangeView } from './ChangeView.tsx';

export function TapDialog({ place }: { place: EntryPlace }): ReactNode {
  const { value, problem } = useLoaded('', () => ask('previewTap', place));
  return (
    <ConfirmDialog
      title={value?.undoes ? 'Remove the tap' : 'Tap this server'}
      confirm="Change the config"
      disabled={!value}
      onClose={closeDialog}
      onConfirm={() => void act('changeTap', { ...place, token: value?.token ?? '' })}
    >
      {problem && <ProblemView problem={problem} />}
      {!value && !problem && <p className="dim">Reading…</p>}
      {value?.undoes === false && (
        <p>The host will reach this server through Porthole, which records what passes and changes none of it.</p>
      )}
      {value && <ChangeView change={value} />}
    </ConfirmDialog>
  );
}
