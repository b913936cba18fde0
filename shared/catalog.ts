// What a server lists, and what comes with its lists.
import { formatDuration } from './format.ts';

export interface ListChange {
  key: string;
  change: 'added' | 'removed' | 'changed';
  /** The members of a changed item that differ. */
  members: string[];
}

export interface CompletionTarget {
  kind: 'prompts' | 'templates';
  /** The prompt's name, or the template. */
  key: string;
}

export interface Completions {
  values: string[];
  /** The server has more than it sent. */
  more: boolean;
}

export interface CacheHint {
  ttlMs: number;
  scope?: 'public' | 'private';
  receivedAt: number;
}

export function cacheHintIn({ ttlMs, cacheScope }: Record<string, unknown>): CacheHint | undefined {
  if (typeof ttlMs !== 'number') return undefined;
  const scope = cacheScope === 'public' || cacheScope === 'private' ? cacheScope : undefined;
  return { ttlMs: Math.max(0, ttlMs), scope, receivedAt: Date.now() };
}

/** Says nothing of a result that may not be cached, which is the usual case. */
export function describeCacheHint(hint: CacheHint | undefined): string | undefined {
  if (!hint?.ttlMs) return undefined;
  const { ttlMs, scope } = hint;
  const [unit, size] = ttlMs >= 7_200_000 ? ['h', 3_600_000] : ['min', 60_000];
  const span = ttlMs < 120_000 ? formatDuration(ttlMs) : `${Number((ttlMs / size).toFixed(1))} ${unit}`;
  return `cacheable for ${span}${scope ? `, ${scope}` : ''}`;
}
