import { memo, type ReactNode, useState } from 'react';
import { formatDuration, plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { whyOld } from '../../shared/stamp.ts';
import { CopyButton } from '../body/CopyButton.tsx';
import { DuringCall } from '../debugging/DuringCall.tsx';
import { Parts } from './ContentView.tsx';
import { SaveButton } from './SaveButton.tsx';
import { Elapsed } from '../ui/Elapsed.tsx';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { FillButton, Pane } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { OldNotice } from '../workbench/OldNotice.tsx';
import type { RequestRun } from './run.ts';

const Outcome = memo(function Outcome({
  run,
  serverId,
  whole,
}: {
  run: RequestRun;
  serverId?: string;
  whole: boolean;
}): ReactNode {
  const { result, problem, stream } = run.outcome ?? {};
  return (
    <>
      {stream && result && (
        <p className="dim">
          Survived {plural(stream.drops, 'dropped stream')}: {plural(stream.replayed, 'event')} replayed,{' '}
          {plural(stream.duplicates, 'duplicate')}.
        </p>
      )}
      {problem &&
        (problem.code === 'cancelled' ? (
          <p className="dim">You cancelled this call.</p>
        ) : (
          <ProblemView problem={problem} />
        ))}
      {result && run.content && (
        <Parts
          captureId={result.captureId}
          entry={result.entry}
          content={run.content}
          serverId={serverId}
          whole={whole}
        />
      )}
    </>
  );
});

function Progress({ server, callId }: { server: ServerState; callId: string }): ReactNode {
  const { progress, total, message = '' } = server.calls.find((call) => call.callId === callId) ?? {};
  if (server.status === 'connecting' || server.status === 'disconnecting')
    return <p className="dim">Waiting for the connection.</p>;
  if (!server.session) return <p className="dim">The reply can arrive once the session is resumed.</p>;
  if (progress === undefined) return <p className="dim">Waiting for the reply.</p>;
  return (
    <div className="stack">
      <progress aria-label="Progress" value={total ? progress : undefined} max={total} />
      <p className="dim">
        {total === undefined ? progress : `${progress} of ${total}`} <SafeText text={message} />
      </p>
    </div>
  );
}

function Verdict({ run: { outcome, startedAt }, server }: { run: RequestRun; server: ServerState }): ReactNode {
  const { problem, result, stamp } = outcome ?? {};
  const old = stamp && whyOld(stamp, server.now);
  const [label, tone] = !outcome
    ? ['running', 'warning']
    : problem?.code === 'cancelled'
      ? ['cancelled', 'dim']
      : problem
        ? ['failed', 'error']
        : result?.isError
          ? ['tool error', 'error']
          : ['done', old ? 'dim' : 'ok'];
  return (
    <>
      <span className={tone}>{label}</span>
      <span className="dim clipped">{outcome ? formatDuration(outcome.took) : <Elapsed since={startedAt} />}</span>
    </>
  );
}

interface Props {
  server: ServerState;
  /** A finished one has been through `withContent`. */
  run: RequestRun | undefined;
  /** For the file that the result is saved as. */
  name: string;
  /** What to say before the first run. */
  empty: string;
  /** Shown above the result. */
  children?: ReactNode;
  /** Shown below a result that has no stack trace. */
  withoutTrace?: ReactNode;
}

export function RunPane({ server, run, name, empty, children, withoutTrace }: Props): ReactNode {
  const [whole, setWhole] = useState(false);
  const result = run?.outcome?.result;
  const locator = result &&
    run.content && { captureId: result.captureId, entry: result.entry, at: run.content.whole.at };
  return (
    <Pane name="Result">
      <div className="toolbar">
        <h2>Result</h2>
        {run && <Verdict run={run} server={server} />}
        <span className="grow" />
        {locator && (
          <>
            <button
              type="button"
              className="chip"
              aria-pressed={whole}
              title="Show the whole result as JSON"
              onClick={() => setWhole(!whole)}
            >
              as sent
            </button>
            <CopyButton label="Copy the result" locator={locator} />
            <SaveButton key={run?.callId} label="Save the result" locator={locator} name={`${name}.json`} />
          </>
        )}
        <FillButton pane="Result" />
      </div>
      <OldNotice stamp={run?.outcome?.stamp} server={server} />
      {!run && <Empty>{empty}</Empty>}
      {run && (
        <div key={run.callId} className="scrolls stack run-result" tabIndex={0}>
          {children}
          {run.outcome ? (
            <Outcome run={run} serverId={server.session && server.profile.id} whole={whole} />
          ) : (
            <Progress server={server} callId={run.callId} />
          )}
          {run.outcome?.span && (
            <DuringCall serverId={server.profile.id} span={run.outcome.span}>
              {withoutTrace}
            </DuringCall>
          )}
        </div>
      )}
    </Pane>
  );
}
