import type { CHECK_REQUESTS } from '../../../shared/requests/checks.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function checkHandlers(_context: HandlerContext): HandlersFor<typeof CHECK_REQUESTS> {
  return {};
}
