// What came of a step, on the script's page and in presenter mode.
import type { ReactNode } from 'react';
import { formatDuration, plural } from '../../shared/format.ts';
import type { RunState, ShownOutcome } from '../../shared/scripts.ts';
import { ContentView } from '../content/ContentView.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { runUnconfined } from './scripts-store.ts';

const AppView = onDemand(() => import('../mcp-apps/AppView.tsx'));
const WITHOUT_SANDBOX =
  'Without one, the server gets decoys and a decoy home folder, but can reach your files and your network. Your consent holds for this server until you quit.';

export function Verdict({ outcome: { failures, took, changed } }: { outcome: ShownOutcome }): ReactNode {
  if (changed && failures.length === 0) return <span className="warning">changed</span>;
  return failures.length > 0 ? (
    <span className="error">failed</span>
  ) : (
    <span className="dim">{formatDuration(took)}</span>
  );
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
  const { problem, failures, leaks, entry, path, view, lacksSandbox, changed } = outcome;
  const unmet = failures.filter((failure) => failure !== problem?.message);
  // An audience is told of a leak only where that is the point of the step.
  const showsLeaks =
    run.purpose !== 'presentation' ||
    run.steps.some(({ key, decoys, expect }) => key === stepKey && (decoys ?? expect.leaks));
  const remarks = [outcome.remark ?? [], showsLeaks ? leaks : []].flat();
  const content = entry !== undefined && <ContentView captureId={captureId} entry={entry} path={path} />;
  return (
    <>
      {problem && <ProblemView problem={lacksSandbox ? { ...problem, hint: WITHOUT_SANDBOX } : problem} />}
      {lacksSandbox && (
        <p>
          <button type="button" onClick={() => void runUnconfined(scriptId, stepKey)}>
            Run without a sandbox
          </button>
        </p>
      )}
      {unmet.map((failure, index) => (
        <p key={index} className="error wrapped" role="alert">
          <SafeText text={failure} />
        </p>
      ))}
      {remarks.map((remark) => (
        <p key={remark} className="wrapped step-remark">
          <SafeText text={remark} />
        </p>
      ))}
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
      {view && active && entry !== undefined && (
        <Guarded>
          <AppView
            key={`${captureId} ${entry}`}
            wanted={{ scriptId, key: stepKey }}
            ending={{ result: { captureId, entry } }}
          />
        </Guarded>
      )}
      {content}
    </>
  );
}
