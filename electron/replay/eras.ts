// Dresses a recorded result for a client of either era, whichever era it was recorded in.
import { JsonNode, jsonObject, withMembers } from '../../shared/json.ts';
import { isLegacy, MODERN_REVISION, NEWEST_LEGACY_REVISION, REVISIONS } from '../../shared/revisions.ts';
import { SERVER_INFO_KEY, serverInfoIn } from '../../shared/summary.ts';
import { type Exchange, isListing, type Recording } from '../capture/recording.ts';
import { withValidBase64 } from './masked-bytes.ts';

const MODERN_MEMBERS = new Set(['resultType', 'ttlMs', 'cacheScope']);

const TASKS_EXTENSION = 'io.modelcontextprotocol/tasks';
const LEGACY_TASKS = '{"list":{},"cancel":{},"requests":{"tools":{"call":{}}}}';

export type Outcome = ['result' | 'error', string];

export function refused(code: number, message: string): Outcome {
  return ['error', JSON.stringify({ code, message })];
}

export function revisionAskedIn(params: JsonNode | undefined): string | undefined {
  return params?.get('_meta', 'io.modelcontextprotocol/protocolVersion')?.string;
}

export function resultForEra(method: string, result: JsonNode, modern: boolean): string {
  if (result.type !== 'object' || modern === result.members.has('resultType')) return result.raw;
  if (!modern) {
    const kept = [...result.members].filter(([name]) => !MODERN_MEMBERS.has(name));
    return jsonObject(kept.map(([name, value]) => [name, value.raw]));
  }
  const added = new Map([['resultType', '"complete"']]);
  if (isListing(method) || method === 'resources/read' || method === 'server/discover')
    added.set('ttlMs', '0').set('cacheScope', '"private"');
  return withMembers(result.raw, added);
}

export function outcomeForEra(method: string, answer: JsonNode, modern: boolean): Outcome {
  const result = answer.get('result');
  return result
    ? ['result', resultForEra(method, withValidBase64(result), modern)]
    : ['error', answer.get('error')?.raw ?? 'null'];
}

/** In 2025-11-25 the client asks for a task. Later the server chooses, if the client can take one. */
export function getsTask(recording: Recording, exchange: Exchange, params: JsonNode | undefined): boolean {
  if (revisionAskedIn(params) === undefined)
    return (
      params?.get('task')?.type === 'object' &&
      JsonNode.of(capabilitiesOf(recording, 'initialize')).members.has('tasks')
    );
  const sides = [
    recording.handshake?.get('capabilities'),
    params?.get('_meta', 'io.modelcontextprotocol/clientCapabilities'),
  ];
  return exchange.task !== undefined && sides.every((side) => side?.get('extensions', TASKS_EXTENSION));
}

/** A capture of a resumed session has no handshake, so what it answered has to tell. */
function capabilitiesOf({ handshake, exchanges, tasks }: Recording, method: string): string {
  const used = ['tools', 'resources', 'prompts'].filter((name) =>
    exchanges.some(({ method }) => method.startsWith(`${name}/`)),
  );
  const declared = handshake?.get('capabilities')?.raw ?? jsonObject(used.map((name) => [name, '{}']));
  const lacksTasks = method === 'initialize' && tasks.size > 0 && !JsonNode.of(declared).get('tasks');
  return lacksTasks ? withMembers(declared, new Map([['tasks', LEGACY_TASKS]])) : declared;
}

export function handshakeResult(recording: Recording, method: string, params: JsonNode | undefined): string {
  const { handshake } = recording;
  const serverInfo = serverInfoIn(handshake)?.raw ?? JSON.stringify({ name: recording.name, version: 'recorded' });
  const members = new Map([['capabilities', capabilitiesOf(recording, method)]]);
  const instructions = handshake?.get('instructions');
  if (instructions) members.set('instructions', instructions.raw);
  if (method === 'initialize') {
    const offered = params?.get('protocolVersion')?.string;
    members.set('protocolVersion', JSON.stringify(isLegacy(offered) ? offered : NEWEST_LEGACY_REVISION));
    return jsonObject(members.set('serverInfo', serverInfo));
  }
  members.set('supportedVersions', JSON.stringify([MODERN_REVISION]));
  members.set('_meta', jsonObject([[SERVER_INFO_KEY, serverInfo]]));
  return resultForEra(method, JsonNode.of(jsonObject(members)), true);
}

export function unsupportedRevision(requested: string): string {
  const data = { supported: REVISIONS, requested };
  return JSON.stringify({ code: -32022, message: 'Unsupported protocol version', data });
}
