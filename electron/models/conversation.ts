// Messages, replies and tool calls in turn, for the window and the command line alike.
import type { CallItem, ChatItem, ReplyItem, SentRequest } from '../../shared/chat.ts';
import { Failure, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { type JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import { viewUriOf } from '../../shared/views.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { Endpoint } from './endpoint.ts';
import { askModel, type ModelReply } from './model.ts';
import { maskProse, type OfferedTool, offerTools, textOfResult, type ToolServer } from './tools.ts';
import type { Message, ModelCall } from './wire.ts';

const MOST_ROUNDS = 20;
const LONGEST_ARGUMENTS = 500_000;
/** Text is masked whole each time that it is shown, so it is shown only this often. */
const SHOWING_INTERVAL = 60;

/** What a conversation needs of the window or the terminal. */
export interface ChatHost {
  /** Knows all that the servers have learned by now. */
  masker: () => Promise<OutboundMasker>;
  servers: (signal: AbortSignal) => Promise<ToolServer[]>;
  approve: (item: CallItem, signal: AbortSignal) => Promise<boolean>;
  /** Gives the tool's result. */
  call: (tool: OfferedTool, toolArguments: string, item: CallItem, signal: AbortSignal) => Promise<JsonNode>;
  /** Keeps a request, and gives its number. */
  sent: (request: SentRequest) => number;
  changed: (item: ChatItem) => void;
}

interface Turn {
  endpoint: Endpoint;
  signal: AbortSignal;
  masker: OutboundMasker;
  tools: OfferedTool[];
}

export class Conversation {
  readonly items: ChatItem[] = [];
  private readonly messages: Message[] = [];

  constructor(private readonly host: ChatHost) {}

  /** Goes on until the model has answered. Gives its last reply, which holds any problem. */
  async send(text: string, endpoint: Endpoint, signal: AbortSignal): Promise<ReplyItem> {
    const turn: Turn = { endpoint, signal, masker: await this.maskerFor(endpoint), tools: [] };
    this.messages.push({ role: 'user', text });
    this.add({ kind: 'user', text: maskProse(text, turn.masker) });
    for (let round = 1; ; round++) {
      const item = this.add<ReplyItem>({ kind: 'reply', text: '', done: false });
      const calls = await this.reply(turn, item, round);
      if (calls.length === 0) return item;
      for (const call of calls) this.messages.push({ role: 'tool', id: call.id, ...(await this.perform(turn, call)) });
    }
  }

  private async maskerFor({ key }: Endpoint): Promise<OutboundMasker> {
    const masker = await this.host.masker();
    if (key) masker.learn([key]);
    return masker;
  }

  private async reply(turn: Turn, item: ReplyItem, round: number): Promise<ModelCall[]> {
    const { host, messages } = this;
    const { endpoint, signal } = turn;
    let text = '';
    let showing: NodeJS.Timeout | undefined;
    const show = (): void => {
      showing = undefined;
      // The last word may be the start of a secret.
      const whole = text.slice(0, Math.max(text.lastIndexOf(' '), text.lastIndexOf('\n'), text.length - 300) + 1);
      this.update(item, { text: turn.masker.mask(whole) });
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
      turn.masker = await this.maskerFor(endpoint);
      turn.tools = offerTools(servers, turn.masker);
      reply = await askModel(endpoint, {
        ...turn,
        messages,
        onSent: (request) => this.update(item, { request: host.sent(request) }),
        onText(soFar) {
          text = soFar;
          showing ??= setTimeout(show, SHOWING_INTERVAL);
        },
      });
      if (!text.trim() && reply.calls?.length === 0)
        failure = new Failure('protocol', 'The model finished without a word.', { hint: 'Reword the message.' });
    } catch (error) {
      failure = error;
    }
    clearTimeout(showing);
    const { calls = [], tokens, unfinished = failure } = reply;
    const { mask } = turn.masker;
    if (text.trim() || calls.length > 0) messages.push({ role: 'assistant', text, calls });
    this.update(item, {
      text: mask(text),
      done: true,
      tokens,
      problem: unfinished ? toProblem(unfinished, mask) : undefined,
    });
    return calls;
  }

  /** Gives what the model is told. Every call gets an answer, or providers reject the rest of the conversation. */
  private async perform(turn: Turn, { alias, toolArguments }: ModelCall): Promise<{ text: string; isError: boolean }> {
    const { masker, signal } = turn;
    const tool = turn.tools.find((offered) => offered.alias === alias);
    const fault = toolArguments.length > LONGEST_ARGUMENTS ? 'is too long' : jsonObjectProblem(toolArguments);
    const item = this.add<CallItem>({
      kind: 'call',
      serverId: tool?.server.id ?? '',
      server: masker.mask(tool?.server.name ?? ''),
      tool: clip(masker.mask(tool?.name ?? alias), 500),
      toolArguments: fault ? clip(masker.mask(toolArguments), 2000) : masker.maskJson(toolArguments),
      hasView: viewUriOf(tool?.definition) !== undefined,
      status: 'waiting',
    });
    try {
      signal.throwIfAborted();
      if (!tool) throw new Failure('input', `The model called ${alias}, which is not a tool that it was offered.`);
      if (fault) throw new Failure('input', `The model's input for ${tool.name} ${fault}.`);
      if (!(await this.host.approve(item, signal))) {
        this.update(item, { status: 'refused' });
        return { text: 'The user did not allow this call, so it was not made.', isError: true };
      }
      this.update(item, { status: 'running' });
      const result = await this.host.call(tool, toolArguments, item, signal);
      const isError = result.get('isError')?.raw === 'true';
      const text = textOfResult(result, await this.maskerFor(turn.endpoint));
      this.update(item, { status: isError ? 'tool error' : 'done' });
      return { text, isError };
    } catch (error) {
      const problem = toProblem(error, (await this.maskerFor(turn.endpoint)).mask);
      const wasSent = item.status === 'running' && problem.code !== 'input';
      const status = !wasSent ? 'not made' : signal.aborted ? 'stopped' : 'failed';
      this.update(item, { status, problem: signal.aborted ? undefined : problem });
      return { text: problem.message, isError: true };
    }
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
