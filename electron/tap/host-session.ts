// Keeps a host's session going while the server behind it is replaced. It takes and gives whole lines.
import type { RpcMessage } from '../../shared/entries.ts';
import { isRecord, JsonNode, withMembers } from '../../shared/json.ts';
import { LISTEN } from '../protocol/peer.ts';
import { parseMessages } from '../transports/transport.ts';

const LISTS = ['tools', 'resources', 'prompts'];
const SUBSCRIPTION = 'io.modelcontextprotocol/subscriptionId';
const OWN_ID = 'porthole-reload-';
const INTERNAL_ERROR = -32603;

/** An id as it was written, since a long number would not survive parsing. */
const idIn = (text: string, ...path: string[]): string => JsonNode.of(text).get(...path)?.raw ?? 'null';

function withMember(node: JsonNode, [name = '', ...rest]: string[], json: string): string {
  const inner = node.get(name);
  if (rest.length > 0 && inner?.type !== 'object') return node.raw;
  return withMembers(node.raw, new Map([[name, inner && rest.length > 0 ? withMember(inner, rest, json) : json]]));
}

/** A host heeds a change only to a list that is said to change. */
function announcingChanges(greeting: string): string {
  return LISTS.reduce(
    (text, list) => withMember(JsonNode.of(text), ['result', 'capabilities', list, 'listChanged'], 'true'),
    greeting,
  );
}

export class HostSession {
  /** Absent while there is no server. */
  private toServer: ((line: string) => void) | undefined;
  /** What the host has said since a restart began. */
  private held: string[] | undefined = [];
  private whyDown = '';
  /** By id: the host's requests that the server has not answered, and its open subscriptions. */
  private readonly open = new Map<string, string>();
  private readonly listens = new Map<string, { text: string; acknowledged?: boolean }>();
  /** What a new server has to be told again, after the handshake. */
  private readonly settings = new Map<string, string>();
  private handshake: { request: string; lists: string[] } | undefined;
  private ownRequests = 0;
  private onReady: (() => void) | undefined;

  constructor(private readonly toHost: (line: string) => void) {}

  fromHost(line: string): void {
    if (this.held) return void this.held.push(line);
    for (const { text, value } of parseMessages(line)) this.noteFromHost(text, value);
    if (this.toServer) this.toServer(line);
    else this.failOpenRequests();
  }

  fromServer(line: string): void {
    const messages = parseMessages(line);
    const passed = messages.map(({ text, value }) => this.passFromServer(text, value));
    const [only] = passed;
    if (messages.length !== 1 || messages[0]?.batched) this.toHost(line);
    else if (only !== undefined) this.toHost(only);
  }

  /** The host's messages wait from now on. */
  hold(): void {
    this.held ??= [];
  }

  /** The server is gone. No call is repeated, since it may have been carried out. */
  lose(why: string): void {
    this.toServer = undefined;
    this.whyDown = why;
    this.onReady = undefined;
    this.failOpenRequests();
  }

  /** Lets the waiting messages through, to the server or to an error. */
  release(): void {
    const held = this.held ?? [];
    this.held = undefined;
    for (const line of held) this.fromHost(line);
  }

  /** Resolves once the new server knows what the old one knew. */
  async attach(toServer: (line: string) => void): Promise<void> {
    const { handshake } = this;
    this.toServer = toServer;
    const askAgain = (request: string): void =>
      toServer(withMembers(request, new Map([['id', `"${OWN_ID}${++this.ownRequests}"`]])));
    if (handshake) {
      await new Promise<void>((resolve) => {
        this.onReady = resolve;
        askAgain(handshake.request);
      });
      toServer('{"jsonrpc":"2.0","method":"notifications/initialized"}');
    }
    for (const request of this.settings.values()) askAgain(request);
    for (const { text } of this.listens.values()) toServer(text);
    for (const list of handshake?.lists ?? [])
      this.toHost(`{"jsonrpc":"2.0","method":"notifications/${list}/list_changed"}`);
    for (const [id, { text, acknowledged }] of this.listens)
      for (const list of LISTS)
        if (acknowledged && idIn(text, 'params', 'notifications', `${list}ListChanged`) === 'true')
          this.toHost(
            `{"jsonrpc":"2.0","method":"notifications/${list}/list_changed","params":{"_meta":{"${SUBSCRIPTION}":${id}}}}`,
          );
  }

  private noteFromHost(text: string, { id, method, params }: RpcMessage): void {
    const uri = isRecord(params) && typeof params.uri === 'string' ? params.uri : '';
    if (method === 'notifications/cancelled')
      for (const requests of [this.open, this.listens]) requests.delete(idIn(text, 'params', 'requestId'));
    if (method === undefined || id === undefined) return;
    if (method === LISTEN) return void this.listens.set(idIn(text, 'id'), { text });
    this.open.set(idIn(text, 'id'), text);
    if (method === 'logging/setLevel') this.settings.set(method, text);
    else if (method === 'resources/subscribe') this.settings.set(`watch ${uri}`, text);
    else if (method === 'resources/unsubscribe') this.settings.delete(`watch ${uri}`);
  }

  /** Gives what the host is to get, if anything. */
  private passFromServer(text: string, { id, method, result }: RpcMessage): string | undefined {
    if (method === 'notifications/subscriptions/acknowledged') return this.acknowledge(text);
    if (method !== undefined) return text;
    if (typeof id === 'string' && id.startsWith(OWN_ID)) {
      this.onReady?.();
      return undefined;
    }
    const key = idIn(text, 'id');
    const request = this.open.get(key);
    for (const requests of [this.open, this.listens]) requests.delete(key);
    const asked = request && JsonNode.of(request).get('method')?.string;
    if (!request || !isRecord(result) || (asked !== 'initialize' && asked !== 'server/discover')) return text;
    const capabilities = isRecord(result.capabilities) ? result.capabilities : {};
    if (asked === 'initialize') this.handshake = { request, lists: LISTS.filter((list) => list in capabilities) };
    return announcingChanges(text);
  }

  /** The host hears of it once, and with the changes that only the tap announces. */
  private acknowledge(text: string): string | undefined {
    const listen = this.listens.get(idIn(text, 'params', '_meta', SUBSCRIPTION));
    if (!listen) return text;
    if (listen.acknowledged) return undefined;
    listen.acknowledged = true;
    return LISTS.map((list) => ['params', 'notifications', `${list}ListChanged`])
      .filter((path) => idIn(listen.text, ...path) === 'true')
      .reduce((agreed, path) => withMember(JsonNode.of(agreed), path, 'true'), text);
  }

  private failOpenRequests(): void {
    const error = JSON.stringify({ code: INTERNAL_ERROR, message: this.whyDown });
    for (const id of this.open.keys()) this.toHost(`{"jsonrpc":"2.0","id":${id},"error":${error}}`);
    this.open.clear();
  }
}
