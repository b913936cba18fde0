import type { JsonNode } from './json.ts';

/** The resource that a tool names as its MCP App. */
export function viewUriOf(tool: JsonNode | undefined): string | undefined {
  const uri = (tool?.get('_meta', 'ui', 'resourceUri') ?? tool?.get('_meta', 'ui/resourceUri'))?.string;
  return uri?.startsWith('ui://') ? uri : undefined;
}
