// A server's last audit, which this tab draws on as the Audit tab does.
import type { ServerAudit } from '../../shared/requests/audit.ts';
import { ask } from '../bridge.ts';
import { showEntry, useTraffic } from '../traffic/traffic-store.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { act, refreshState, show, useApp } from '../workbench/app-store.ts';

export function useLastAudit(serverId: string): ReturnType<typeof useLoaded<ServerAudit>> {
  const version = useChangeCount('auditChanged', { serverId });
  return useLoaded(`${serverId} ${version}`, () => ask('getAudit', { serverId }));
}

/** After a restart, the audit's traffic is in an earlier capture. */
export async function showAuditEntry(serverId: string, entry: number): Promise<void> {
  const captureId = await act('findAuditCapture', { serverId });
  if (!captureId) return;
  await refreshState();
  if (useApp.getState().servers.some((server) => server.captureId === captureId))
    useTraffic.setState({ unfolded: true });
  else show('capture', captureId);
  await showEntry(captureId, entry);
}
