import { clipboard, shell } from 'electron';
import { asFailure } from '../../../shared/failure.ts';
import type { AUTHORIZATION_REQUESTS } from '../../../shared/requests/authorization.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

const signingIn = (): Promise<typeof import('../../workspace/signing-in.ts')> =>
  import('../../workspace/signing-in.ts');

export function authorizationHandlers({ workspace }: HandlerContext): HandlersFor<typeof AUTHORIZATION_REQUESTS> {
  const openBrowser = (url: string): void =>
    void shell.openExternal(url).catch(() => workspace.notify('No browser could be opened. Copy the link into one.'));
  /** A flow that fails shows why in its own steps. */
  const unlessShown = (error: unknown): void => {
    if (!['authorization', 'cancelled'].includes(asFailure(error).code)) throw error;
  };
  return {
    getAuthorization: async ({ serverId }) =>
      (await signingIn()).describeAuthorization(workspace, await workspace.server(serverId)),
    async getSignInPrompt({ serverId }) {
      const { authorization, masker } = await workspace.server(serverId);
      const { waiting } = authorization;
      return {
        waiting: waiting && {
          url: masker.mask(waiting.url),
          opened: waiting.opened,
          code: waiting.code && masker.mask(waiting.code),
        },
      };
    },
    signIn: async ({ serverId }) =>
      (await signingIn()).signIn(workspace, await workspace.server(serverId), openBrowser).catch(unlessShown),
    async openSignIn({ serverId }) {
      const { waiting } = (await workspace.server(serverId)).authorization;
      if (!waiting) return;
      waiting.opened = true;
      openBrowser(waiting.url);
      workspace.services.announce('authorizationChanged', { serverId });
    },
    async copySignInLink({ serverId }) {
      const { authorization, masker } = await workspace.server(serverId);
      if (authorization.waiting) await clipboard.writeText(masker.mask(authorization.waiting.url));
    },
    cancelSignIn: async ({ serverId }) => (await workspace.server(serverId)).authorization.waiting?.cancel(),
    refreshTokens: async ({ serverId }) =>
      (await signingIn()).refreshTokens(await workspace.server(serverId)).catch(unlessShown),
    signOut: async ({ serverId }) => (await signingIn()).signOut(await workspace.server(serverId)).catch(unlessShown),
  };
}
