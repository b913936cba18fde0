import { type ReactNode, useState } from 'react';
import { UNDO_DAYS } from '../../shared/undo.ts';
import { ask } from '../bridge.ts';
import { ChangeList } from '../options/ChangeList.tsx';
import { saveDraft } from '../options/draft-store.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog } from '../workbench/app-store.ts';

export function VersionsDialog({ serverId }: { serverId: string }): ReactNode {
  const { value: versions, problem } = useLoaded(`${serverId} ${useChangeCount('undoChanged')}`, async () => {
    await saveDraft(serverId);
    return ask('listEarlierVersions', { serverId });
  });
  const [chosenId, setChosenId] = useState<string>();
  const [forgetting, setForgetting] = useState(false);
  const chosen = versions?.find(({ id }) => id === chosenId) ?? versions?.[0];
  if (!versions && !problem) return null;
  if (forgetting)
    return (
      <ConfirmDialog
        key="forget"
        title="Forget the earlier versions?"
        confirm="Forget"
        onClose={closeDialog}
        onConfirm={() => void act('forgetEarlierVersions', { serverId })}
      >
        <p>They are deleted for good, with the secrets that only they hold. The server stays as it is now.</p>
      </ConfirmDialog>
    );
  return (
    <ConfirmDialog
      title="Undo changes"
      confirm="Undo"
      disabled={!chosen}
      onClose={closeDialog}
      onConfirm={() => chosen && void act('restoreVersion', { id: chosen.id })}
    >
      {problem && <ProblemView problem={problem} />}
      {chosen ? (
        <>
          <select aria-label="Go back to" value={chosen.id} onChange={({ target }) => setChosenId(target.value)}>
            {versions?.map(({ id, replacedAt }, index) => (
              <option key={id} value={id}>
                {index === 0 ? 'The last change' : `The last ${index + 1} changes`}, back to {formatWhen(replacedAt)}
              </option>
            ))}
          </select>
          <ChangeList changes={chosen.changes} />
          <p className="dim">
            Undoing is a change too, so it can be undone. Versions are kept for {UNDO_DAYS} days, with their secrets.{' '}
            <button type="button" className="link" onClick={() => setForgetting(true)}>
              Forget them…
            </button>
          </p>
        </>
      ) : (
        <p className="dim">No earlier version is kept. A change can be undone for {UNDO_DAYS} days.</p>
      )}
    </ConfirmDialog>
  );
}
