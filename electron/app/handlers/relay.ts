import type { RELAY_REQUESTS } from '../../../shared/requests/relay.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function relayHandlers(_context: HandlerContext): HandlersFor<typeof RELAY_REQUESTS> {
  return {};
}
