// Which conversation an entry is part of. A tap's capture holds those of several clients at once.
import { headerIn, type HttpHalf } from '../../shared/entries.ts';
import { endpointName, sessionIdIn } from '../tap/tap-session-names.ts';
import type { Conversation } from './conversation.ts';
import { Recent } from './recent.ts';

export interface Client {
  conversation?: Conversation;
  /** Without a session, a client is known for the length of one HTTP request only. */
  hasSession: boolean;
}

export class Clients {
  private readonly byCarrier = new Recent<number | undefined, { client: Client; url?: string }>();
  private readonly bySession = new Recent<string, Client>();
  private readonly sessionless = new Recent<string | undefined, Conversation>();

  /** `via` is the entry of an HTTP request. */
  of(via: number | undefined): Client | undefined {
    const carrier = this.byCarrier.get(via);
    // A stream may outlast any number of requests.
    if (carrier) this.byCarrier.set(via, carrier);
    return carrier?.client;
  }

  requested(via: number, { method, url = '', headers }: HttpHalf): void {
    const id = sessionIdIn(headers);
    const client =
      id === undefined
        ? ((method === 'POST' ? this.bySession.get(`stream ${endpointName(url)}`) : undefined) ?? {
            hasSession: false,
            conversation: this.sessionless.get(headerIn(headers, 'mcp-protocol-version')),
          })
        : this.name(`id ${id}`, this.bySession.get(`id ${id}`) ?? { hasSession: true });
    this.byCarrier.set(via, { client, url });
  }

  responded(via: number | undefined, { headers }: HttpHalf): void {
    const [id, client] = [sessionIdIn(headers), this.of(via)];
    if (id !== undefined && client) this.name(`id ${id}`, client);
  }

  announced(via: number | undefined, endpoint: string): void {
    const carrier = this.byCarrier.get(via);
    if (carrier) this.name(`stream ${endpointName(endpoint, carrier.url)}`, carrier.client);
  }

  /** Later requests without a session are told only by their revision, so they join its newest conversation. */
  opened({ hasSession }: Client, conversation: Conversation): void {
    if (hasSession) return;
    if (this.sessionless.get(conversation.revision)) conversation.shared = true;
    this.sessionless.set(conversation.revision, conversation);
  }

  private name(session: string, client: Client): Client {
    client.hasSession = true;
    this.bySession.set(session, client);
    return client;
  }
}
