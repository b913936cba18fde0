import type { AuthorizationState, SignInPrompt } from '../oauth.ts';
import { server } from './fields.ts';

export const AUTHORIZATION_REQUESTS = {
  getAuthorization: server,
  getSignInPrompt: server,
  /** Turns OAuth on, signs in, and connects. */
  signIn: server,
  openSignIn: server,
  copySignInLink: server,
  cancelSignIn: server,
  refreshTokens: server,
  signOut: server,
};

export interface AuthorizationResults {
  getAuthorization: AuthorizationState;
  getSignInPrompt: SignInPrompt;
}
