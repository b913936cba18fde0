// Modern HTTP repeats parts of each request in headers, for the sake of gateways.
import { isRecord, JsonNode } from '../../shared/json.ts';
import { HEADER_NAME } from '../../shared/options.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';

const MARK = 'x-mcp-header';
const NAME_FIELDS = new Map([
  ['tools/call', 'name'],
  ['prompts/get', 'name'],
  ['resources/read', 'uri'],
]);
const MARKABLE_TYPES = new Set<unknown>(['string', 'integer', 'boolean']);
const DATA_KEYWORDS = new Set(['default', 'const', 'enum', 'examples']);
const SCHEMA_MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs', 'definitions']);

export interface HeaderMark {
  header: string;
  path: string[];
}

export function encodeHeaderValue(value: string): string {
  const plain = /^[\x20-\x7e]*$/.test(value) && value === value.trim() && !/^=\?base64\?.*\?=$/.test(value);
  return plain ? value : `=?base64?${Buffer.from(value).toString('base64')}?=`;
}

export function standardHeaders(method: string, params: string | undefined): Record<string, string> {
  const field = method.startsWith('tasks/') ? 'taskId' : NAME_FIELDS.get(method);
  const name = field && params ? JsonNode.of(params).get(field)?.string : undefined;
  return {
    'mcp-protocol-version': MODERN_REVISION,
    'mcp-method': encodeHeaderValue(method),
    ...(name !== undefined && { 'mcp-name': encodeHeaderValue(name) }),
  };
}

function markFault(
  schema: Record<string, unknown>,
  path: string[] | undefined,
  earlier: HeaderMark[],
): string | undefined {
  const header = schema[MARK];
  if (typeof header !== 'string' || !HEADER_NAME.test(header))
    return `${JSON.stringify(header)} is not a legal header name`;
  if (!path?.length) return `"${header}" is not on a property reached through "properties" alone`;
  const types = [schema.type].flat().filter((type) => type !== 'null');
  if (types.length === 0 || !types.every((type) => MARKABLE_TYPES.has(type)))
    return `"${header}" is not on a string, an integer or a boolean`;
  return earlier.some((mark) => mark.header.toLowerCase() === header.toLowerCase())
    ? `"${header}" is used twice`
    : undefined;
}

/** The arguments that a tool wants mirrored, or why its marks are invalid. */
export function findHeaderMarks(inputSchema: unknown): { marks: HeaderMark[]; fault?: string } {
  const marks: HeaderMark[] = [];
  // No path means that the way here led through something other than `properties`.
  const queue: { schema: unknown; path?: string[] }[] = [{ schema: inputSchema, path: [] }];
  for (const { schema, path } of queue) {
    if (typeof schema !== 'object' || schema === null) continue;
    if (isRecord(schema) && MARK in schema) {
      const fault = markFault(schema, path, marks);
      if (fault) return { marks: [], fault };
      marks.push({ header: schema[MARK] as string, path: path ?? [] });
    }
    for (const [keyword, value] of Object.entries(schema)) {
      if (DATA_KEYWORDS.has(keyword)) continue;
      if (!SCHEMA_MAPS.has(keyword) || !isRecord(value)) queue.push({ schema: value });
      else
        for (const [name, inner] of Object.entries(value))
          queue.push({ schema: inner, path: keyword === 'properties' && path ? [...path, name] : undefined });
    }
  }
  return { marks };
}

export function parameterHeaders(marks: HeaderMark[], toolArguments: JsonNode | undefined): Record<string, string> {
  return Object.fromEntries(
    marks.flatMap(({ header, path }) => {
      const value = toolArguments?.get(...path);
      return !value || value.type === 'null'
        ? []
        : [[`mcp-param-${header.toLowerCase()}`, encodeHeaderValue(value.string ?? value.raw)]];
    }),
  );
}
