// A server's tools as its traffic shows them, and all that is checked about them.
import { type CheckReport, describeViolation, showHidden } from '../../shared/checks.ts';
import { clip } from '../../shared/format.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { type Fault, Findings } from './findings.ts';
import { diffTools, type Listing } from './tool-diff.ts';
import { estimateTokens, toolFaults } from './tool-rules.ts';
import { compile, type Compiled, dialectFor, validateOutput } from './validation.ts';

const VIOLATIONS_OF_A_RESULT = 5;

export interface Reference {
  listing: Listing;
  /** Completes "changes since". */
  since: string;
  /** Whether a change is a fault, rather than news. */
  binding?: boolean;
}

interface Tool {
  text: string;
  value: Record<string, unknown>;
  entry: number;
  repeated?: boolean;
  examined?: { faults: Fault[]; tokens: number };
  output?: Compiled;
  /** Its schema has run out of time once, and would do so for every result. */
  stalls?: boolean;
}

export class ToolCatalog {
  /** The last whole list. */
  listing: Listing | undefined;
  private tools = new Map<string, Tool>();
  private pages = new Map<string, Tool>();
  private readonly cursors = new Set<unknown>();
  private entry: number | undefined;
  private summary: (Pick<CheckReport, 'tools' | 'changes'> & { findings: Findings }) | undefined;

  constructor(private reference: Reference | undefined) {}

  /** The connection has ended, and the next one is compared with it. */
  startOver(): void {
    if (this.listing && !this.reference?.binding)
      this.reference = { listing: this.listing, since: 'the last connection' };
    this.listing = this.summary = undefined;
    this.tools = new Map();
  }

  addPage(cursor: unknown, { tools, nextCursor }: Record<string, unknown>, line: string, entry: number): void {
    if (!Array.isArray(tools)) return;
    if (cursor === undefined) {
      this.pages = new Map();
      this.cursors.clear();
    } else if (!this.cursors.has(cursor)) return;
    const isNew = (tool: unknown): boolean =>
      isRecord(tool) && typeof tool.name === 'string' && !this.pages.has(tool.name);
    const loops = this.cursors.has(nextCursor) && !tools.some(isNew);
    const nodes = JsonNode.of(line).get('message', 'result', 'tools')?.items ?? [];
    for (const [index, value] of (tools as unknown[]).entries()) {
      if (!isRecord(value) || typeof value.name !== 'string') continue;
      const [text, twin, old] = [nodes[index]?.raw ?? '{}', this.pages.get(value.name), this.tools.get(value.name)];
      if (twin) twin.repeated ||= !loops;
      else this.pages.set(value.name, old?.text === text ? { ...old, entry, repeated: false } : { text, value, entry });
    }
    if (typeof nextCursor === 'string' && !loops) return void this.cursors.add(nextCursor);
    if (this.listing) this.reference ??= { listing: this.listing, since: 'this connection began' };
    this.tools = this.pages;
    this.listing = new Map(Array.from(this.tools, ([name, { text }]) => [name, text]));
    this.entry = entry;
    this.summary = undefined;
  }

  *outputFaults(
    name: string,
    result: Record<string, unknown>,
    size: number,
    revision: string | undefined,
  ): Generator<Fault> {
    const tool = this.tools.get(name);
    const schema = tool?.value.outputSchema;
    if (!tool || !isRecord(schema) || tool.stalls) return;
    const where = `tools/call ${name}`;
    const { violations, unchecked } = validateOutput(
      () => (tool.output ??= compile(schema, dialectFor(schema, revision))),
      result,
      size,
    );
    tool.stalls = unchecked?.startsWith('validation took');
    if (unchecked)
      yield {
        rule: 'unchecked',
        level: 'warning',
        where,
        kind: '',
        message: `The result was not wholly checked: ${unchecked}.`,
      };
    for (const violation of violations.slice(0, VIOLATIONS_OF_A_RESULT)) {
      const message = `${describeViolation('structuredContent', violation)}.`;
      yield {
        rule: 'output-schema',
        level: violation.soft ? 'warning' : 'error',
        where,
        message,
        kind: message.replace(/\/\d+/g, '/n'),
      };
    }
  }

  /** Examines tools that are new, until `deadline`. Says whether it got through them all. */
  examine(revision: string | undefined, deadline: number): boolean {
    if (this.summary) return true;
    for (const tool of this.tools.values()) {
      if (tool.examined) continue;
      if (performance.now() > deadline) return false;
      tool.examined = { faults: [...toolFaults(tool.value, revision)], tokens: estimateTokens(tool.value) };
    }
    this.summary = this.summarize();
    return true;
  }

  /** Empty until `examine` has got through. */
  get report(): NonNullable<typeof this.summary> {
    return this.summary ?? { findings: new Findings() };
  }

  private summarize(): typeof this.summary {
    const { listing, reference } = this;
    const findings = new Findings();
    if (!listing) return { findings };
    const tools = Array.from(this.tools, ([name, { examined, entry, repeated }]) => {
      for (const fault of examined?.faults ?? [])
        findings.add({ ...fault, where: `${name} ${fault.where}`.trimEnd(), entry });
      if (repeated)
        findings.add({ rule: 'tool-name', level: 'warning', where: name, message: 'Two tools have this name.', entry });
      return { name: showHidden(clip(name, 200)), tokens: examined?.tokens ?? 0 };
    });
    const changes = reference && { since: reference.since, tools: diffTools(reference.listing, listing) };
    for (const { name, kind, differences } of changes?.tools ?? []) {
      const paths = differences.map(({ path }) => path).join(', ');
      const message = `It was ${kind} since ${reference?.since}${paths && `: ${paths}`}.`;
      findings.add({
        rule: 'tool-changed',
        level: reference?.binding ? 'warning' : 'note',
        where: name,
        message,
        kind,
        entry: this.entry,
      });
    }
    return { findings, changes, tools: tools.toSorted((a, b) => b.tokens - a.tokens) };
  }
}
