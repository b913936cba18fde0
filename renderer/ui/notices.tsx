import type { ReactNode } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { SafeText } from './SafeText.tsx';

export function ProblemView({ problem }: { problem: Problem }): ReactNode {
  return (
    <div className="stack problem" role="alert">
      <strong className="error wrapped">
        <SafeText text={problem.message} />
      </strong>
      {problem.hint && (
        <p className="wrapped">
          <SafeText text={problem.hint} />
        </p>
      )}
      {problem.evidence && (
        <pre>
          <SafeText text={problem.evidence} />
        </pre>
      )}
    </div>
  );
}

export function Banner({
  tone,
  actions,
  children,
}: {
  tone?: 'warning' | 'error';
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="banner" data-tone={tone} role="status">
      <div className="grow">{children}</div>
      {actions}
    </div>
  );
}

export function Empty({ children }: { children: ReactNode }): ReactNode {
  return <div className="empty">{children}</div>;
}
