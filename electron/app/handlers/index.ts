import type { Handlers } from '../ipc.ts';
import type { HandlerContext } from './context.ts';
import { appearanceHandlers } from './appearance.ts';
import { auditHandlers } from './audit.ts';
import { authorizationHandlers } from './authorization.ts';
import { chatHandlers } from './chat.ts';
import { checkHandlers } from './checks.ts';
import { scriptHandlers } from './scripts.ts';
import { debuggingHandlers } from './debugging.ts';
import { featureHandlers } from './features.ts';
import { fuzzHandlers } from './fuzz.ts';
import { hostHandlers } from './hosts.ts';
import { tapHandlers } from './tap.ts';
import { reloadHandlers } from './reload.ts';
import { resultHandlers } from './results.ts';
import { serverHandlers } from './servers.ts';
import { trafficHandlers } from './traffic.ts';
import { undoHandlers } from './undo.ts';

export function createHandlers(context: HandlerContext): Handlers {
  return {
    ...serverHandlers(context),
    ...appearanceHandlers(context),
    ...featureHandlers(context),
    ...trafficHandlers(context),
    ...auditHandlers(context),
    ...resultHandlers(context),
    ...chatHandlers(context),
    ...checkHandlers(context),
    ...fuzzHandlers(context),
    ...authorizationHandlers(context),
    ...hostHandlers(context),
    ...tapHandlers(context),
    ...undoHandlers(context),
    ...reloadHandlers(context),
    ...debuggingHandlers(context),
    ...scriptHandlers(context),
  };
}
