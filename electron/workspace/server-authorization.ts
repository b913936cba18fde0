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
  waiting: { url: string; opened: boolean; code?: string; cancel: () => void } | undefined;
  /** Set while the user has just asked to sign in. At any other time the browser opens only on request. */
  openAtOnce: ((url: string) => unknown) | undefined;
  /** The sign-in that the user asked for, which a second click joins. */
  requested: Promise<void> | undefined;
  private readonly changed: () => void;

  constructor(profileId: string, { secrets, announce }: { secrets: SecretStore; announce: Announce }) {
    const changed = (): void => announce('authorizationChanged', { serverId: profileId });
    this.changed = changed;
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
        return this.waitForUser((show, cancelled) =>
          awaitRedirect(url, redirectUri, Promise.race([abandoned, cancelled]), () => show(url)),
        );
      },
      deviceCodeHandler: ({ code, url, completeUrl }, over) =>
        this.waitForUser((show, cancelled) => {
          show(completeUrl ?? url, code);
          return Promise.race([over, cancelled]);
        }),
    };
  }

  private async waitForUser<Value>(
    wait: (show: (url: string, code?: string) => void, cancelled: Promise<never>) => Promise<Value>,
  ): Promise<Value> {
    const byUser = deferred<never>();
    const cancel = (): void => byUser.reject(new Failure('authorization', 'You cancelled the sign-in.'));
    const show = (url: string, code?: string): void => {
      // A code has to be read first, and may be meant for another device.
      const open = code === undefined ? this.openAtOnce : undefined;
      this.waiting = { url, code, opened: open !== undefined, cancel };
      open?.(url);
      this.openAtOnce = undefined;
      this.changed();
    };
    try {
      return await wait(show, byUser.promise);
    } finally {
      this.waiting = undefined;
      this.changed();
    }
  }
}
