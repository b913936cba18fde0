// What the user needs to know about a connection right now.
import type { ReactNode } from 'react';
import { create } from 'zustand';
import type { Problem } from '../../shared/failure.ts';
import type { ServerState, StreamStatus } from '../../shared/servers.ts';
import { TraceSource } from '../debugging/FailingLineView.tsx';
import { allow } from '../options/policy-edits.ts';
import { useNow } from '../ui/hooks.ts';
import { Banner, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, showServer } from '../workbench/app-store.ts';
import { ActionButton } from './ActionButton.tsx';
import { againAction, connect, retryAction } from './actions.ts';

const PLACES_TO_LOOK: Partial<Record<Problem['code'], [tab: string, label: string]>> = {
  exited: ['environment', 'Check its environment'],
  authorization: ['authorization', 'See the steps'],
};

/** Errors that only an edit of the server's code mends. */
const FAULT_IN_CODE =
  /\b(Syntax|Indentation|Tab|Reference|Name)Error\b(?!.*\bJSON\b)|Transform failed|\berror TS\d|\bsyntax error\b|could not compile/;

function Countdown({ stream: { label, attempt, retryAt = 0 } }: { stream: StreamStatus }): ReactNode {
  const left = Math.max(0, (retryAt - useNow()) / 1000);
  return `The ${label} is down. Attempt ${attempt} in ${left.toFixed(1)} s.`;
}

function NextStep({ serverId, problem, tab }: { serverId: string; problem: Problem; tab: string }): ReactNode {
  if (problem.code === 'expired') {
    return (
      <button type="button" onClick={() => void connect(serverId, { fresh: true })}>
        Start a fresh session
      </button>
    );
  }
  const { withheld } = problem;
  if (withheld) {
    const giveAndRestart = (): void => {
      allow(serverId, withheld);
      void connect(serverId);
    };
    return (
      <button type="button" onClick={giveAndRestart}>
        Give it {withheld}
      </button>
    );
  }
  if (problem.code === 'exited' && FAULT_IN_CODE.test(problem.evidence ?? '')) return null;
  const [wanted, label] = PLACES_TO_LOOK[problem.code] ?? ['connection', 'Edit the options'];
  if (tab === wanted) return null;
  return (
    <button type="button" onClick={() => showServer(serverId, wanted)}>
      {label}
    </button>
  );
}

export function ServerBanners({ server, tab }: { server: ServerState; tab: string }): ReactNode {
  const { profile, problem, notice, streams, activity, captureId, since } = server;
  const waiting = streams.find(({ state }) => state === 'waiting');
  const lost = streams.filter(({ state }) => state === 'gaveUp');
  const retry = retryAction(server);
  return (
    <>
      {problem && (
        <Banner tone="error" actions={<NextStep serverId={profile.id} problem={problem} tab={tab} />}>
          <ProblemView problem={problem} />
          {problem.code === 'exited' && captureId && (
            <TraceSource key={since} serverId={profile.id} captureId={captureId} />
          )}
        </Banner>
      )}
      {activity && tab !== 'audit' && (
        <Banner
          actions={
            <button type="button" onClick={() => void act('stopActivity', { serverId: profile.id })}>
              Stop
            </button>
          }
        >
          <SafeText text={`Examining the server: ${activity}…`} />
        </Banner>
      )}
      {notice && <Banner tone="warning">{notice}</Banner>}
      {waiting && (
        <Banner tone="warning">
          <Countdown stream={waiting} />
        </Banner>
      )}
      {retry && (
        <Banner tone="error" actions={<ActionButton action={retry} />}>
          <strong className="error">
            The {[...new Set(lost.map(({ label }) => label))].join(' and the ')} could not be reopened.
          </strong>{' '}
          The reconnection attempts are used up.
        </Banner>
      )}
    </>
  );
}

/** For each server, the secrets that the user has been told about. They are gone when Porthole quits, and so is this. */
const useDismissed = create<Partial<Record<string, string[]>>>(() => ({}));

function NoKeyringBanner({ server: { secretsInMemory: names, profile } }: { server: ServerState }): ReactNode {
  const dismissed = useDismissed((all) => all[profile.id]);
  if (names.every((name) => dismissed?.includes(name))) return null;
  return (
    <Banner
      tone="warning"
      actions={
        <button type="button" onClick={() => useDismissed.setState({ [profile.id]: names })}>
          Dismiss
        </button>
      }
    >
      This system has no keyring, so Porthole keeps <code>{names.join(', ')}</code> in memory only until it quits.{' '}
      {profile.origin?.file &&
        "An imported secret is then read again from the host's config, if its entry is unchanged. "}
      To keep a secret that you typed, put it in your environment and write <code>{'${env:NAME}'}</code> in its place.
    </Banner>
  );
}

/** These follow from edits, so they go below the tab: above it they would move the field under the pointer. */
export function EditBanners({ server }: { server: ServerState }): ReactNode {
  const again = againAction(server);
  return (
    <>
      {server.needsReconnect && (
        <Banner actions={<ActionButton action={{ ...again, label: `${again.label} now` }} />}>
          Your changes apply after a {again.label.toLowerCase()}.
        </Banner>
      )}
      <NoKeyringBanner server={server} />
    </>
  );
}
