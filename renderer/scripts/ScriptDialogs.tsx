import './scripts.css';
import { type ReactNode, useState } from 'react';
import { JsonNode } from '../../shared/json.ts';
import { type ShownScript, STEP_METHODS } from '../../shared/scripts.ts';
import { ask } from '../bridge.ts';
import { UNDO_DAYS } from '../../shared/undo.ts';
import { ConfirmDialog, Dialog } from '../ui/Dialog.tsx';
import { useAction } from '../ui/hooks.ts';
import { useMissingValues } from '../ui/missing-values.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SectionView } from '../ui/SectionView.tsx';
import { act, closeDialog, useApp } from '../workbench/app-store.ts';
import { applyEdit, type CallToSave, type ScriptDialog, useScripts } from './scripts-store.ts';

function SaveDialog({ call: { method, params, captureId, ...call } }: { call: CallToSave }): ReactNode {
  const servers = useApp((app) => app.servers);
  const scripts = useScripts((state) => state.scripts);
  const [title, setTitle] = useState('');
  const [serverId, setServerId] = useState(call.serverId ?? servers[0]?.profile.id);
  // It has to follow the call that shows its App, so it cannot begin a script.
  const isForApp = method === STEP_METHODS.app;
  const latest = Math.max(...scripts.map(({ savedIntoAt = 0 }) => savedIntoAt));
  const suggested = scripts.find(({ savedIntoAt }) => savedIntoAt === latest) ?? (isForApp ? scripts[0] : undefined);
  const [chosen, setScriptId] = useState<string>();
  const scriptId = chosen ?? suggested?.id ?? '';
  const { running: saving, problem, follow } = useAction<void>();
  const { supplied, view: problemView } = useMissingValues(problem);

  async function save(): Promise<void> {
    await ask('saveCall', {
      serverId: serverId ?? '',
      scriptId: scriptId || undefined,
      title,
      method,
      params,
      variables: call.variables,
      captureId,
      supplied,
    });
    closeDialog();
  }

  return (
    <Dialog title="Save this call" onClose={closeDialog}>
      <form
        className="stack script-fields"
        onSubmit={(event) => {
          event.preventDefault();
          follow(save());
        }}
      >
        <label>
          Title
          <input
            autoFocus
            value={title}
            placeholder={JsonNode.of(params).get('name')?.string ?? 'What this step shows'}
            onChange={({ target }) => setTitle(target.value)}
          />
        </label>
        <label>
          Add it to
          <select value={scriptId} onChange={({ target }) => setScriptId(target.value)}>
            {!isForApp && <option value="">A new script</option>}
            {scripts.map(({ id, title: name }) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        </label>
        {call.serverId === undefined && (
          <label>
            Send it to
            <select value={serverId} onChange={({ target }) => setServerId(target.value)}>
              {servers.map(({ profile, name }) => (
                <option key={profile.id} value={profile.id}>
                  {name}
                </option>
              ))}
            </select>
          </label>
        )}
        <p className="dim">
          {!serverId
            ? 'Add the server that this call is for first.'
            : isForApp
              ? 'Save the call that shows the App first, and then this one into the same script.'
              : 'A secret is written as a reference, never as its value.'}
        </p>
        {problemView}
        <div className="row dialog-buttons">
          <button type="button" onClick={closeDialog}>
            Cancel
          </button>
          <button type="submit" className="primary" disabled={!serverId || saving || (isForApp && !scriptId)}>
            Save
          </button>
        </div>
      </form>
    </Dialog>
  );
}

function DetailsDialog({ script }: { script: ShownScript }): ReactNode {
  const [title, setTitle] = useState(script.title);
  const [words, setWords] = useState(script.hide.join('\n'));
  const hide = words.split('\n').flatMap((word) => word.trim() || []);
  return (
    <ConfirmDialog
      title="This script"
      confirm="Save"
      onClose={closeDialog}
      onConfirm={() => void applyEdit(script.id, { action: 'describe', title, hide })}
    >
      <div className="stack script-fields">
        <label>
          Title
          <input autoFocus value={title} onChange={({ target }) => setTitle(target.value)} />
        </label>
        <label>
          Words to hide while presenting, one a line
          <textarea rows={3} value={words} onChange={({ target }) => setWords(target.value)} />
        </label>
        <p className="dim">
          Secrets, your home folder and your user name are always hidden. These words are kept in the script's file:{' '}
          <code className="wrapped">
            <SafeText text={script.path} />
          </code>
        </p>
      </div>
    </ConfirmDialog>
  );
}

function RemoveDialog({ script: { id, title, own } }: { script: ShownScript }): ReactNode {
  async function remove(): Promise<void> {
    useApp.setState({ viewing: undefined });
    await act('removeScript', { scriptId: id });
  }

  return (
    <ConfirmDialog title={`Remove ${title}?`} confirm="Remove" onClose={closeDialog} onConfirm={() => void remove()}>
      <p>
        For {UNDO_DAYS} days you can restore it from Recently removed.{' '}
        {own
          ? 'Then its file and its rehearsals are deleted.'
          : 'Then its rehearsals are deleted. Its file stays where it is.'}
      </p>
    </ConfirmDialog>
  );
}

export default function ScriptDialogs({ dialog }: { dialog: ScriptDialog }): ReactNode {
  const script = useScripts((state) => state.script);
  if (dialog.kind === 'save') return <SaveDialog call={dialog.call} />;
  if (dialog.kind === 'details') return script && <DetailsDialog script={script} />;
  if (dialog.kind === 'remove') return script && <RemoveDialog script={script} />;
  const { verdict, sections } =
    dialog.kind === 'comparison'
      ? dialog.comparison
      : { verdict: 'What this script starts', sections: script?.launches ?? [] };
  return (
    <Dialog title={verdict} onClose={closeDialog}>
      <div className="script-report" tabIndex={0}>
        {sections.map((section, index) => (
          <SectionView key={index} section={section} />
        ))}
      </div>
      <div className="row dialog-buttons">
        <button type="button" onClick={closeDialog}>
          Close
        </button>
      </div>
    </Dialog>
  );
}
