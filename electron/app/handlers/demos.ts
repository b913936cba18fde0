import type { DEMO_REQUESTS } from '../../../shared/requests/demos.ts';
import type { HandlerContext, HandlersFor } from './context.ts';

export function demoHandlers(_context: HandlerContext): HandlersFor<typeof DEMO_REQUESTS> {
  return {};
}
