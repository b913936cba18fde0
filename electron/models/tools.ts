// Servers' tools and their results, as a model gets them.
import { formatCount } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { Masker } from '../secrets/masker.ts';

const LONGEST_NAME = 64;
const PLAIN_NAME = /^[\w -]{1,30}$/;
const LONGEST_RESULT = 100_000;

export interface ToolServer {
  id: string;
  name: string;
  tools: JsonNode[];
}

export interface OfferedTool {
  /** The name that the model knows it by: legal for every provider, and used once. */
  alias: string;
  name: string;
  server: ToolServer;
  definition: JsonNode;
}

const legal = (name: string): string => name.replace(/[^\w-]/g, '_') || '_';

function isForModels(definition: JsonNode): boolean {
  return definition.get('_meta', 'ui', 'visibility')?.items.some(({ string }) => string === 'model') ?? true;
}

/** A tool keeps its name where it can. Of those that share one, each gets its server's name in front. */
export function offerTools(servers: ToolServer[], { mask }: Masker): OfferedTool[] {
  const tools = servers.flatMap((server) =>
    server.tools.filter(isForModels).map((definition) => {
      const name = definition.get('name')?.string ?? '';
      return { name, server, definition, alias: legal(mask(name)) };
    }),
  );
  const uses = new Map<string, number>();
  for (const { alias } of tools) uses.set(alias, (uses.get(alias) ?? 0) + 1);
  // A name that was cut or respelled would no longer be found by whoever has to hide it.
  const prefixOf = (server: ToolServer): string =>
    PLAIN_NAME.test(mask(server.name)) ? legal(server.name) : `server${servers.indexOf(server) + 1}`;
  const taken = new Set<string>();
  return tools.map((tool) => {
    const stem = uses.get(tool.alias) === 1 ? tool.alias : `${prefixOf(tool.server)}__${tool.alias}`;
    let alias = stem.slice(0, LONGEST_NAME);
    for (let count = taken.size; taken.has(alias); count++) alias = `${stem.slice(0, LONGEST_NAME - 8)}_${count}`;
    taken.add(alias);
    return { ...tool, alias };
  });
}

/** As a JSON string, so that JSON inside the text is masked by its names too. */
export function maskProse(text: string, masker: Masker): string {
  return JSON.parse(masker.maskJson(JSON.stringify(text))) as string;
}

/** Bytes cannot be masked, so only text is passed on. */
export function textOfPart(part: JsonNode): string {
  const type = part.get('type')?.string;
  if (type === 'resource_link') return part.raw;
  return (part.get('text') ?? part.get('resource', 'text'))?.string ?? `[${type ?? 'unknown'} content, left out]`;
}

export function wholeTextOf(result: JsonNode): string {
  const parts = result.get('content')?.items ?? [];
  const structured = parts.some((part) => part.get('text')) ? undefined : result.get('structuredContent')?.raw;
  return [...parts.map(textOfPart), ...(structured ? [structured] : [])].join('\n');
}

export function textOfResult(result: JsonNode, masker: Masker): string {
  const whole = wholeTextOf(result);
  if (whole.length <= LONGEST_RESULT) return whole || '[no content]';
  // Masked with room to spare before the cut, which would hide a secret that it splits.
  const masked = maskProse(whole.slice(0, 2 * LONGEST_RESULT), masker);
  const kept = masked.slice(
    0,
    Math.min(LONGEST_RESULT, masked.length - Math.min(whole.length - LONGEST_RESULT, 16_384)),
  );
  return `${kept}\n[cut short: the result has ${formatCount(whole.length)} characters]`;
}
