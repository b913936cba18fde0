// The checks of one tool's definition.
import { isRecord } from '../../shared/json.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';
import { pointerTo } from '../../shared/schema/references.ts';
import { findHeaderMarks } from '../protocol/mirrored-headers.ts';
import { type Fault, uncheckedFault } from './findings.ts';
import { schemaFaults } from './schema-rules.ts';
import { textFaults } from './text-rules.ts';

/** Roughly the pieces that tokenizers cut JSON and English into. */
const TOKEN = /[A-Z]?[a-z]{1,12}|[A-Z]{1,4}|\d{1,3}|[!-/:-@[-`{-~]{1,4}|[^\s!-~]/g;

type Tool = Record<string, unknown>;

/** Counts what hosts pass to the model: the name, the description and the input schema. */
export function estimateTokens({ name, description, inputSchema }: Tool): number {
  return JSON.stringify({ name, description, inputSchema }).match(TOKEN)?.length ?? 0;
}

/** Any key or string may reach the model, a default or an enum's value as much as a description. */
function* allTextFaults(tool: Tool): Generator<Fault> {
  const queue: [string, object][] = [['', tool]];
  for (const [at, holder] of queue) {
    for (const [key, value] of Object.entries(holder) as [string, unknown][]) {
      if (at === '' && key === 'icons') continue;
      for (const fault of [...textFaults(key), ...(typeof value === 'string' ? textFaults(value) : [])])
        yield { ...fault, where: pointerTo(at, key) };
      if (typeof value === 'object' && value !== null) queue.push([pointerTo(at, key), value]);
    }
  }
}

/** Each fault's `where` is a JSON pointer into the definition. */
export function* toolFaults(tool: Tool, revision: string | undefined): Generator<Fault> {
  const name = String(tool.name);
  const modern = revision === MODERN_REVISION;
  if (!/^[\w.-]{1,128}$/.test(name)) {
    const odd = [...new Set(name.match(/[^\w.-]/gu))].map((character) => `"${character}"`).join(', ');
    const message = odd ? `The name holds ${odd}.` : `The name has ${name.length} characters.`;
    yield { rule: 'tool-name', level: 'warning', where: '', message };
  } else if (!/^[\w-]{1,64}$/.test(name)) {
    const message = `Model APIs refuse a name ${name.includes('.') ? 'with a dot' : 'of over 64 characters'}, unless the host renames it.`;
    yield { rule: 'host-rejects', level: 'warning', where: '', message };
  }
  if (!tool.description)
    yield { rule: 'no-description', level: 'note', where: '', message: 'The tool has no description.' };
  for (const member of ['inputSchema', 'outputSchema'] as const) {
    const schema = tool[member];
    if (!isRecord(schema)) continue;
    if (schema.type !== 'object' && (member === 'inputSchema' || !modern))
      yield {
        rule: 'bad-schema',
        level: 'error',
        where: `/${member}`,
        message: 'It must say "type": "object". Strict clients refuse the whole list.',
      };
    try {
      for (const fault of schemaFaults(member, schema, revision)) yield { ...fault, where: `/${member}${fault.where}` };
    } catch (error) {
      yield uncheckedFault(`/${member}`, error);
    }
  }
  const { fault } = modern ? findHeaderMarks(tool.inputSchema) : {};
  if (fault) yield { rule: 'header-mark', level: 'error', where: '/inputSchema', message: `${fault}.` };
  yield* allTextFaults(tool);
}
