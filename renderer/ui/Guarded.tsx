import { Component, type ReactNode } from 'react';
import { messageOf } from '../../shared/failure.ts';
import { Empty, ProblemView } from './notices.tsx';

/** Keeps a fault in a view from blanking the whole window. */
export class Guarded extends Component<{ children: ReactNode }, { fault?: string }> {
  override state: { fault?: string } = {};

  static getDerivedStateFromError(error: unknown): { fault: string } {
    return { fault: messageOf(error) };
  }

  override render(): ReactNode {
    const { fault } = this.state;
    if (fault === undefined) return this.props.children;
    return (
      <Empty>
        <ProblemView
          problem={{
            code: 'internal',
            message: 'Porthole could not show this view.',
            hint: 'Connections and captures are unharmed.',
            evidence: fault,
          }}
        />
        <button type="button" onClick={() => this.setState({ fault: undefined })}>
          Try again
        </button>
      </Empty>
    );
  }
}
