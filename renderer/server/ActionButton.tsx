import type { ReactNode } from 'react';
import type { Action } from './actions.ts';

export function ActionButton({ action: { label, help, enabled, primary, run } }: { action: Action }): ReactNode {
  return (
    <button
      type="button"
      className={primary ? 'primary' : undefined}
      title={help}
      disabled={!enabled}
      onClick={() => run()}
    >
      {label}
    </button>
  );
}
