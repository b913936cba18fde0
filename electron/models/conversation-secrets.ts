// The secrets of one conversation. Each has one placeholder throughout, which only its own server can get the value of.
import type { SentRequest } from '../../shared/chat.ts';
import { type Direction, MASKED, placeholderFor } from '../../shared/entries.ts';
import { Failure } from '../../shared/failure.ts';
import { JsonNode, jsonObjectProblem, tryParseJson } from '../../shared/json.ts';
import type { ServerRun } from '../connections/server-run.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { secretsInMessage } from '../secrets/password-fields.ts';
import { namesIn, Placeholders } from '../secrets/placeholders.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { maskProse, type OfferedTool, type ToolServer, wholeTextOf } from './tools.ts';
import type { ModelCall } from './wire.ts';

/** A model is sent only the start of a longer text. */
const LONGEST_KEPT = 4_000_000;

/** A text that went to a server or came from it. */
interface Exchanged {
  serverId: string;
  dir: Direction;
  real: string;
  /** As the conversation holds it: the same, unless it was read from a capture. */
  held: string;
}

const isJson = (text: string): boolean => /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined;

export class ConversationSecrets {
  readonly masker = new OutboundMasker();
  private readonly exchanged: Exchanged[] = [];
  private key: NamedSecret | undefined;

  learn(known: NamedSecret[], key = this.key): void {
    this.key = key;
    this.masker.adopt([...(key ? [key] : []), ...known]);
  }

  /** Learns the secrets in a reply's calls, and gives them. A tool that was not offered may be any of the others. */
  learnFrom(calls: ModelCall[], tools: OfferedTool[]): NamedSecret[] {
    const secrets = calls.flatMap(({ alias, toolArguments }) => {
      if (jsonObjectProblem(toolArguments)) return [];
      const called = tools.filter((tool) => tool.alias === alias);
      const schemas = (called.length > 0 ? called : tools).map(({ definition }) => definition.get('inputSchema'));
      return secretsInMessage(`{"arguments":${toolArguments}}`, schemas);
    });
    this.masker.adopt(secrets);
    return secrets;
  }

  /** Takes JSON with real values. */
  noteSent(serverId: string, toolArguments: string): void {
    this.keep({ serverId, dir: 'out', real: toolArguments, held: toolArguments });
  }

  noteGiven(serverId: string, text: string): void {
    this.keep({ serverId, dir: 'in', real: text, held: text });
  }

  /** `maskedBy` is the run whose capture the result was read from. Gives it with this conversation's placeholders. */
  noteResult(serverId: string, result: JsonNode, maskedBy?: ServerRun): JsonNode {
    const real = maskedBy ? JsonNode.of(maskedBy.placeholders.restore(result.raw)) : result;
    const held = maskedBy ? JsonNode.of(this.renamed(result.raw, maskedBy)) : result;
    this.keep({ serverId, dir: 'in', real: wholeTextOf(real), held: wholeTextOf(held) });
    return held;
  }

  /** A call's arguments with real values. Throws if one is not this server's, or is not known for certain. */
  resolve(server: Pick<ToolServer, 'id' | 'tools'>, toolArguments: string): string {
    if (namesIn(toolArguments).length === 0) return toolArguments;
    const others = this.exchanged.filter(({ serverId }) => serverId !== server.id);
    const whyUnseen = (name: string): string =>
      others.some(({ held }) => maskProse(held, this.masker).includes(placeholderFor(name)))
        ? 'came from another server'
        : 'did not come from this server';
    try {
      return this.placeholdersOf(server).resolve(toolArguments, { origin: 'this capture', whyUnseen });
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      const hint =
        'A model can give a secret only to a server that had it. Call the tool yourself to give it to another.';
      throw new Failure(error.code, error.message, { hint });
    }
  }

  /** What the placeholders in one server's texts stand for. Masked afresh, since more is known as time goes on. */
  placeholdersOf(server: Pick<ToolServer, 'id' | 'tools'>): Placeholders {
    const placeholders = new Placeholders();
    for (const { raw } of server.tools) placeholders.note('in', raw, this.masker.maskJson(raw));
    for (const { dir, real, held } of this.exchanged.filter(({ serverId }) => serverId === server.id))
      if (isJson(real) && isJson(held)) placeholders.note(dir, real, this.masker.maskJson(held));
      else placeholders.note(dir, JSON.stringify(real), JSON.stringify(maskProse(held, this.masker)));
    return placeholders;
  }

  /** A request that was sent earlier, masked with all that is known now. */
  maskSent({ url, body }: SentRequest): SentRequest {
    const masked = this.masker.maskJson(body);
    return { url, body: masked, maskedSince: masked !== body };
  }

  /** The secrets that the placeholders in a masked text stand for. The model's key is for its address alone. */
  behind(masked: string): NamedSecret[] {
    return [...new Set(namesIn(masked))].flatMap((name) => {
      const value = this.masker.valueBehind(name);
      return value === undefined || value === this.key?.value ? [] : { name, value, role: 'quiet' };
    });
  }

  /** Two servers may each have a `[masked:password]`. */
  private renamed(text: string, { masker }: ServerRun): string {
    return text.replace(MASKED, (whole, name: string) => {
      const own = this.masker.nameOf(masker.reveal(name) ?? '');
      return own === undefined ? whole : placeholderFor(own);
    });
  }

  private keep(exchanged: Exchanged): void {
    if (exchanged.dir === 'in') this.masker.cursors.note(exchanged.real);
    if (exchanged.real.length <= LONGEST_KEPT) this.exchanged.push(exchanged);
  }
}
