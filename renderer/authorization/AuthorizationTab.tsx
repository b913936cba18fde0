import './authorization.css';
import type { ReactNode } from 'react';
import { asksUser } from '../../shared/oauth.ts';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { Segmented } from '../ui/choices.tsx';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import {
  type AuthorizationView,
  runFlow,
  showAuthorization,
  useAuthorizationView,
  usesOAuth,
} from './authorization-store.ts';
import { OAuthSettingsView } from './OAuthSettingsView.tsx';
import { StepsView } from './StepsView.tsx';
import { Expiry, TokensView } from './TokensView.tsx';

const VIEWS: { id: AuthorizationView; label: string }[] = [
  { id: 'steps', label: 'Steps' },
  { id: 'tokens', label: 'Tokens' },
  { id: 'settings', label: 'Settings' },
];

export function AuthorizationTab({ server }: { server: ServerState }): ReactNode {
  const { profile } = server;
  const serverId = profile.id;
  const version = useChangeCount('authorizationChanged', { serverId });
  const { value: state, problem } = useLoaded(JSON.stringify([version, profile]), () =>
    ask('getAuthorization', { serverId }),
  );
  const { signedIn, flows = [] } = state ?? {};
  const view =
    useAuthorizationView((views) => views[serverId]) ?? (signedIn && flows.length === 0 ? 'tokens' : 'steps');
  const busy = flows.at(-1)?.outcome === 'running';
  const canRefresh = signedIn !== undefined && (signedIn.refreshable || !asksUser(profile.oauth?.grant));

  function content(): ReactNode {
    if (view === 'settings') return <OAuthSettingsView server={server} />;
    if (problem)
      return (
        <div className="scrolls">
          <ProblemView problem={problem} />
        </div>
      );
    if (!state) return <Empty>Loading…</Empty>;
    if (view === 'tokens')
      return signedIn ? (
        <TokensView facts={signedIn} kept={state.kept} />
      ) : (
        <Empty>There are no tokens. Sign in to get some.</Empty>
      );
    if (flows.length > 0) return <StepsView flows={flows} server={server} />;
    return (
      <Empty>
        <p>Each step of a sign-in shows here, with its HTTP exchange.</p>
        <p>Most servers need no settings. Enter a client id if yours does not register clients by itself.</p>
      </Empty>
    );
  }

  return (
    <>
      <div className="toolbar ruled">
        <Segmented
          label="Authorization view"
          choices={VIEWS}
          chosen={[view]}
          onChoose={(id) => showAuthorization(serverId, id)}
        />
        <p className="grow clipped" role="group" aria-label="Sign-in status">
          {signedIn && usesOAuth(profile) ? (
            <>
              <span className="ok">Signed in</span>{' '}
              <span className="dim">
                <Expiry at={signedIn.expiresAt} />
              </span>
            </>
          ) : (
            <span className="dim">{usesOAuth(profile) ? state && 'Not signed in' : 'OAuth is off'}</span>
          )}
        </p>
        <button
          type="button"
          disabled={busy || !canRefresh}
          title={signedIn && !canRefresh ? 'The authorization server gave no refresh token' : undefined}
          onClick={() => void runFlow(serverId, 'refreshTokens')}
        >
          Refresh now
        </button>
        <button type="button" disabled={busy || !profile.oauth} onClick={() => void runFlow(serverId, 'signOut')}>
          Sign out
        </button>
        <button
          type="button"
          className={signedIn ? undefined : 'primary'}
          disabled={busy}
          onClick={() => void runFlow(serverId, 'signIn')}
        >
          {signedIn ? 'Sign in again' : 'Sign in'}
        </button>
      </div>
      {content()}
    </>
  );
}
