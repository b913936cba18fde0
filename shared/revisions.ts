export const MODERN_REVISION = '2026-07-28';
export const NEWEST_LEGACY_REVISION = '2025-11-25';
export const BATCHING_REVISION = '2025-03-26';

/** Newest first. */
export const REVISIONS = [
  MODERN_REVISION,
  NEWEST_LEGACY_REVISION,
  '2025-06-18',
  BATCHING_REVISION,
  '2024-11-05',
] as const;
export type Revision = (typeof REVISIONS)[number];

export function isLegacy(version: unknown): version is Exclude<Revision, typeof MODERN_REVISION> {
  return version !== MODERN_REVISION && REVISIONS.includes(version as Revision);
}
