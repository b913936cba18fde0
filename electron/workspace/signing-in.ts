// What the Authorization tab shows and does for a saved server.
import type { Timeline } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { mapTexts } from '../../shared/map-texts.ts';
import { type AuthorizationState, hideTokens, type TokenFacts } from '../../shared/oauth.ts';
import { launchable } from '../connections/launch-plan.ts';
import { Authorizer } from '../transports/http/oauth/authorizer.ts';
import type { SavedServer } from './saved-server.ts';
import type { Workspace } from './workspace.ts';

/** Traffic has the whole of anything longer. */
const LONGEST_TEXT = 20_000;

async function authorizerOf(server: SavedServer, timeline: Timeline): Promise<Authorizer> {
  // Tokens can be seen and revoked with OAuth turned off, too.
  const plan = await server.plan({ ...server.profile, oauth: { ...server.profile.oauth, off: undefined } });
  const { target } = launchable(plan);
  server.masker.learn(plan.secrets);
  if (!('http' in target) || !target.http.oauth) throw new Failure('input', 'OAuth is for HTTP servers.');
  return new Authorizer(target.http, target.http.oauth, timeline, plan.machine);
}

/** It shares the token cache, and so any flow under way, with the connection. */
async function recordedAuthorizer(server: SavedServer): Promise<Authorizer> {
  return authorizerOf(server, (await server.recordTo()).run.timeline);
}

async function tokensOf(server: SavedServer): Promise<TokenFacts | undefined> {
  const learning: Timeline = {
    message: () => 0,
    report(report) {
      if (report.kind === 'secrets') server.masker.learn(report.secrets);
      return 0;
    },
  };
  // Invalid options are reported where they are edited.
  return (await authorizerOf(server, learning).catch(() => undefined))?.facts();
}

export async function describeAuthorization(workspace: Workspace, server: SavedServer): Promise<AuthorizationState> {
  const { masker, authorization, profile } = server;
  const facts = await tokensOf(server);
  return {
    signedIn: facts && hideTokens(facts, masker),
    kept: workspace.services.secrets.tokensOf(profile.id)?.sealed !== undefined,
    flows: mapTexts(authorization.flows, (text) => clip(masker.mask(text), LONGEST_TEXT)),
  };
}

export function signIn(
  workspace: Workspace,
  server: SavedServer,
  openBrowser: (url: string) => unknown,
): Promise<void> {
  const { authorization } = server;
  authorization.requested ??= signInAndConnect(workspace, server, openBrowser).finally(() => {
    authorization.requested = undefined;
  });
  return authorization.requested;
}

async function signInAndConnect(
  workspace: Workspace,
  server: SavedServer,
  openBrowser: (url: string) => unknown,
): Promise<void> {
  const { profile, authorization } = server;
  const wasOn = profile.oauth !== undefined && !profile.oauth.off;
  if (!wasOn) await workspace.save({ ...profile, oauth: { ...profile.oauth, off: undefined } });
  const hadTokens = (await tokensOf(server)) !== undefined;
  authorization.openAtOnce = openBrowser;
  try {
    // Connecting comes first, since only the server's challenge is sure to say where its metadata is.
    if (!hadTokens) await server.connect();
    if (!hadTokens && (!server.connection?.session || (await tokensOf(server)))) return;
    await (await recordedAuthorizer(server)).signIn();
    if (!hadTokens || !wasOn || !server.connection?.session) await server.connect();
  } finally {
    authorization.openAtOnce = undefined;
  }
}

export async function refreshTokens(server: SavedServer): Promise<void> {
  await (await recordedAuthorizer(server)).refresh();
}

/** For a server that is being removed. Its tokens may be from before it was switched to stdio. */
export async function signOutForGood(server: SavedServer): Promise<void> {
  server.profile = { ...server.profile, transport: 'http' };
  await signOut(server);
}

export async function signOut(server: SavedServer): Promise<void> {
  // First, while the token can still end the session.
  await server.connection?.disconnect('by you');
  await (await recordedAuthorizer(server)).signOut();
}
