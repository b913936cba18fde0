import type { ReactNode } from 'react';
import { openScriptDialog } from './scripts-store.ts';

interface Props {
  serverId: string;
  method: string;
  /** JSON, or nothing while the form has faults. */
  params: () => string | undefined;
  variables?: [string, string][];
}

export function SaveCallButton({ serverId, method, params, variables }: Props): ReactNode {
  function save(): void {
    const json = params();
    if (json !== undefined) openScriptDialog({ kind: 'save', call: { serverId, method, params: json, variables } });
  }

  return (
    <button type="button" title="Keep this as a step of a script" onClick={save}>
      Save call…
    </button>
  );
}
