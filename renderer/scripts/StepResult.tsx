// What came of a step, on the script's page and in presenter mode.
import type { ReactNode } from 'react';
import { plural } from '../../shared/format.ts';
import { listOf } from '../../shared/plain-result.ts';
import { type RunState, viewOfStep } from '../../shared/scripts.ts';
import { ask } from '../bridge.ts';
import { ContentView } from '../content/ContentView.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { runUnconfined } from './scripts-store.ts';
import { StepApp } from './step-apps.tsx';
import { isAboutLeaks, OutcomeNotes, PlainResult } from './step-views.tsx';

const WITHOUT_SANDBOX =
  'Without one, the server gets decoys and a decoy home folder, but can reach your files and your network. Your consent holds for this server until you quit.';

function Listed({
  method,
  children,
  ...place
}: {
  captureId: string;
  entry: number;
  method: string;
  children: ReactNode;
}): ReactNode {
  const { value, problem } = useLoaded(`${place.captureId} ${place.entry}`, async () => ({
    parts: await ask('getListing', { ...place, method }),
  }));
  if (problem) return <ProblemView problem={problem} />;
  return value && (value.parts ? <PlainResult parts={value.parts} /> : children);
}

function Progress({ running: { progress, total } }: { running: NonNullable<RunState['running']> }): ReactNode {
  return (
    <div className="stack">
      <progress aria-label="Progress" value={total ? progress : undefined} max={total} />
      <p className="dim">
        {progress === undefined ? 'Waiting for the reply.' : total === undefined ? progress : `${progress} of ${total}`}
      </p>
    </div>
  );
}

export function StepResult({
  run,
  stepKey,
  children,
}: {
  run: RunState;
  stepKey: string;
  children: ReactNode;
}): ReactNode {
  const { scriptId, captureId, running, active } = run;
  const outcome = run.outcomes[stepKey];
  if (running?.key === stepKey) return <Progress running={running} />;
  if (!outcome) return children;
  const { problem, subject, entry, path, lacksSandbox, changed } = outcome;
  const view = viewOfStep(run.steps, run.outcomes, stepKey);
  const step = run.steps.find(({ key }) => key === stepKey);
  const content = entry !== undefined && (
    <ContentView captureId={captureId} entry={entry} path={path} forAudience={run.purpose === 'presentation'} />
  );
  return (
    <>
      <OutcomeNotes
        outcome={problem && lacksSandbox ? { ...outcome, problem: { ...problem, hint: WITHOUT_SANDBOX } } : outcome}
        aboveResult={entry !== undefined}
        showsLeaks={run.purpose !== 'presentation' || (step !== undefined && isAboutLeaks(step))}
      >
        {lacksSandbox && (
          <p>
            <button type="button" onClick={() => void runUnconfined(scriptId, stepKey)}>
              Run without a sandbox
            </button>
          </p>
        )}
      </OutcomeNotes>
      {outcome.advice && run.purpose !== 'presentation' && (
        <p className="wrapped step-remark">
          <SafeText text={outcome.advice} />
        </p>
      )}
      {changed && (
        <div className="wrapped" role="note">
          <p className="warning">≠ {plural(changed.count, 'value')} changed since the last rehearsal.</p>
          {changed.first.map(([at, before, after]) => (
            <p key={at} className="mono dim">
              <SafeText text={`${at}: ${before} → ${after}`} />
            </p>
          ))}
        </div>
      )}
      {view && active && run.purpose !== 'presentation' && <StepApp run={run} stepKey={view.key} entry={view.entry} />}
      {entry !== undefined && step?.kind === 'request' && listOf(subject) ? (
        <Listed captureId={captureId} entry={entry} method={subject}>
          {content}
        </Listed>
      ) : (
        content
      )}
    </>
  );
}
