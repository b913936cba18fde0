import type { HOST_REQUESTS } from '../../../shared/requests/hosts.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function hostHandlers(_context: HandlerContext): HandlersFor<typeof HOST_REQUESTS> {
  return {};
}
