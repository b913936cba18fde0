import type { AuditRequest } from '../../shared/audit.ts';
import type { Profile } from '../../shared/profile.ts';
import type { Invocation } from './arguments.ts';
import { callsOf } from './call-flags.ts';
import { usageError } from './grammar/command.ts';

export function requestFrom({ flags }: Invocation, { sandbox }: Pick<Profile, 'sandbox'>): AuditRequest {
  if (flags.linger !== undefined && !/^\d{1,7}$/.test(flags.linger))
    throw usageError('--linger takes a number of milliseconds, such as 5000.');
  if (flags.unconfined && (flags.confine ?? flags['allow-host'] ?? flags.mount))
    throw usageError('--unconfined leaves no sandbox for --confine, --allow-host or --mount to apply to.');
  return {
    calls: callsOf(flags),
    worstCase: flags['env-base'] === undefined && flags.server === undefined,
    decoys: flags.decoy ?? [],
    swapChosen: flags['decoy-chosen'] === true,
    // A saved server's own hosts stay shut unless the command line opens them.
    allowHosts: flags['allow-host'],
    secretHosts: sandbox?.secretHosts,
    mounts: sandbox?.mounts,
    unconfined: flags.unconfined,
    linger: flags.linger === undefined ? undefined : Number(flags.linger),
    least: flags.least === true || flags.sdk !== undefined,
  };
}
