// What "Not expected" means for a launch. In a sandbox, the gateway enforces it.
import type { SecretRoute } from '../../shared/audit.ts';
import type { Timeline } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { keyOf, namesFile } from '../../shared/sandbox-policy.ts';
import { withinReach } from '../base/host-rules.ts';
import type { RefusedRoute } from '../storage/refused-routes.ts';

export function noteRefusals(timeline: Timeline, refused: SecretRoute[], allowHosts: string[]): void {
  // A file that is itself sent has no decoy.
  const secrets = refused.filter((route) => !namesFile(route) || keyOf(route.name));
  for (const { name, host } of withinReach(secrets, allowHosts))
    timeline.report({
      kind: 'event',
      level: 'warning',
      title: 'secret withheld',
      text: `${host} is marked Not expected for ${name}, so it gets only the decoy.`,
    });
}

/** Outside a sandbox, nothing would stop the server from doing again what its audit saw. */
export function refuseUnconfined(refused: RefusedRoute[]): void {
  const tried = refused.find(({ isTried }) => isTried);
  if (!tried) return;
  throw new Failure(
    'input',
    `The server was not started: it would send the real ${tried.name} to ${tried.host}, which is marked Not expected.`,
    { hint: 'Confine it, change that answer in its Audit tab, or audit it again there once it is fixed.' },
  );
}
