import type { AUTHORIZATION_REQUESTS } from '../../../shared/requests/authorization.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function authorizationHandlers(_context: HandlerContext): HandlersFor<typeof AUTHORIZATION_REQUESTS> {
  return {};
}
