// What the window says of a running session.
import { CATALOG_LISTS } from '../../shared/catalog.ts';
import { clip } from '../../shared/format.ts';
import type { SessionFacts } from '../../shared/servers.ts';
import { LISTS, type Session } from '../protocol/session.ts';
import { StdioTransport } from '../transports/stdio/stdio-transport.ts';
import type { Connection } from '../connections/connection.ts';

export function sessionFacts(connection: Connection, session: Session, mask: (text: string) => string): SessionFacts {
  const { transport } = session.peer;
  const { name, version } = session.details.serverInfo;
  const target = connection.plan?.target;
  const http = target && 'http' in target ? target.http : undefined;
  const sessionId = connection.streamable?.sessionId;
  return {
    transport: transport.kind,
    autoDetected: http?.transportMode === 'autoDetect' && !http.knownSessionId,
    revision: session.details.negotiatedProtocolVersion,
    server: clip(mask([name, version].filter((part) => typeof part === 'string').join(' ')), 80),
    sessionId,
    pid: transport instanceof StdioTransport ? transport.pid : undefined,
    resumed: http?.knownSessionId !== undefined,
    unreachable: connection.streamable?.unreachable ?? false,
    confinedTo: target && 'stdio' in target ? target.stdio.sandbox?.allowHosts.map(mask) : undefined,
    declaresTools: session.declares('tools'),
    lists: CATALOG_LISTS.filter((kind) => session.declares(LISTS[kind].capability)),
    tasks: session.takesTasks ? 'asked' : session.hasTasks ? 'given' : undefined,
    cancelsTasks: session.cancelsTasks,
    subscribes: session.declares('resources', 'subscribe'),
    completes: session.completes,
  };
}
