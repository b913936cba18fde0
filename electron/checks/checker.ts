// Runs every check over a capture's lines. It reads the file, so nothing of it is in the way of the traffic.
import { CONNECTION_BEGINS, CONNECTION_ENDS, OBSERVED } from '../../shared/entries.ts';
import { closeSync, openSync, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import type { CheckReport } from '../../shared/checks.ts';
import type { HttpHalf } from '../../shared/entries.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';
import { LineSplitter } from '../base/line-splitter.ts';
import { isEntryOf, type RecordedServer } from '../capture/recorded-servers.ts';
import { type Client, Clients } from './clients.ts';
import { Conversation, PROBE } from './conversation.ts';
import { Findings, uncheckedFault } from './findings.ts';
import type { StoredEntry } from './stored-entry.ts';
import { type Reference, ToolCatalog } from './tool-catalog.ts';
import type { Listing } from './tool-diff.ts';
import { exchangeFaults, reportedFault } from './transport-rules.ts';

const CHUNK = 2 ** 18;
const MOST_CLIENTS = 1000;

export interface CheckerOptions {
  reference?: Reference;
  /** Keeps the findings of earlier connections. Otherwise a fault that was mended is gone after a restart. */
  everyConnection?: boolean;
  /** The byte of the file to start at. */
  from?: number;
  /** The one to check, of several in the capture. */
  server?: RecordedServer;
}

export class Checker {
  private findings = new Findings();
  private readonly catalog: ToolCatalog;
  /** The newest, and those of a tap's other clients. */
  private conversation: Conversation;
  private others: Conversation[] = [];
  private clients = new Clients();
  private messages = 0;
  private time = 0;
  private ended = false;
  private auditing = false;
  private droppedByUser = false;
  /** HTTP requests whose response has not begun, and those whose response was a refusal. By entry. */
  private readonly exchanges = new Map<number | undefined, HttpHalf>();
  private readonly refused = new Set<number | undefined>();
  private offset: number;
  private readonly decoder = new StringDecoder();
  private readonly lines = new LineSplitter(
    (line) => this.read(line),
    Infinity,
    () => {},
  );

  constructor(
    private readonly path: string,
    private readonly options: CheckerOptions = {},
  ) {
    this.offset = options.from ?? 0;
    this.catalog = new ToolCatalog(options.reference);
    this.conversation = new Conversation(this.findings, this.catalog);
  }

  get listing(): Listing | undefined {
    return this.catalog.listing;
  }

  get report(): CheckReport {
    const { findings, ...tools } = this.catalog.report;
    const { revision } = this;
    return { revision, messages: this.messages, ...Findings.merge(this.findings, findings), ...tools };
  }

  /** Reads what has been added to the file, for about `patience` milliseconds. Says whether it got to the end. */
  catchUp(patience = Infinity): boolean {
    const deadline = performance.now() + patience;
    const buffer = Buffer.allocUnsafe(CHUNK);
    const fd = openSync(this.path, 'r');
    try {
      for (let length; (length = readSync(fd, buffer, 0, CHUNK, this.offset)) > 0;) {
        this.offset += length;
        this.lines.push(this.decoder.write(buffer.subarray(0, length)));
        if (performance.now() > deadline) return false;
      }
    } finally {
      closeSync(fd);
    }
    this.expire();
    return this.catalog.examine(this.revision, deadline);
  }

  /** For a file that is whole, whose last line may lack its line end. */
  finish(): void {
    this.catchUp();
    this.read(this.lines.take());
    this.catchUp();
  }

  private get revision(): string | undefined {
    return this.conversation.revision ?? this.others.findLast(({ revision }) => revision)?.revision;
  }

  private read(line: string): void {
    const parsed = tryParseJson(line);
    if (!isRecord(parsed) || typeof parsed.n !== 'number') {
      if (line.trim() !== '' && !line.includes('"porthole"'))
        this.findings.add(uncheckedFault('the capture', 'a line is damaged'));
      return;
    }
    try {
      this.check(parsed as unknown as StoredEntry, line);
    } catch (error) {
      this.findings.add({ ...uncheckedFault('an entry', error), entry: parsed.n });
    }
  }

  private check(entry: StoredEntry, line: string): void {
    const { kind, dir, title, note } = entry;
    if (!isEntryOf(this.options.server, entry)) return;
    // An audit runs the server under conditions that are meant to break it.
    if (entry.by === 'audit') return;
    // Older captures mark only its start and its end.
    if (title === 'audit started' || title === 'audit finished') this.auditing = title === 'audit started';
    if (this.auditing || note === 'app' || note === 'duplicate' || note === OBSERVED || entry.exchange?.oauth) return;
    const client = this.clients.of(entry.via);
    if (this.ended && (CONNECTION_BEGINS.test(title ?? '') || (dir === 'out' && kind !== 'event'))) this.startOver();
    else if (dir === 'out' && client && this.options.everyConnection) this.admit(client, entry.method);
    else if (dir === 'out' && entry.method === 'initialize' && this.conversation.revision !== undefined)
      this.startOver();
    this.time = entry.t;
    if (isRecord(entry.message)) {
      if (dir === 'out') {
        this.droppedByUser = false;
        this.conversationOf(entry.via).sent(entry);
      } else this.received(entry, line, client);
    } else if (Array.isArray(entry.exchange?.headers)) this.exchange(entry, entry.exchange);
    else if (typeof entry.text === 'string') this.event(entry, entry.text);
  }

  /** A client that opens a conversation over HTTP ends nobody else's. */
  private admit(client: Client, method: string | undefined): void {
    const { taken, revision } = this.conversation;
    const probes = method === PROBE && !client.conversation && revision !== MODERN_REVISION;
    if (taken && (method === 'initialize' || probes)) {
      if (this.others.push(this.conversation) > MOST_CLIENTS) this.others.shift()?.expire(this.time);
      this.conversation = new Conversation(this.findings, this.catalog);
    }
    if (method === 'initialize' || !client.conversation) client.conversation = this.conversation;
  }

  private conversationOf(via: number | undefined): Conversation {
    return this.clients.of(via)?.conversation ?? this.conversation;
  }

  private received(entry: StoredEntry, line: string, client: Client | undefined): void {
    const conversation = this.conversationOf(entry.via);
    const { revision } = conversation;
    this.messages++;
    // Without a session, each POST meets a server that counts its own requests afresh.
    conversation.received(entry, line, client?.hasSession === false ? entry.via : undefined);
    if (client && conversation.revision !== revision) this.clients.opened(client, conversation);
  }

  /** On a live connection, the request's own time limit decides. */
  private expire(): void {
    if (this.options.everyConnection) for (const one of [...this.others, this.conversation]) one.expire(this.time);
  }

  private startOver(): void {
    this.expire();
    if (!this.options.everyConnection) [this.findings, this.messages] = [new Findings(), 0];
    this.ended = false;
    this.exchanges.clear();
    this.refused.clear();
    this.catalog.startOver();
    [this.others, this.clients] = [[], new Clients()];
    this.conversation = new Conversation(this.findings, this.catalog);
  }

  private exchange({ kind, n, re }: StoredEntry, half: HttpHalf): void {
    if (kind === 'http') {
      this.clients.requested(n, half);
      return void this.exchanges.set(n, half);
    }
    this.clients.responded(re, half);
    const request = this.exchanges.get(re);
    this.exchanges.delete(re);
    // A status of 0 stands for a failure of the network.
    if (!half.status || half.status >= 300) this.refused.add(re);
    if (!request) return;
    for (const fault of exchangeFaults(request, half, this.conversationOf(re).revision !== undefined))
      this.findings.add({ ...fault, entry: re });
  }

  private event(entry: StoredEntry, text: string): void {
    const { n, re, title = '', level, via } = entry;
    // The body of a refusal need not be a message.
    const fault = via !== undefined && this.refused.has(via) ? undefined : reportedFault(entry);
    if (fault) this.findings.add({ ...fault, entry: n });
    if (title === 'endpoint') this.clients.announced(via, text);
    if (CONNECTION_ENDS.test(title)) this.ended = true;
    if (title === 'sent as typed' || title === 'resuming session') this.conversation.partial = true;
    if (title === 'stream dropped') this.droppedByUser = /^by (you|the script)/.test(text);
    if (re === undefined) return;
    this.conversation.ended(re, (carrier) => {
      const neverTaken = carrier !== undefined && this.refused.has(carrier);
      return level !== 'error' || neverTaken || this.droppedByUser ? undefined : text.replace(/^\S+: /, '');
    });
  }
}
