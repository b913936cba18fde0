// Learns the secrets in what a host sends, from the schemas that its server sends.
import type { WireMessage } from '../../shared/entries.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { secretsInArguments } from '../secrets/argument-secrets.ts';
import type { Masker } from '../secrets/masker.ts';
import { passwordsIn } from '../secrets/password-fields.ts';

const MOST_FORMS = 20;
const MOST_EARLY_CALLS = 20;
const LONGEST_EARLY_CALL = 65_536;

export class HostSecrets {
  /** The input schemas that have a password field, by tool. */
  private readonly tools = new Map<string, JsonNode>();
  /** Likewise the latest forms that the server asked to have filled in. */
  private forms: JsonNode[] = [];
  private readonly listed = new Set<unknown>();
  /** The latest calls of tools that were not listed yet. They are recorded by now, but their echoes are not. */
  private earlyCalls: string[] = [];

  constructor(private readonly masker: Masker) {}

  /** Takes each message before it is recorded. */
  note({ dir, text, value }: WireMessage): void {
    const { method, params, result } = value;
    if (dir === 'out' && method !== 'initialize') this.learnFrom(text);
    if (
      dir === 'out' &&
      method === 'tools/call' &&
      text.length <= LONGEST_EARLY_CALL &&
      !this.listed.has(isRecord(params) && params.name)
    )
      this.earlyCalls = [...this.earlyCalls, text].slice(-MOST_EARLY_CALLS);
    if (dir === 'in' && isRecord(result) && Array.isArray(result.tools))
      for (const tool of result.tools) if (isRecord(tool)) this.listed.add(tool.name);
    const mayHoldSchemas =
      method === 'elicitation/create' || (isRecord(result) && (result.tools ?? result.inputRequests));
    if (dir === 'in' && mayHoldSchemas && text.includes('"password"')) this.keepSchemas(JsonNode.of(text));
  }

  private keepSchemas(message: JsonNode): void {
    for (const tool of message.get('result', 'tools')?.items ?? []) {
      const schema = tool.get('inputSchema');
      if (schema?.raw.includes('"password"')) this.tools.set(tool.get('name')?.string ?? '', schema);
    }
    const requests = [message, ...(message.get('result', 'inputRequests')?.members.values() ?? [])];
    const forms = requests.flatMap((request) => request.get('params', 'requestedSchema') ?? []);
    this.forms = [...this.forms, ...forms].slice(-MOST_FORMS);
    for (const call of this.earlyCalls) this.learnFrom(call);
  }

  private learnFrom(text: string): void {
    this.masker.learn(secretsInArguments(text));
    if (this.tools.size + this.forms.length === 0) return;
    const message = JsonNode.of(text);
    const params = message.get('params');
    const answers = [message.get('result'), ...(params?.get('inputResponses')?.members.values() ?? [])];
    const name = params?.get('name')?.string ?? '';
    const mayBeMistyped = message.get('method')?.string === 'tools/call' && !this.listed.has(name);
    const schemas = mayBeMistyped ? [...this.tools.values()] : [this.tools.get(name)];
    this.masker.learn([
      ...schemas.flatMap((schema) => passwordsIn(params?.get('arguments'), schema)),
      ...answers.flatMap((answer) => this.forms.flatMap((form) => passwordsIn(answer?.get('content'), form))),
    ]);
  }
}
