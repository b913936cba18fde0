// The window's conversation with a model.
import { randomUUID } from 'node:crypto';
import type { AppContext, CallItem, ChatItem, ChatState, SentRequest } from '../../shared/chat.ts';
import { cancelled, Failure, toProblem } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import { deferred, unlessAborted } from '../base/waiting.ts';
import { toolCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import { ConversationSecrets } from '../models/conversation-secrets.ts';
import { Conversation, type ToolResult } from '../models/conversation.ts';
import { draftSample } from '../models/sampling.ts';
import { type OfferedTool, textOfResult, type ToolServer } from '../models/tools.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { ModelChoice } from './model-choice.ts';
import type { Workspace } from './workspace.ts';

const MOST_ITEMS = 1000;
const MOST_KEPT_CHARACTERS = 32_000_000;

export class Chat {
  readonly model: ModelChoice;
  private id = 0;
  private conversation: Conversation;
  private serverIds: string[] = [];
  private offered: string[] = [];
  /** The run that each call was made on, whose placeholders its App uses. */
  private readonly runs = new WeakMap<CallItem, ServerRun>();
  private turn: { stop: AbortController; ended?: Promise<unknown> } | undefined;
  private waiting: { item: CallItem; resolve: (approved: boolean) => void } | undefined;
  private allowed: ChatState['allowed'] = [];
  private readonly requests = new Map<number, SentRequest>();
  private lastRequest = 0;

  constructor(private readonly workspace: Workspace) {
    this.model = new ModelChoice(workspace);
    this.conversation = this.newConversation();
    workspace.onClose(() => this.stop());
  }

  get state(): ChatState {
    const { id, allowed, offered, conversation, turn } = this;
    // A call that needs no approval is never shown as waiting for one.
    const isShown = (item: ChatItem): boolean =>
      item.kind !== 'call' || item.status !== 'waiting' || item === this.waiting?.item;
    return {
      ...this.model.state,
      id,
      allowed,
      offered,
      items: conversation.items.filter(isShown),
      busy: turn !== undefined,
    };
  }

  async send(text: string, serverIds: string[], contexts: AppContext[] = []): Promise<void> {
    const endpoint = await this.model.endpoint();
    await this.conversation.catchUp(endpoint);
    if (this.turn) throw new Failure('state', 'The model is still answering.');
    if (this.conversation.items.length >= MOST_ITEMS)
      throw new Failure('limit', 'This chat is full.', { hint: 'Start a new one.' });
    this.serverIds = serverIds;
    this.offered = [...new Set([...this.offered, ...serverIds])];
    const stop = new AbortController();
    const ended = this.conversation
      .send(
        text,
        endpoint,
        stop.signal,
        contexts.flatMap((context) => this.describe(context)),
      )
      .catch((error: unknown) => this.workspace.notifyOf(error))
      .finally(() => {
        this.turn = undefined;
        this.changed();
      });
    this.turn = { stop, ended };
    this.changed();
  }

  async stop(): Promise<void> {
    this.turn?.stop.abort(cancelled());
    await this.turn?.ended;
  }

  async clear(): Promise<void> {
    await this.stop();
    this.id++;
    this.conversation = this.newConversation();
    this.allowed = [];
    this.offered = [];
    this.requests.clear();
    this.changed();
  }

  decide(position: number, decision: 'once' | 'always' | 'refuse'): void {
    const { waiting } = this;
    if (!waiting || waiting.item !== this.conversation.items[position]) return;
    const { serverId, server, tool } = waiting.item;
    if (decision === 'always') this.allowed.push({ serverId, server, tool });
    waiting.resolve(decision !== 'refuse');
  }

  disallow(serverId: string, tool: string): void {
    this.allowed = this.allowed.filter((one) => one.serverId !== serverId || one.tool !== tool);
    this.changed();
  }

  async sentRequest(number: number): Promise<SentRequest> {
    const request = this.requests.get(number);
    if (!request) throw new Failure('state', 'This request is no longer kept. The later ones repeat its messages.');
    await this.conversation.catchUp();
    return this.conversation.secrets.maskSent(request);
  }

  async draft(serverId: string, questionId: number): Promise<string> {
    const server = await this.workspace.server(serverId);
    const { params, signal } = server.questions.pending(questionId);
    const endpoint = await this.model.endpoint();
    const others = (await this.workspace.outboundMasker()).known();
    const secrets = new ConversationSecrets();
    const { masker } = secrets;
    // The server's own come first, so that they keep the names that the dialog shows.
    secrets.learn([...server.masker.known(), ...others]);
    secrets.noteGiven(serverId, params.raw);
    const draft = await draftSample(endpoint, params, masker, signal).catch((error: unknown) => {
      const { code, message, hint, evidence } = toProblem(error, masker.mask);
      throw new Failure(code, message, { hint, evidence });
    });
    server.questions.noteDraft(questionId, secrets.placeholdersOf({ id: serverId, tools: [] }));
    return draft;
  }

  changed(): void {
    this.workspace.services.announce('chatChanged');
  }

  /** It counts as a result of the App's server, so its placeholders can go back to that one alone. */
  private describe({ item: position, text }: AppContext): string[] {
    const { items, secrets } = this.conversation;
    const item = items[position];
    if (item?.kind !== 'call') return [];
    const given = JsonNode.of(JSON.stringify({ content: [{ type: 'text', text }] }));
    const held = secrets.noteResult(item.serverId, given, this.runs.get(item));
    return [
      `Context from the App of the tool ${item.tool}, not written by the user:\n${textOfResult(held, secrets.masker)}`,
    ];
  }

  private newConversation(): Conversation {
    const conversation = new Conversation({
      known: async () => (await this.workspace.outboundMasker()).known(),
      learn: (secrets) => this.teachServers(secrets),
      servers: () => this.servers(),
      approve: (item, signal) => this.approve(item, signal),
      call: (...call) => this.call(...call),
      sent: (request) => this.keep(request),
      changed: () => this.changed(),
    });
    this.workspace.chatSecrets = conversation.secrets;
    return conversation;
  }

  private servers(): Promise<ToolServer[]> {
    const offered = this.workspace.state.servers.filter(
      ({ profile, session }) => session && this.serverIds.includes(profile.id),
    );
    return Promise.all(
      offered.map(async ({ name, profile: { id } }) => {
        const { toolbox, catalog } = await this.workspace.server(id);
        await catalog.toolsListed;
        const tools = toolbox.summaries().map((tool) => JsonNode.of(toolbox.definition(tool.name)));
        return { id, name, tools };
      }),
    );
  }

  /** Each of them, since the same reply may pass a password to another server as ordinary text. */
  private async teachServers(secrets: NamedSecret[]): Promise<void> {
    for (const { profile } of secrets.length > 0 ? this.workspace.state.servers : [])
      if (this.serverIds.includes(profile.id)) (await this.workspace.server(profile.id)).masker.learn(secrets);
  }

  private async approve(item: CallItem, signal: AbortSignal): Promise<boolean> {
    if (this.allowed.some(({ serverId, tool }) => serverId === item.serverId && tool === item.tool)) return true;
    const { promise, resolve } = deferred<boolean>();
    this.waiting = { item, resolve };
    this.changed();
    return unlessAborted(promise, signal).finally(() => (this.waiting = undefined));
  }

  private async call(
    tool: OfferedTool,
    toolArguments: string,
    item: CallItem,
    signal: AbortSignal,
  ): Promise<ToolResult> {
    const server = await this.workspace.server(tool.server.id);
    const callId = randomUUID();
    const cancel = (): void => server.calls.cancel(callId);
    signal.addEventListener('abort', cancel);
    try {
      await server.whenConnected(callId);
      signal.throwIfAborted();
      const { run } = server.connected();
      this.runs.set(item, run);
      const outcome = await server.sendToolCall({ callId, name: tool.name, toolArguments });
      const { method, params } = toolCall(tool.name, toolArguments);
      item.answers = run.answers.of(method, params).map((answer) => run.masker.maskJson(answer));
      item.outcome = outcome;
      const result = server.resultOf(outcome);
      if (result) return { result, maskedBy: run };
      const { code = 'state', message = 'The result is no longer kept.', hint, evidence } = outcome.problem ?? {};
      throw new Failure(code, message, { hint, evidence });
    } finally {
      signal.removeEventListener('abort', cancel);
    }
  }

  private keep(request: SentRequest): number {
    this.requests.set(++this.lastRequest, request);
    let kept = 0;
    for (const [number, { body }] of [...this.requests].toReversed())
      if ((kept += body.length) > MOST_KEPT_CHARACTERS) this.requests.delete(number);
    return this.lastRequest;
  }
}
