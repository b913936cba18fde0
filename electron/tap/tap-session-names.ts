// What tells one client's HTTP traffic from another's, for those who only watch it.
import { headerIn, type HeaderList } from '../../shared/entries.ts';

export const sessionIdIn = (headers: HeaderList): string | undefined => headerIn(headers, 'mcp-session-id');

/** What names a session over SSE: where its client posts. */
export function endpointName(address: string, base?: string): string {
  const url = URL.parse(address, base);
  return url ? url.pathname + url.search : address;
}
