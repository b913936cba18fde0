// The hosts that a reviewer marked "Not expected" for a saved server's secrets.
import type { SecretRoute } from '../../shared/audit.ts';
import { routeOf } from '../../shared/audit-verdict.ts';
import { isOneHost } from '../base/host-rules.ts';
import { auditRecords } from './audit-records.ts';

export interface RefusedRoute extends SecretRoute {
  /** The last audit saw the server try it. */
  isTried?: boolean;
}

export function refusedRoutes(dataFolder: string, serverId: string, warn: (message: string) => void): RefusedRoute[] {
  const { answers = [], last, stopped } = auditRecords(dataFolder, warn).find(serverId) ?? {};
  const sent = [last, stopped].flatMap((run) => run?.report.findings ?? []).filter(({ rule }) => rule === 'sent');
  return answers
    .filter(({ expected }) => !expected)
    .map(({ name, host }) => ({
      name,
      host,
      isTried: sent.map(routeOf).some((route) => route.name === name && isOneHost(route.host, host)),
    }));
}
