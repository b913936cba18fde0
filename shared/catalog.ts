// What a server lists, and what comes with its lists.
import type { Problem } from './failure.ts';
import { formatDuration } from './format.ts';
import type { Stamp } from './stamp.ts';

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

/** The lists that describe a server, as opposed to its work in hand. */
export const CATALOG_LISTS = ['tools', 'resources', 'templates', 'prompts', 'skills'] as const;
export type CatalogList = (typeof CATALOG_LISTS)[number];

export interface ItemSummary {
  /** Its name, URI or template. */
  key: string;
  title?: string;
  icon?: true;
}

export interface ShownChange extends Omit<ListChange, 'members'> {
  /** Each as JSON text, shortened. */
  members: { name: string; before?: string; after?: string }[];
}

export interface ListNotes {
  counts: Record<ListChange['change'], number>;
  /** The first of them. */
  changes: ShownChange[];
  cache?: CacheHint;
  /** The sites of icons that have not been asked for. */
  iconSites: string[];
}

/** What a skill's file could be held against. */
export type SkillCheck = 'digest' | 'frontmatter' | 'nothing';

export const SKILL_CHECKS: Record<SkillCheck, string> = {
  digest: "Verified: its size and digest are those of the skill's entry.",
  frontmatter:
    "Its frontmatter agrees with the skill's entry. The rest is not checked: a dynamic skill has no digests.",
  nothing: 'Not checked: the files of a dynamic skill have no digest.',
};

export interface SubscriptionState {
  uri: string;
  status: 'starting' | 'active' | 'ended';
  updates: number;
  updatedAt?: number;
  problem?: Problem;
}

export interface TaskSummary {
  taskId: string;
  status: string;
  message?: string;
  createdAt?: string;
  /** The tool whose call started it here. */
  tool?: string;
  /** That of the last news of it. */
  stamp?: Stamp;
}

export function isUnfinished({ status }: TaskSummary): boolean {
  return status === 'working' || status === 'input_required';
}

export interface PastRun {
  callId: string;
  startedAt: number;
  took: number;
  verdict: 'done' | 'tool error' | 'failed' | 'cancelled';
  /** Masked. Absent when they were too long to keep. */
  toolArguments?: string;
  meta?: string;
}
