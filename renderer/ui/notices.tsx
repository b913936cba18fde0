import { createContext, type ReactNode, use } from 'react';
import type { Offer, Problem } from '../../shared/failure.ts';
import { SafeText } from './SafeText.tsx';

/** Acts on what a problem offers, where there is a server to act on. */
export const OfferTaker = createContext<((offer: Offer) => unknown) | undefined>(undefined);

/** A hint serves the command line too, and gives its flags in brackets. The window has fields for them. */
const FLAGS = / \(--[a-z-]+(?:, --[a-z-]+)*\)/g;

export function ProblemView({ problem }: { problem: Problem }): ReactNode {
  const take = use(OfferTaker);
  const offer = take && problem.offer;
  return (
    <div className="stack problem" role="alert">
      <strong className="error wrapped">
        <SafeText text={problem.message} />
      </strong>
      {problem.hint && (
        <p className="wrapped">
          <SafeText text={(offer?.advice ?? problem.hint).replace(FLAGS, '')} />
        </p>
      )}
      {offer && (
        <div>
          <button type="button" className="primary" onClick={() => take(offer)}>
            {offer.label}
          </button>
        </div>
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
