// Which servers a capture holds. A script with several names one in each entry. Commands that add to one file do not,
// so there each connection goes by the name in its handshake.
import { readableHead } from '../../shared/capture/rows.ts';
import { CONNECTION_BEGINS, CONNECTION_ENDS, type EntryHead } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { JsonNode, tryParseJson } from '../../shared/json.ts';
import { serverInfoIn } from '../../shared/summary.ts';
import type { Capture } from './capture.ts';

export const HANDSHAKES = new Set(['initialize', 'server/discover']);

export interface RecordedServer {
  name: string;
  /** The numbers of the entries that are its own without naming it, each stretch without its end. */
  stretches: [from: number, to: number][];
  /** An earlier Porthole ran it beside another in a script and named neither, so its stretches cannot be trusted. */
  isMixed?: boolean;
}

/** Without a server, every entry counts. */
export function isEntryOf(
  server: RecordedServer | undefined,
  entry: Pick<Partial<EntryHead>, 'n' | 'server'>,
): boolean {
  if (!server) return true;
  const { n = 0 } = entry;
  if (entry.server !== undefined) return entry.server === server.name;
  return server.stretches.some(([from, to]) => from <= n && n < to);
}

/** Undefined unless the entry is a handshake that succeeded. */
function nameGivenTo(capture: Capture, position: number): string | undefined {
  const reply = HANDSHAKES.has(capture.index.method(position) ?? '') ? capture.index.reply(position) : undefined;
  const line = reply === undefined ? '' : capture.line(reply);
  const result = tryParseJson(line) === undefined ? undefined : JsonNode.of(line).get('message', 'result');
  return result?.get('capabilities') && (serverInfoIn(result)?.get('name')?.string ?? capture.header.name);
}

/** In the order met. A connection without a handshake is taken to be of the server before it. */
export function recordedServers(capture: Capture): RecordedServer[] {
  capture.writer?.flush();
  const { index } = capture;
  const servers = new Map<string, RecordedServer['stretches']>();
  let current: { name: string; stretch: [number, number] } | undefined;
  let [hasEnded, isInScript] = [false, false];
  const mixed = new Set<string>();
  /** Where the connection began whose handshake is yet to come. */
  let began: number | undefined;
  for (let position = 0; position < index.count; position++) {
    const named = index.server(position);
    if (named !== undefined) {
      if (!servers.has(named)) servers.set(named, []);
      continue;
    }
    const kind = index.kind(position);
    const title = kind === 'event' ? (readableHead(capture.line(position)).title ?? '') : '';
    if (title === 'step') isInScript = true;
    else if (title && CONNECTION_ENDS.test(title)) hasEnded = true;
    else if (hasEnded && (CONNECTION_BEGINS.test(title) || kind === 'http' || kind === 'request'))
      [hasEnded, began] = [false, index.numbers.get(position)];
    const name = kind === 'request' ? nameGivenTo(capture, position) : undefined;
    if (name === undefined) continue;
    if (name !== current?.name) {
      const from = current ? (began ?? index.numbers.get(position)) : 0;
      if (current) current.stretch[1] = from;
      if (current && isInScript && began === undefined) mixed.add(current.name).add(name);
      current = { name, stretch: [from, Infinity] };
      servers.set(name, [...(servers.get(name) ?? []), current.stretch]);
    }
    began = undefined;
  }
  return Array.from(servers, ([name, stretches]) => ({ name, stretches, isMixed: mixed.has(name) }));
}

/** Undefined where the whole capture is of one server. Several are never read as one. */
export function chooseServer(capture: Capture, name: string | undefined): RecordedServer | undefined {
  const servers = recordedServers(capture);
  const chosen = servers.find((server) => server.name === name);
  if (servers.length <= 1 && (chosen || name === undefined)) return undefined;
  if (chosen?.isMixed)
    throw new Failure('storage', `${capture.path} does not say which server each entry is from.`, {
      hint: 'An earlier Porthole recorded it. Run the script again.',
    });
  if (chosen) return chosen;
  const names = servers.map((server) => server.name).join(', ');
  throw name === undefined
    ? new Failure('input', `${capture.path} holds ${servers.length} servers: ${names}.`, {
        hint: 'Choose one with --server NAME.',
      })
    : new Failure('input', `${capture.path} holds no server named "${name}".`, {
        hint: servers.length > 1 ? `There are: ${names}.` : 'It holds only one, so leave out --server.',
      });
}
