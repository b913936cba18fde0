import type { ReactNode } from 'react';
import type { ServerState } from '../../shared/servers.ts';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Banner } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

/** Shows while a sign-in waits for the user. */
export function SignInBanner({ server }: { server: ServerState }): ReactNode {
  const serverId = server.profile.id;
  const version = useChangeCount('authorizationChanged', { serverId });
  const { value: prompt } = useLoaded(`${version} ${server.status} ${server.since}`, () =>
    ask('getSignInPrompt', { serverId }),
  );
  if (!prompt?.waiting) return null;
  const { url, opened, code } = prompt.waiting;
  const { host, origin = '', pathname = '' } = URL.parse(url) ?? {};
  return (
    <Banner
      actions={
        <>
          {code && (
            <button type="button" onClick={() => void act('copyText', { text: code })}>
              Copy the code
            </button>
          )}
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
          {/* It appears where Sign in was, so the second half of a double click can land on it. */}
          <button type="button" onClick={({ detail }) => detail < 2 && void act('cancelSignIn', { serverId })}>
            Cancel the sign-in
          </button>
        </>
      }
    >
      {code ? (
        <>
          Enter{' '}
          <strong className="mono">
            <SafeText text={code} />
          </strong>{' '}
          at <strong className="wrapped">{origin + pathname}</strong>, on any device.
        </>
      ) : opened ? (
        <>
          Finish signing in at <strong>{host}</strong>, in your browser.
        </>
      ) : (
        <>
          To go on, sign in at <strong>{host}</strong>.
        </>
      )}
    </Banner>
  );
}
