import type { RESULT_REQUESTS } from '../../../shared/requests/results.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function resultHandlers(_context: HandlerContext): HandlersFor<typeof RESULT_REQUESTS> {
  return {};
}
