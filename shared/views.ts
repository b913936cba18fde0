import type { JsonNode } from './json.ts';

/** The resource that a tool names as its MCP App. */
export function viewUriOf(tool: JsonNode | undefined): string | undefined {
  const uri = (tool?.get('_meta', 'ui', 'resourceUri') ?? tool?.get('_meta', 'ui/resourceUri'))?.string;
  return uri?.startsWith('ui://') ? uri : undefined;
}

/** No policy covers WebRTC, so it is taken away before a view's own code runs. */
export const VIEW_PRELUDE = '<script>delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;</script>';
