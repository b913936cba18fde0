// The one way to ask a model. It uses the AI SDK's providers directly, since they give a call's arguments as text.
import type {
  LanguageModelV3,
  LanguageModelV3FinishReason,
  LanguageModelV3CallOptions,
  LanguageModelV3StreamPart,
} from '@ai-sdk/provider';
import type { SentRequest, Tokens } from '../../shared/chat.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { formatCount } from '../../shared/format.ts';
import { isRecord } from '../../shared/json.ts';
import { Masker } from '../secrets/masker.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { Endpoint } from './endpoint.ts';
import { Exchange } from './exchange.ts';
import type { OfferedTool } from './tools.ts';
import { type Message, type ModelCall, wireMessage, wireTool, withExactNumbers } from './wire.ts';

const MOST_MINUTES = 10;
const LONGEST_REPLY = 500_000;
const MOST_CALLS = 50;
/** Anthropic's API requires a limit. */
const ANTHROPIC_TOKENS = 8192;
/** Finish reasons that the library does not know. Others, such as `eos`, are a provider's word for a whole reply. */
const FAILED_FINISHES = new Set(['error', 'abort', 'insufficient_system_resource', 'pause_turn']);

export interface ModelRequest {
  messages: Message[];
  tools: OfferedTool[];
  masker: OutboundMasker;
  signal: AbortSignal;
  options?: Pick<LanguageModelV3CallOptions, 'maxOutputTokens' | 'temperature' | 'stopSequences' | 'toolChoice'>;
  onSent?: (request: SentRequest) => void;
  /** Gets all the text so far, not masked. */
  onText?: (text: string) => void;
}

export interface ModelReply {
  text: string;
  calls: ModelCall[];
  tokens: Tokens;
  /** Why the model stopped before it had finished. There are no calls then. */
  unfinished?: Failure;
}

async function load({ name, provider, url, key }: Endpoint, fetch: typeof globalThis.fetch): Promise<LanguageModelV3> {
  if (provider === 'anthropic') {
    const { createAnthropic } = await import('@ai-sdk/anthropic');
    // Given no key, the library would send one from the environment to any address.
    return createAnthropic({ baseURL: url, apiKey: key?.value ?? '', fetch })(name);
  }
  const { createOpenAICompatible } = await import('@ai-sdk/openai-compatible');
  return createOpenAICompatible({ name: 'model', baseURL: url, apiKey: key?.value, includeUsage: true, fetch })(name);
}

/** The library gives a chat completion's `refusal` as ordinary text. */
function refusalIn(chunk: unknown): string {
  const choice: unknown = isRecord(chunk) && Array.isArray(chunk.choices) && chunk.choices[0];
  const refusal = isRecord(choice) && isRecord(choice.delta) && choice.delta.refusal;
  return typeof refusal === 'string' ? refusal : '';
}

function brokenOff(error: unknown): Failure {
  const evidence = isRecord(error) && typeof error.message === 'string' ? error.message : messageOf(error);
  return new Failure('stream', "The model's reply broke off.", { hint: 'Try again.', evidence });
}

function whyUnfinished(
  { unified, raw = '' }: LanguageModelV3FinishReason,
  refusal: string,
  called: string[],
): Failure | undefined {
  const during = called.length > 0 ? ` Its call of ${called.join(', ')} was not made.` : '';
  if (refusal || unified === 'content-filter')
    return new Failure('protocol', `The model refused to answer.${during}`, {
      hint: "Reword the message. A tool's description or result can also set off a provider's filter.",
    });
  if (FAILED_FINISHES.has(raw)) return brokenOff(`The provider ended it with "${raw}".${during}`);
  if (unified !== 'length' && raw !== 'model_length') return undefined;
  return new Failure('limit', `The reply was cut off at the model's limit of tokens.${during}`, {
    hint: 'Ask for less at once, or in a shorter conversation.',
  });
}

async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  { tools, onText }: ModelRequest,
): Promise<ModelReply> {
  let [text, refusal] = ['', ''];
  const calls: ModelCall[] = [];
  for await (const part of stream) {
    if (part.type === 'error') throw brokenOff(part.error);
    if (part.type === 'raw') refusal += refusalIn(part.rawValue);
    if (part.type === 'text-delta') {
      text += part.delta;
      onText?.(text);
    }
    if (part.type === 'tool-call')
      calls.push({ id: part.toolCallId, alias: part.toolName, toolArguments: part.input.trim() || '{}' });
    if (text.length > LONGEST_REPLY || calls.length > MOST_CALLS)
      throw new Failure('limit', `A reply may have ${formatCount(LONGEST_REPLY)} characters and ${MOST_CALLS} calls.`);
    if (part.type !== 'finish' || part.finishReason.raw === undefined) continue;
    const called = calls.map(({ alias }) => tools.find((tool) => tool.alias === alias)?.name ?? alias);
    const unfinished = whyUnfinished(part.finishReason, refusal, called);
    const tokens = { input: part.usage.inputTokens.total, output: part.usage.outputTokens.total };
    return { text, calls: unfinished ? [] : calls, tokens, unfinished };
  }
  throw brokenOff('The stream ended before the model said that it had finished.');
}

export async function askModel(endpoint: Endpoint, request: ModelRequest): Promise<ModelReply> {
  const { messages, tools, masker, options, onSent } = request;
  const keys = endpoint.key ? [endpoint.key] : [];
  masker.learn(keys);
  for (const { text } of messages) masker.study(JSON.stringify(text));
  const deadline = AbortSignal.timeout(MOST_MINUTES * 60_000);
  const signal = AbortSignal.any([request.signal, deadline]);
  const exchange = new Exchange(endpoint, tools, signal);
  try {
    const model = await load(endpoint, (url, init) =>
      exchange.post(
        { url: url as string, body: withExactNumbers(init?.body as string) },
        new Headers(init?.headers),
        onSent,
      ),
    );
    signal.throwIfAborted();
    const { stream } = await model.doStream({
      ...options,
      maxOutputTokens: options?.maxOutputTokens ?? (endpoint.provider === 'anthropic' ? ANTHROPIC_TOKENS : undefined),
      prompt: messages.map((message) => wireMessage(message, masker)),
      tools: tools.map((tool) => wireTool(tool, masker)),
      includeRawChunks: true,
    });
    const reply = await readReply(stream, request);
    // The endpoint knows its key. As a placeholder, the key is refused on its way to a server.
    const { mask } = new Masker(keys);
    return { ...reply, calls: reply.calls.map((call) => ({ ...call, toolArguments: mask(call.toolArguments) })) };
  } catch (error) {
    request.signal.throwIfAborted();
    if (deadline.aborted) throw new Failure('timeout', `The model did not finish within ${MOST_MINUTES} minutes.`);
    throw exchange.failure ?? (error instanceof Failure ? error : brokenOff(error));
  } finally {
    await exchange.close();
  }
}
