// An `ask` step: how often a model picks the expected tool and fills it rightly.
import { describeTokens, type Tokens } from '../../shared/chat.ts';
import { noteEvent } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { clip, oneLine } from '../../shared/format.ts';
import { canonicalJson, followPath } from '../../shared/json-paths.ts';
import { JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { Step, StepOutcome } from '../../shared/scripts.ts';
import { ConversationSecrets } from '../models/conversation-secrets.ts';
import { endpointOf } from '../models/endpoint.ts';
import { askModel, type ModelReply } from '../models/model.ts';
import { type OfferedTool, offerTools, textOfResult, type ToolServer } from '../models/tools.ts';
import type { Message, ModelCall } from '../models/wire.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { ScriptConnections } from './script-connections.ts';

/** Makes the step's one call, and gives its result. */
type MakeCall = (toolArguments: string) => Promise<JsonNode | undefined>;

/**
 * The model's text, if it has all that is expected, with a secret's value where it gave the placeholder that it knows
 * the secret by. Any object may have more members.
 */
function filledIn(given: JsonNode | undefined, expected: JsonNode, masked: JsonNode | undefined): string | undefined {
  if (!given) return undefined;
  if (!expected.isContainer) {
    if (canonicalJson(given) === canonicalJson(expected)) return given.raw;
    return masked && canonicalJson(given) === canonicalJson(masked) ? expected.raw : undefined;
  }
  if (given.type !== expected.type || (given.type === 'array' && given.count !== expected.count)) return undefined;
  const replaced = new Map<JsonNode['key'], string>();
  for (const child of expected.children()) {
    const own = followPath(given, [child.key]);
    const text = filledIn(own, child, masked && followPath(masked, [child.key]));
    if (text === undefined) return undefined;
    if (text !== own?.raw) replaced.set(child.key, text);
  }
  if (replaced.size === 0) return given.raw;
  const members = Array.from(given.children(), ({ key, raw }) => [String(key), replaced.get(key) ?? raw] as const);
  return given.type === 'array' ? `[${members.map(([, text]) => text).join(',')}]` : jsonObject(members);
}

/** The arguments to send, or undefined if the model's are not the expected ones. */
export function argumentsToSend(given: string, expected: string, masker: OutboundMasker): string | undefined {
  if (jsonObjectProblem(given)) return undefined;
  return filledIn(JsonNode.of(given), JsonNode.of(expected), JsonNode.of(masker.maskJson(expected)));
}

export class ModelTries {
  private tools: OfferedTool[] = [];
  private readonly tokens: Tokens[] = [];
  private readonly secrets = new ConversationSecrets();

  constructor(
    private readonly connections: ScriptConnections,
    private readonly servers: ToolServer[],
    private readonly step: Step,
    private readonly signal: AbortSignal,
  ) {}

  /** The prompt may quote an earlier step's result, and what is masked in that can go back to the server that gave it. */
  noteResult(server: string, result: JsonNode): void {
    this.secrets.noteGiven(server, result.get('structuredContent')?.raw ?? '');
    this.secrets.noteResult(server, result);
  }

  /** No try makes a call. If enough hold, the first of them is carried out. Gives a report, masked. */
  async run(
    makeCall: MakeCall,
    onTry: (done: number, tries: number) => void,
  ): Promise<Pick<StepOutcome, 'remark' | 'answer'>> {
    const { servers, step } = this;
    const { tries = 1, atLeast = tries } = step;
    const { mask } = this.connections.setup.masker;
    const { masker } = this.secrets;
    await this.catchUp();
    this.tools = offerTools(servers, masker);
    const wanted = this.tools.find(({ name, server }) => name === step.tool && server.id === step.server);
    if (!wanted) throw new Failure('input', `${step.server} offers a model no tool named ${step.tool}.`);
    const question: Message = { role: 'user', text: step.subject };
    const held: { call: ModelCall; json: string }[] = [];
    const missed: string[] = [];
    for (let done = 0; done < tries; done++) {
      onTry(done, tries);
      const reply = await this.ask([question], `Try ${done + 1} of ${tries}`);
      const [fitting] = reply.calls.flatMap((call) => {
        const json = call.alias === wanted.alias && argumentsToSend(call.toolArguments, step.arguments, masker);
        return json ? { call, json } : [];
      });
      if (fitting) held.push(fitting);
      else missed.push(`Try ${done + 1} ${this.describe(reply)}`);
    }
    // Cut only now, since a later try may have shown that an earlier one holds a password.
    const misses = missed.map((miss) => oneLine(clip(mask(miss), 200)));
    const score = `The model called ${wanted.name} as expected in ${held.length} of ${tries} ${tries === 1 ? 'try' : 'tries'}`;
    const [first] = held;
    if (!first || held.length < atLeast)
      throw new Failure('protocol', `${score}, but the step needs ${atLeast}. ${misses[0]}`, {
        hint: "Make the tool's description or the prompt clearer. The model is told nothing of earlier steps, unless the prompt has ${step:ID.PATH}.",
        evidence: misses.length > 1 ? misses.join('\n') : undefined,
      });
    const { call, json } = first;
    const result = (await makeCall(this.secrets.resolve(wanted.server, json))) ?? JsonNode.of('{}');
    // The call may have brought new secrets.
    await this.catchUp();
    const [text, isError] = [textOfResult(result, masker), result.get('isError')?.raw === 'true'];
    const last = await this.ask(
      [question, { role: 'assistant', text: '', calls: [call] }, { role: 'tool', id: call.id, text, isError }],
      'With the result',
    ).catch((error: unknown) => {
      if (!(error instanceof Failure) || this.signal.aborted) throw error;
      // Whoever runs the step again has to know that its call took effect.
      throw new Failure(error.code, `${score}, and the call was made. ${error.message}`, error.details);
    });
    const opening = `${score} (${describeTokens(this.tokens)}). It then`;
    if (last.calls.length > 0) return { remark: `${opening} asked for another call, which was not made.` };
    if (last.unfinished) return { remark: mask(`${opening} ${this.describe(last)}`) };
    return { remark: `${opening} answered:`, answer: clip(mask(last.text), 5000) };
  }

  private describe({ text, calls, unfinished }: ModelReply): string {
    if (calls.length > 0)
      return `called ${calls.map((call) => `${this.nameOf(call)} ${call.toolArguments}`).join(', ')}`;
    return unfinished ? `did not finish: ${unfinished.message}` : `answered: ${text}`;
  }

  /** As the script has it, which is not always what the model was told. */
  private nameOf({ alias }: ModelCall): string {
    const tool = this.tools.find((offered) => offered.alias === alias);
    if (!tool) return alias;
    return tool.server.id === this.step.server ? tool.name : `${tool.name} on ${tool.server.name}`;
  }

  private async catchUp(): Promise<void> {
    const { masker, outboundMasker } = this.connections.setup;
    this.secrets.learn(((await outboundMasker?.()) ?? masker).known());
  }

  private async ask(messages: Message[], label: string): Promise<ModelReply> {
    const { connections, step, signal, tools } = this;
    const { model, masker, machine, withStoredKey } = connections.setup;
    if (!model) throw new Failure('input', 'The script names no model.');
    const endpoint =
      withStoredKey && !model.key ? await withStoredKey(model) : endpointOf(model, await machine(step.server));
    if (endpoint.key) masker.learn([endpoint.key]);
    const { timeline } = connections.server(step.server).run;
    const reply = await askModel(endpoint, {
      messages,
      tools,
      masker: this.secrets.masker,
      signal,
      onSent: ({ url, body }) => noteEvent(timeline, 'model asked', `${label}: POST ${url}\n${body}`),
    });
    masker.learn(this.secrets.learnFrom(reply.calls, tools));
    this.tokens.push(reply.tokens);
    noteEvent(timeline, 'model replied', `${label}: ${this.describe(reply)}\n${describeTokens([reply.tokens])}`);
    return reply;
  }
}
