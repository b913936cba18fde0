// What a busy server asks of us, and which requests can safely be sent twice.
import { headerIn, type HeaderList, type Timeline, warn } from '../../../shared/entries.ts';
import { formatDuration } from '../../../shared/format.ts';
import { deferred, unlessAborted, waitAtMost } from '../../base/waiting.ts';

const LONGEST_WAIT = 10_000;
const MOST_RETRIES = 2;
const HARMLESS_TWICE =
  /^(server\/discover|initialize|notifications\/initialized|ping|logging\/setLevel|completion\/complete|(tools|prompts|resources|resources\/templates|tasks|skills)\/list|resources\/read|(prompts|tasks)\/get)$/;

interface Answer {
  status: number;
  headers: HeaderList;
}

export function isRepeatable(rpcMethod: string | undefined): boolean {
  return HARMLESS_TWICE.test(rpcMethod ?? '');
}

/** In milliseconds. A date is counted from the server's own clock, where it tells the time. */
export function retryAfter({ status, headers }: Answer): number | undefined {
  const asked = status === 429 || status === 503 ? headerIn(headers, 'retry-after')?.trim() : undefined;
  if (!asked) return undefined;
  if (/^\d{1,9}(\.\d+)?$/.test(asked)) return Number(asked) * 1000;
  const wait = Date.parse(asked) - (Date.parse(headerIn(headers, 'date') ?? '') || Date.now());
  return /^[a-z]{3}/i.test(asked) && !Number.isNaN(wait) ? Math.max(wait, 0) : undefined;
}

/** Waits as long as the server asks, and says whether to send the request again. */
export async function waitedToRetry(
  answer: Answer,
  retries: number,
  timeline: Timeline,
  signal: AbortSignal,
): Promise<boolean> {
  const wait = retryAfter(answer);
  if (wait === undefined || wait > LONGEST_WAIT || retries >= MOST_RETRIES) return false;
  warn(timeline, 'asked to wait', `${answer.status} with Retry-After. Sending it again in ${formatDuration(wait)}.`);
  const never = deferred();
  await waitAtMost(wait, unlessAborted(never.promise, signal)).finally(never.resolve);
  return true;
}
