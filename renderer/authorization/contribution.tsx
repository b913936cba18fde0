import { onDemand } from '../ui/on-demand.tsx';
import type { Contribution } from '../workbench/contribution.ts';
import { canSignIn, runFlow, showAuthorization, takeOffer, usesOAuth } from './authorization-store.ts';
import { SignInBanner } from './SignInBanner.tsx';

const AuthorizationTab = onDemand(async () => ({ default: (await import('./AuthorizationTab.tsx')).AuthorizationTab }));

export const contribution: Contribution = {
  tabs: [
    {
      id: 'authorization',
      label: 'Authorization',
      rank: 55,
      appliesTo: ({ profile }) => canSignIn(profile),
      View: AuthorizationTab,
    },
  ],
  ServerBanner: ({ server }) => canSignIn(server.profile) && <SignInBanner key={server.profile.id} server={server} />,
  commands(server) {
    if (!server || !canSignIn(server.profile)) return [];
    const { id } = server.profile;
    const signedIn = [
      { title: 'Refresh the access token', run: () => runFlow(id, 'refreshTokens') },
      { title: 'Show the tokens', run: () => showAuthorization(id, 'tokens') },
      { title: 'Sign out', run: () => runFlow(id, 'signOut') },
    ];
    const offer = server.problem?.offer;
    return [
      ...(offer && Object.keys(offer.settings).length > 0
        ? [{ title: offer.label, run: () => takeOffer(id, offer) }]
        : []),
      { title: 'Sign in with a device code', run: () => takeOffer(id, { settings: { grant: 'device_code' } }) },
      { title: 'Sign in with OAuth', run: () => runFlow(id, 'signIn') },
      { title: 'Edit the OAuth settings', run: () => showAuthorization(id, 'settings') },
      ...(usesOAuth(server.profile) ? signedIn : []),
    ].map((command) => ({ ...command, group: server.name }));
  },
};
