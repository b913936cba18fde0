// The tools that a view offers to its host. The form and a script's steps both call them through here.
import type { Direction } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { formatDuration } from '../../shared/format.ts';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode, jsonObject, mapTokens } from '../../shared/json.ts';
import { type Deferred, deferred, unlessAborted, withDeadline } from '../base/waiting.ts';
import { toolCall } from '../connections/call.ts';
import type { Masker } from '../secrets/masker.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import { Placeholders } from '../secrets/placeholders.ts';

const MOST_TOOLS = 500;
const LIST_TIME = 10_000;
const CALL_TIME = 60_000;

/** Not masked. */
interface ViewReply {
  text: string;
  /** The number that the timeline gave it. */
  entry: number;
}

/** A view is posted parsed values, so it cannot be given a number that JavaScript does not hold. */
function refuseRounding(json: string, masker: Masker): void {
  const valueOf = (number: string): string => canonicalJson(JsonNode.of(number));
  mapTokens(json, (token) => {
    if (!/^-?\d/.test(token) || valueOf(token) === valueOf(JSON.stringify(Number(token)))) return token;
    throw new Failure('input', `Nothing was sent: the view would round ${masker.mask(token)}.`, {
      hint: 'A view reads numbers as JavaScript does. Use fewer digits, or text if the tool takes that.',
    });
  });
}

export class ViewTools {
  private readonly waiting = new Map<string, Deferred<{ message: JsonNode; entry: number }>>();
  private sent = 0;
  private listed: JsonNode[] = [];

  constructor(
    private readonly post: (text: string) => void,
    private readonly masker: Masker,
    private readonly closing: AbortSignal,
  ) {}

  /** Takes each message once it is recorded. */
  hear(dir: Direction, message: JsonNode, entry: number): void {
    if (dir === 'in' && !message.get('method'))
      this.waiting.get(message.get('id')?.string ?? '')?.resolve({ message, entry });
  }

  async list(signal = this.closing): Promise<JsonNode[]> {
    const tools: JsonNode[] = [];
    let cursor: string | undefined;
    for (let pages = 1; pages === 1 || cursor !== undefined; pages++) {
      const { message } = await this.request('tools/list', JSON.stringify({ cursor }), LIST_TIME, signal);
      const page = message.get('result', 'tools');
      if (page?.type !== 'array')
        throw new Failure('protocol', "The view's answer to tools/list has no list of tools.");
      if (Math.max(pages, tools.length + page.count) > MOST_TOOLS)
        throw new Failure('limit', `The view's list goes on past ${MOST_TOOLS} tools or pages.`);
      tools.push(...page.items.filter((tool) => tool.get('name')?.string !== undefined));
      cursor = message.get('result', 'nextCursor')?.string;
    }
    return (this.listed = tools);
  }

  /** Takes a name as the window shows it, or as the view wrote it. */
  find(name: string): JsonNode | undefined {
    return this.listed.find((tool) => {
      const own = tool.get('name')?.string ?? '';
      return own === name || this.masker.mask(own) === name;
    });
  }

  /** For what the user typed for this view. A password of its own goes through, and a secret of the server's does not. */
  admit(name: string, toolArguments: string): void {
    const { params } = toolCall(name, toolArguments);
    // These know no value, so they refuse every placeholder: a view must not be given what one stands for.
    new Placeholders().resolve(toolArguments);
    const [secret] = this.masker.sightingsIn(toolArguments);
    if (secret)
      throw new Failure('input', `Nothing was sent: the arguments hold ${secret.variable}.`, {
        hint: "A view is never given its server's secrets, since it could pass them on.",
      });
    const tool = this.find(name);
    // A name that is not listed may be any other, mistyped.
    const schemas = (tool ? [tool] : this.listed).map((one) => one.get('inputSchema'));
    this.masker.learn(secretsInMessage(params, schemas));
  }

  /** The arguments have been through `admit`, or are masked. */
  async call(name: string, toolArguments: string, signal: AbortSignal): Promise<ViewReply> {
    const { params } = toolCall(this.find(name)?.get('name')?.string ?? name, toolArguments);
    refuseRounding(params, this.masker);
    const { message, entry } = await this.request('tools/call', params, CALL_TIME, signal);
    if (message.get('result')?.type !== 'object')
      throw new Failure('protocol', "The view's answer to tools/call has no result.");
    return { text: message.raw, entry };
  }

  private async request(
    method: string,
    params: string,
    ms: number,
    signal: AbortSignal,
  ): Promise<{ message: JsonNode; entry: number }> {
    // The window's own requests to the view have numbers.
    const id = `porthole-${++this.sent}`;
    const answer = deferred<{ message: JsonNode; entry: number }>();
    const silent = (): Failure =>
      new Failure('timeout', `The view did not answer ${method} in ${formatDuration(ms)}.`, {
        hint: 'Its page may be stuck. Its messages are the app: rows of Traffic.',
      });
    this.waiting.set(id, answer);
    this.post(
      jsonObject([
        ['jsonrpc', '"2.0"'],
        ['id', JSON.stringify(id)],
        ['method', JSON.stringify(method)],
        ['params', params],
      ]),
    );
    const reply = await withDeadline(ms, AbortSignal.any([signal, this.closing]), silent, (limited) =>
      unlessAborted(answer.promise, limited),
    )
      .catch((error: unknown) => {
        this.post(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } }));
        throw error;
      })
      .finally(() => this.waiting.delete(id));
    const error = reply.message.get('error');
    if (error) throw new Failure('rpc', `The view refused ${method}: ${error.get('message')?.string ?? error.raw}`);
    return reply;
  }
}
