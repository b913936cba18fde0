// Messages, replies and tool calls in turn, for the window and the command line alike.
import type { CallItem, ChatItem, ReplyItem, SentRequest } from '../../shared/chat.ts';
import { asFailure, Failure, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { type JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import { viewUriOf } from '../../shared/views.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { ConversationSecrets } from './conversation-secrets.ts';
import type { Endpoint } from './endpoint.ts';
import { askModel, type ModelReply } from './model.ts';
import { maskProse, type OfferedTool, offerTools, textOfResult, type ToolServer } from './tools.ts';
import type { Message, ModelCall } from './wire.ts';

const MOST_ROUNDS = 20;
const LONGEST_ARGUMENTS = 500_000;
/** Text is masked whole each time that it is shown, so it is shown only this often. */
const SHOWING_INTERVAL = 60;

export interface ToolResult {
  result: JsonNode;
  /** The run whose capture it was read from, if it is masked already. */
  maskedBy?: ServerRun;
}

/** What a conversation needs of the window or the terminal. */
export interface ChatHost {
  /** All that the servers have learned by now. */
  known: () => Promise<NamedSecret[]>;
  /** Told of the secrets in a reply's calls, before any of them is shown or made. */
  learn: (secrets: NamedSecret[]) => void | Promise<void>;
  servers: (signal: AbortSignal) => Promise<ToolServer[]>;
  approve: (item: CallItem, signal: AbortSignal) => Promise<boolean>;
  call: (tool: OfferedTool, toolArguments: string, item: CallItem, signal: AbortSignal) => Promise<ToolResult>;
  /** Keeps a request, and gives its number. */
  sent: (request: SentRequest) => number;
  changed: (item: ChatItem) => void;
}

interface Turn {
  endpoint: Endpoint;
  signal: AbortSignal;
  tools: OfferedTool[];
}

export class Conversation {
  readonly items: ChatItem[] = [];
  readonly secrets = new ConversationSecrets();
  private readonly messages: Message[] = [];
  /** For each item, what masks its texts again from how they were written. */
  private readonly remaskers: (() => void)[] = [];
  private secretsMasked = 0;

  constructor(private readonly host: ChatHost) {}

  /** Goes on until the model has answered. Gives its last reply, which holds any problem. */
  async send(text: string, endpoint: Endpoint, signal: AbortSignal, contexts: string[] = []): Promise<ReplyItem> {
    const turn: Turn = { endpoint, signal, tools: [] };
    await this.catchUp(endpoint);
    // One message, since some models take no two of the user's in a row.
    this.messages.push({ role: 'user', text: [...contexts, text].join('\n\n') });
    const masked = (): { text: string } => ({ text: maskProse(text, this.secrets.masker) });
    this.keepMasked(this.add({ kind: 'user', ...masked() }), masked);
    for (let round = 1; ; round++) {
      const item = this.add<ReplyItem>({ kind: 'reply', text: '', done: false });
      const calls = await this.reply(turn, item, round);
      if (calls.length === 0) return item;
      for (const call of calls) this.messages.push({ role: 'tool', id: call.id, ...(await this.perform(turn, call)) });
    }
  }

  /** Learns what the servers have learned meanwhile. */
  async catchUp({ key }: Partial<Endpoint> = {}): Promise<void> {
    this.secrets.learn(await this.host.known(), key);
    this.maskAgain();
  }

  private async reply(turn: Turn, item: ReplyItem, round: number): Promise<ModelCall[]> {
    const { host, messages } = this;
    const { endpoint, signal } = turn;
    const { masker } = this.secrets;
    let text = '';
    let showing: NodeJS.Timeout | undefined;
    const show = (): void => {
      showing = undefined;
      // The last word may be the start of a secret.
      const whole = text.slice(0, Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n'), text.length - 300) + 1);
      this.update(item, { text: masker.mask(whole) });
    };
    let reply: Partial<ModelReply> = {};
    let failure: unknown;
    try {
      signal.throwIfAborted();
      if (round > MOST_ROUNDS)
        throw new Failure('limit', `The model was still calling tools after ${MOST_ROUNDS} rounds.`, {
          hint: 'Ask for less at once. On the Chat page, another message lets it go on.',
        });
      const servers = await host.servers(signal);
      await this.catchUp(endpoint);
      turn.tools = offerTools(servers, masker);
      reply = await askModel(endpoint, {
        ...turn,
        masker,
        messages,
        onSent: (request) => this.update(item, { request: host.sent(request) }),
        onText(soFar) {
          text = soFar;
          showing ??= setTimeout(show, SHOWING_INTERVAL);
        },
      });
      await host.learn(this.secrets.learnFrom(reply.calls ?? [], turn.tools));
      if (!text.trim() && reply.calls?.length === 0)
        failure = new Failure('protocol', 'The model finished without a word.', { hint: 'Reword the message.' });
    } catch (error) {
      failure = error;
    }
    clearTimeout(showing);
    const { calls = [], tokens, unfinished = failure } = reply;
    const { mask } = masker;
    this.maskAgain();
    if (text.trim() || calls.length > 0) messages.push({ role: 'assistant', text, calls });
    this.update(item, {
      text: mask(text),
      done: true,
      tokens,
      problem: unfinished ? toProblem(unfinished, mask) : undefined,
    });
    this.keepMasked(item, () => ({ text: mask(text) }));
    return calls;
  }

  /** Gives what the model is told. Every call gets an answer, or providers reject the rest of the conversation. */
  private async perform(turn: Turn, { alias, toolArguments }: ModelCall): Promise<{ text: string; isError: boolean }> {
    const { signal, endpoint } = turn;
    const { secrets } = this;
    const { masker } = secrets;
    const tool = turn.tools.find((offered) => offered.alias === alias);
    const fault = toolArguments.length > LONGEST_ARGUMENTS ? 'is too long' : jsonObjectProblem(toolArguments);
    const masked = (): { toolArguments: string } => ({
      toolArguments: fault ? clip(masker.mask(toolArguments), 2000) : masker.maskJson(toolArguments),
    });
    const item = this.add<CallItem>({
      kind: 'call',
      serverId: tool?.server.id ?? '',
      server: masker.mask(tool?.server.name ?? ''),
      tool: clip(masker.mask(tool?.name ?? alias), 500),
      ...masked(),
      hasView: viewUriOf(tool?.definition) !== undefined,
      status: 'waiting',
    });
    this.keepMasked(item, masked);
    try {
      signal.throwIfAborted();
      if (!tool) throw new Failure('input', `The model called ${alias}, which is not a tool that it was offered.`);
      if (fault) throw new Failure('input', `The model's input for ${tool.name} ${fault}.`);
      const resolved = secrets.resolve(tool.server, toolArguments);
      if (!(await this.host.approve(item, signal))) {
        this.update(item, { status: 'refused' });
        return { text: 'The user did not allow this call, so it was not made.', isError: true };
      }
      this.update(item, { status: 'running' });
      secrets.noteSent(tool.server.id, resolved);
      const { result, maskedBy } = await this.host.call(tool, resolved, item, signal);
      await this.catchUp(endpoint);
      const isError = result.get('isError')?.raw === 'true';
      const text = textOfResult(secrets.noteResult(tool.server.id, result, maskedBy), masker);
      this.update(item, { status: isError ? 'tool error' : 'done' });
      return { text, isError };
    } catch (error) {
      await this.catchUp(endpoint);
      const problem = toProblem(error, masker.mask);
      const { code, message } = asFailure(error);
      if (tool && code === 'rpc' && !message.includes('[masked:')) secrets.noteGiven(tool.server.id, message);
      const wasSent = item.status === 'running' && problem.code !== 'input';
      const status = !wasSent ? 'not made' : signal.aborted ? 'stopped' : 'failed';
      this.update(item, { status, problem: signal.aborted ? undefined : problem });
      return { text: problem.message, isError: true };
    }
  }

  private keepMasked<Item extends ChatItem>(item: Item, masked: () => Partial<NoInfer<Item>>): void {
    this.remaskers.push(() => Object.assign(item, masked()));
  }

  /** A password in a message is known only once the model passes it to a tool. */
  private maskAgain(): void {
    const count = this.secrets.masker.known().length;
    if (count > this.secretsMasked) for (const remask of this.remaskers) remask();
    this.secretsMasked = count;
  }

  private add<Item extends ChatItem>(item: Item): Item {
    this.items.push(item);
    this.host.changed(item);
    return item;
  }

  private update<Item extends ChatItem>(item: Item, change: Partial<Item>): void {
    this.host.changed(Object.assign(item, change));
  }
}
