// Below an error that reads like an exception which the SDK caught: how to see its stack.
import type { ReactNode } from 'react';
import { isDebuggable, readsLikeException } from '../../shared/debugging.ts';
import type { ServerState } from '../../shared/servers.ts';
import type { RequestRun } from '../content/run.ts';
import { restartWithHooks, useReloads } from './reload-store.ts';

function errorTextOf({ outcome, content }: RequestRun): string {
  const part = outcome?.result?.isError ? content?.parts[0] : undefined;
  return part?.type === 'text' ? part.first.text : (outcome?.problem?.message ?? '');
}

export function StackHint({ server, run }: { server: ServerState; run: RequestRun }): ReactNode {
  const { profile, session, verdict, now } = server;
  const isLocal = useReloads((reloads) => reloads[profile.id]?.offered);
  if (!session || !isLocal || !isDebuggable(profile) || !readsLikeException(errorTextOf(run))) return null;
  if (verdict?.own)
    return (
      run.outcome?.stamp?.instance !== now.instance && <p className="dim">Run it again to see the failing line.</p>
    );
  return (
    <p className="dim">
      This reads like an exception. Reload on save shows its failing line.{' '}
      <button type="button" className="link" onClick={() => void restartWithHooks(profile.id)}>
        {profile.reload ? 'Restart to see it' : 'Switch on and restart'}
      </button>
    </p>
  );
}
