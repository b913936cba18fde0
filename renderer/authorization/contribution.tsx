import type { ServerState } from '../../shared/servers.ts';
import { onDemand } from '../ui/on-demand.tsx';
import type { Contribution } from '../workbench/contribution.ts';
import { runFlow, showAuthorization, usesOAuth } from './authorization-store.ts';
import { SignInBanner } from './SignInBanner.tsx';

const AuthorizationTab = onDemand(async () => ({ default: (await import('./AuthorizationTab.tsx')).AuthorizationTab }));

const canSignIn = ({ profile }: ServerState): boolean => profile.transport === 'http' && !profile.demo;

export const contribution: Contribution = {
  tabs: [
    {
      id: 'authorization',
      label: 'Authorization',
      rank: 55,
      appliesTo: canSignIn,
      View: AuthorizationTab,
    },
  ],
  ServerBanner: ({ server }) => canSignIn(server) && <SignInBanner key={server.profile.id} server={server} />,
  commands(server) {
    if (!server || !canSignIn(server)) return [];
    const { id } = server.profile;
    const signedIn = [
      { title: 'Refresh the access token', run: () => runFlow(id, 'refreshTokens') },
      { title: 'Show the tokens', run: () => showAuthorization(id, 'tokens') },
      { title: 'Sign out', run: () => runFlow(id, 'signOut') },
    ];
    return [
      { title: 'Sign in with OAuth', run: () => runFlow(id, 'signIn') },
      { title: 'Edit the OAuth settings', run: () => showAuthorization(id, 'settings') },
      ...(usesOAuth(server.profile) ? signedIn : []),
    ].map((command) => ({ ...command, group: server.name }));
  },
};
