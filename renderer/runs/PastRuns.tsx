import './runs.css';
import type { ReactNode } from 'react';
import type { PastRun } from '../../shared/catalog.ts';
import { clip, formatDuration, plural } from '../../shared/format.ts';
import { compactJson } from '../../shared/json.ts';
import { ask } from '../bridge.ts';
import { keyOf, loadCall, showRun, type Tool, useTools } from '../tools/tools-store.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';

const TONES = { done: 'ok', 'tool error': 'error', failed: 'error', cancelled: 'dim' };

async function openRun(tool: Tool, { callId, startedAt, toolArguments, meta }: PastRun): Promise<void> {
  closeDialog();
  const outcome = await act('getPastOutcome', { serverId: tool.serverId, callId });
  if (!outcome) return;
  if (toolArguments !== undefined) loadCall(tool, toolArguments, meta);
  await showRun(tool, { callId, startedAt, toolArguments: toolArguments ?? '{}', outcome });
}

function RunRow({ tool, run }: { tool: Tool; run: PastRun }): ReactNode {
  const { startedAt, verdict, took, toolArguments } = run;
  return (
    <li>
      <button type="button" className="past-run" onClick={() => void openRun(tool, run)}>
        <span className="dim">{formatWhen(new Date(startedAt).toISOString())}</span>
        <span className={TONES[verdict]}>{verdict}</span>
        <span className="dim">{formatDuration(took)}</span>
        <code className="clipped">
          {toolArguments === undefined ? 'too long to keep' : <SafeText text={clip(compactJson(toolArguments), 200)} />}
        </code>
      </button>
    </li>
  );
}

export function PastRuns({ tool, running }: { tool: Tool; running: boolean }): ReactNode {
  const { serverId, name } = tool;
  const open = useApp(({ dialog }) => dialog === 'runs');
  const key = `${keyOf(tool)} ${useChangeCount('pastRunsChanged', { serverId })}`;
  const { value: runs = [] } = useLoaded(key, () => ask('listPastRuns', { serverId, name }));
  const shownId = useTools((tools) => tools.runs[keyOf(tool)]?.callId);
  const earlier = runs.length - (runs.length > 0 && runs[0]?.callId === shownId ? 1 : 0);
  return (
    <>
      {earlier > 0 && (
        <button type="button" className="link past-runs" disabled={running} onClick={() => openDialog('runs')}>
          {plural(earlier, 'earlier run')}
        </button>
      )}
      {open && (
        <Dialog title="Earlier runs" onClose={closeDialog}>
          <p className="dim">
            {runs.length === 0
              ? 'This tool has not been run yet.'
              : 'Choose one to see its result and take over its arguments. Secrets are left empty.'}
          </p>
          <ul className="past-run-list">
            {runs.map((run) => (
              <RunRow key={run.callId} tool={tool} run={run} />
            ))}
          </ul>
          <div className="row dialog-buttons">
            {runs.length > 0 && (
              <button type="button" onClick={() => void act('clearPastRuns', { serverId, name }).then(closeDialog)}>
                Forget these runs
              </button>
            )}
            <button type="button" onClick={closeDialog}>
              Close
            </button>
          </div>
        </Dialog>
      )}
    </>
  );
}
