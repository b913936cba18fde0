// Builds the text and headers of what we send, in either era.
import packageJson from '../../package.json' with { type: 'json' };
import { compactJson, JsonNode, withMembers } from '../../shared/json.ts';
import { MODERN_REVISION, type Revision } from '../../shared/revisions.ts';
import type { Outgoing } from '../transports/transport.ts';
import { standardHeaders } from './mirrored-headers.ts';

export const CLIENT_INFO = { name: 'porthole', title: 'Porthole', version: packageJson.version };
const META_PREFIX = 'io.modelcontextprotocol/';

export interface Envelope {
  version?: Revision;
  capabilities?: object;
  /** Modern requests ask for logs one by one. */
  logLevel?: string;
}

interface Draft {
  id?: number;
  method: string;
  params?: string;
  progressToken?: number;
  headers?: Outgoing['headers'];
}

function metaFor(
  { id, progressToken }: Draft,
  { version, capabilities = {}, logLevel }: Envelope,
): Map<string, string> {
  const modern = version === MODERN_REVISION && id !== undefined;
  const envelope = modern
    ? { protocolVersion: version, clientInfo: CLIENT_INFO, clientCapabilities: capabilities, logLevel }
    : {};
  const fields: [string, unknown][] = [
    ...Object.entries(envelope).map(([name, value]): [string, unknown] => [META_PREFIX + name, value]),
    ['progressToken', progressToken],
  ];
  return new Map(
    fields.filter(([, value]) => value !== undefined).map(([name, value]) => [name, JSON.stringify(value)]),
  );
}

export function buildMessage(draft: Draft, envelope: Envelope): Outgoing {
  const { id, method } = draft;
  let params = draft.params && compactJson(draft.params);
  const meta = metaFor(draft, envelope);
  if (meta.size > 0) {
    // What the user wrote in `_meta` stands, so that any value can be tried on a server.
    const given = params ? JsonNode.of(params).get('_meta') : undefined;
    for (const [name, node] of given?.members ?? []) meta.set(name, node.raw);
    params = withMembers(params ?? '{}', new Map([['_meta', withMembers('{}', meta)]]));
  }
  const text = `{"jsonrpc":"2.0",${id === undefined ? '' : `"id":${id},`}"method":${JSON.stringify(method)}${params ? `,"params":${params}` : ''}}`;
  if (envelope.version !== MODERN_REVISION) return { text, value: { id, method }, headers: draft.headers };
  return {
    text,
    value: { id, method },
    modern: true,
    headers: { ...standardHeaders(method, params), ...draft.headers },
  };
}
