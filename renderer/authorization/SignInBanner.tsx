import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Banner } from '../ui/notices.tsx';
import { act, useApp } from '../workbench/app-store.ts';
import { showAuthorization, signIn } from './authorization-store.ts';

export function SignInBanner({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const version = useChangeCount('authorizationChanged', { serverId });
  const { value: prompt } = useLoaded(`${version} ${server.status} ${server.since}`, () =>
    ask('getSignInPrompt', { serverId }),
  );
  const tabIsOpen = useApp(({ tabs }) => tabs[serverId] === 'authorization');
  if (prompt?.waiting) {
    const { url, opened } = prompt.waiting;
    const host = <strong>{URL.parse(url)?.host}</strong>;
    return (
      <Banner
        actions={
          <>
            <button
              type="button"
              className={opened ? undefined : 'primary'}
              onClick={() => void act('openSignIn', { serverId })}
            >
              {opened ? 'Open it again' : 'Open the browser'}
            </button>
            <button type="button" onClick={() => void act('copySignInLink', { serverId })}>
              Copy the link
            </button>
            <button type="button" onClick={() => void act('cancelSignIn', { serverId })}>
              Cancel the sign-in
            </button>
          </>
        }
      >
        {opened ? <>Finish signing in at {host}, in your browser.</> : <>To go on, sign in at {host}.</>}
      </Banner>
    );
  }
  if (tabIsOpen || server.status !== 'failed') return null;
  if (server.problem?.code === 'authorization')
    return (
      <Banner
        actions={
          <button type="button" onClick={() => showAuthorization(serverId, 'steps')}>
            Show the steps
          </button>
        }
      >
        Each step of the sign-in was recorded, with its HTTP exchange.
      </Banner>
    );
  if (!prompt?.challenged) return null;
  return (
    <Banner
      actions={
        <button type="button" className="primary" onClick={() => void signIn(serverId)}>
          Sign in
        </button>
      }
    >
      If this server uses OAuth, Porthole can sign you in through your browser.
    </Banner>
  );
}
