// A saved server's sign-in as the window sees it: its tokens, its flows so far, and the wait for the user.
import { Failure } from '../../shared/failure.ts';
import type { OAuthHooks } from '../../shared/oauth-options.ts';
import type { Announce } from '../../shared/ipc.ts';
import type { OAuthFlow } from '../../shared/oauth.ts';
import type { SecretStore } from '../storage/secret-store.ts';
import { deferred } from '../base/waiting.ts';

const MOST_FLOWS = 20;

export class ServerAuthorization {
  readonly hooks: Required<OAuthHooks>;
  flows: OAuthFlow[] = [];
  waiting: { url: string; opened: boolean; cancel: () => void } | undefined;
  /** Set while the user has just asked to sign in. At any other time the browser opens only on request. */
  openAtOnce: ((url: string) => unknown) | undefined;

  constructor(profileId: string, { secrets, announce }: { secrets: SecretStore; announce: Announce }) {
    const changed = (): void => announce('authorizationChanged', { serverId: profileId });
    this.hooks = {
      tokenCache: {
        load: () => secrets.tokensOf(profileId)?.value,
        save: (tokens) => secrets.saveTokens(profileId, tokens).finally(changed),
      },
      onFlow: (flow) => {
        if (!this.flows.includes(flow)) this.flows = [...this.flows, flow].slice(-MOST_FLOWS);
        changed();
      },
      authorizationCallbackHandler: async (url, redirectUri, abandoned) => {
        const { awaitRedirect } = await import('../transports/http/oauth/loopback.ts');
        const byUser = deferred<never>();
        const cancel = (): void => byUser.reject(new Failure('authorization', 'You cancelled the sign-in.'));
        try {
          return await awaitRedirect(url, redirectUri, Promise.race([abandoned, byUser.promise]), () => {
            this.waiting = { url, opened: this.openAtOnce !== undefined, cancel };
            this.openAtOnce?.(url);
            this.openAtOnce = undefined;
            changed();
          });
        } finally {
          this.waiting = undefined;
          changed();
        }
      },
    };
  }
}
