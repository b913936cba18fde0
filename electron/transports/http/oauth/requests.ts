// What every request to an authorization server has in common.
import { jsonObjectProblem } from '../../../../shared/json.ts';
import type { Fetch, FlowLog } from './flow-log.ts';

const MOST_REDIRECTS = 5;

/** Follows only the redirects that keep both the origin and the method. */
export function withinOrigin(fetch: Fetch): Fetch {
  return async (address, init) => {
    const keepsMethod = init?.method === 'POST' ? [307, 308] : [301, 302, 303, 307, 308];
    for (let url = new URL(address), hops = 0; ; hops++) {
      const response = await fetch(url, init);
      const location = keepsMethod.includes(response.status) && response.headers.get('location');
      const next = location ? URL.parse(location, url.href) : null;
      if (next?.origin !== url.origin || hops === MOST_REDIRECTS) return response;
      url = next;
    }
  };
}

/** For discovery. A site that answers every path with its front page has nothing at this one. */
export function documentFetch(log: FlowLog, title: string): Fetch {
  return async (url, init) => {
    const response = await log.fetchAs(title)(url, init);
    if (!response.ok || !jsonObjectProblem(await response.clone().text())) return response;
    log.amend({ outcome: 'missed', summary: `The answer from ${String(url)} is not JSON, so it is no metadata.` });
    return new Response(null, { status: 404 });
  };
}
