import { type ReactNode, useState } from 'react';
import type { Input } from '../../shared/ipc.ts';
import { ask } from '../bridge.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act } from '../workbench/app-store.ts';
import { ChangeView } from './ChangeView.tsx';

interface Props {
  exported: Input<'exportServer'>;
  /** Is given the file, if the entry was added. */
  onClose: (file?: string) => void;
}

export function AddDialog({ exported, onClose }: Props): ReactNode {
  const [file, setFile] = useState<string>();
  const { value, problem } = useLoaded(file ?? '', () => ask('previewAddition', { ...exported, file }));
  const adding = useAction<void>();
  const failure = problem ?? adding.problem;
  async function chooseFile(): Promise<void> {
    adding.clear();
    setFile((await act('choosePath', { kind: 'file' })) ?? file);
  }
  async function add(): Promise<void> {
    await ask('addToConfig', { ...exported, file, token: value?.token ?? '' });
    onClose(value?.file);
  }
  return (
    <Dialog title="Add to a config" onClose={() => onClose()}>
      {!value && !problem && <p className="dim">Reading…</p>}
      {value && !problem && <ChangeView change={value} />}
      {failure && <ProblemView problem={failure} />}
      <div className="row wraps dialog-buttons">
        <button type="button" onClick={() => void chooseFile()}>
          Choose another file…
        </button>
        <span className="grow" />
        <button type="button" onClick={() => onClose()}>
          Back
        </button>
        <button
          type="button"
          className="primary"
          disabled={!value || !!problem || adding.running}
          onClick={() => adding.follow(add())}
        >
          Change the config
        </button>
      </div>
    </Dialog>
  );
}
