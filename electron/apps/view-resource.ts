// What a tool and its `ui://` resource declare about an MCP App's view.
import type { JsonNode } from '../../shared/json.ts';

export function viewUriOf(tool: JsonNode | undefined): string | undefined {
  const uri = (tool?.get('_meta', 'ui', 'resourceUri') ?? tool?.get('_meta', 'ui/resourceUri'))?.string;
  return uri?.startsWith('ui://') ? uri : undefined;
}
