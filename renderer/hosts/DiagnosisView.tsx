import type { ReactNode } from 'react';
import type { Diagnosis } from '../../shared/diagnosis.ts';
import type { Problem } from '../../shared/failure.ts';
import { ask } from '../bridge.ts';
import { useAction } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { ChangeView } from './ChangeView.tsx';
import { Remarks } from './Remarks.tsx';

function FailureView({ where, problem }: { where: string; problem: Problem | undefined }): ReactNode {
  if (!problem) return null;
  return (
    <div>
      <h2>How it fails {where}</h2>
      <ProblemView problem={{ ...problem, hint: undefined }} />
    </div>
  );
}

export function DiagnosisView({ diagnosis }: { diagnosis: Diagnosis }): ReactNode {
  const { verdict, hostName, hostProblem, terminalProblem, causes, advice, mend } = diagnosis;
  const applied = useAction<boolean>();
  return (
    <section className="stack diagnosis" aria-label="Diagnosis">
      <strong role="status">{verdict}</strong>
      <Remarks title="What matters" lines={causes.map(({ explanation }) => explanation)} />
      <FailureView where={`in ${hostName}`} problem={hostProblem} />
      <FailureView where="in your terminal" problem={terminalProblem} />
      <Remarks title="What to do" lines={advice} />
      {mend && <ChangeView change={mend} />}
      {applied.problem && <ProblemView problem={applied.problem} />}
      {applied.value ? (
        <p className="ok wrapped" role="status">
          <SafeText text={`Changed. Restart the server in ${hostName}.`} />
        </p>
      ) : (
        mend && (
          <div className="row">
            <button
              type="button"
              className="primary"
              onClick={() => applied.follow(ask('applyFix', { token: mend.token }).then(() => true))}
            >
              Change the config
            </button>
          </div>
        )
      )}
    </section>
  );
}
