import { type ReactNode, useState } from 'react';
import { type Limits, sizeAsTyped } from '../../shared/limits.ts';
import type { CaptureFacts } from '../../shared/traffic.ts';
import { UNDO_DAYS } from '../../shared/undo.ts';
import { ask } from '../bridge.ts';
import { ConfirmDialog, Dialog, FormButtons } from '../ui/Dialog.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, useApp } from '../workbench/app-store.ts';
import { SendDialog } from './SendDialog.tsx';
import type { TrafficDialog } from './traffic-store.ts';

const CompareDialog = onDemand(() => import('./CompareDialog.tsx'));
const LIMIT_FIELDS = [
  ['nesting', 'Nesting', 'Levels of arrays and objects. A deeper message is kept as text, and its request fails.'],
  ['captureSize', 'Size of one capture', 'Reading stops when it is reached, so that nothing is dropped.'],
  [
    'keptSize',
    'Size of all automatic captures',
    'The oldest are deleted past it, but never one that is open, named or pinned.',
  ],
] as const;

function KeepDialog({ captureId, facts }: { captureId: string; facts: CaptureFacts }): ReactNode {
  const [name, setName] = useState<string>();
  const [pinned, setPinned] = useState(facts.pinned);
  return (
    <ConfirmDialog
      title="Name or pin this capture"
      confirm="Save"
      onClose={closeDialog}
      onConfirm={() => void act('keepCapture', { captureId, name, pinned })}
    >
      <label>
        Name
        <input maxLength={200} value={name ?? facts.name} onChange={({ target }) => setName(target.value)} />
      </label>
      <label className="row">
        <input type="checkbox" checked={pinned} onChange={({ target }) => setPinned(target.checked)} />
        Pinned
      </label>
      <p className="dim">A capture that you have named or pinned is never pruned, and stays in the sidebar.</p>
      <p className="dim mono wrapped">
        <SafeText text={facts.path} />
      </p>
    </ConfirmDialog>
  );
}

function RemoveDialog({
  captureId,
  facts: { name, automatic },
}: {
  captureId: string;
  facts: CaptureFacts;
}): ReactNode {
  function remove(): void {
    useApp.setState({ viewing: undefined });
    void act('removeCapture', { captureId });
  }
  return (
    <ConfirmDialog title="Remove this capture?" confirm="Remove" onClose={closeDialog} onConfirm={remove}>
      <p className="wrapped">
        <SafeText text={name} /> can be restored from Recently removed for {UNDO_DAYS} days.{' '}
        {automatic ? 'Then it is deleted.' : 'Its file stays where it is.'}
      </p>
    </ConfirmDialog>
  );
}

function LimitsDialog({ limits: { nesting, captureSize, keptSize } }: { limits: Limits }): ReactNode {
  const [typed, setTyped] = useState({
    nesting: String(nesting),
    captureSize: sizeAsTyped(captureSize),
    keptSize: sizeAsTyped(keptSize),
  });
  const { problem, follow } = useAction<void>();
  return (
    <Dialog title="Traffic limits" onClose={closeDialog}>
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          follow(ask('setLimits', typed).then(closeDialog));
        }}
      >
        {LIMIT_FIELDS.map(([name, label, help]) => (
          <div key={name}>
            <label>
              {label}
              <input value={typed[name]} onChange={({ target }) => setTyped({ ...typed, [name]: target.value })} />
            </label>
            <p className="dim small">{help}</p>
          </div>
        ))}
        <p className="dim">The largest message is set for each server, as maxMessageSize in its Connection tab.</p>
        {problem && <ProblemView problem={problem} />}
        <FormButtons submit="Save" onCancel={closeDialog} />
      </form>
    </Dialog>
  );
}

function Loaded<Value>({
  load,
  children,
}: {
  load: () => Promise<Value>;
  children: (value: Value) => ReactNode;
}): ReactNode {
  const { value, problem } = useLoaded('', load);
  if (!problem) return value && children(value);
  return (
    <Dialog title="This cannot be done" onClose={closeDialog}>
      <ProblemView problem={problem} />
    </Dialog>
  );
}

export default function TrafficDialogs({ dialog }: { dialog: TrafficDialog }): ReactNode {
  if (dialog.kind === 'send') return <SendDialog draft={dialog} />;
  if (dialog.kind === 'compare') return <CompareDialog before={dialog.before} after={dialog.after} />;
  if (dialog.kind === 'limits')
    return <Loaded load={() => ask('getLimits', undefined)}>{(limits) => <LimitsDialog limits={limits} />}</Loaded>;
  const { captureId } = dialog;
  const View = dialog.kind === 'keep' ? KeepDialog : RemoveDialog;
  return (
    <Loaded load={() => ask('describeCapture', { captureId })}>
      {(facts) => <View captureId={captureId} facts={facts} />}
    </Loaded>
  );
}
