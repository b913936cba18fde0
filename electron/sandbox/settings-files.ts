// Secrets in ordinary files of settings, such as a project's config.json. Only the secrets are replaced there.
import { statSync } from 'node:fs';
import { orNothing } from '../base/or-nothing.ts';
import { findLikelyCredentials } from '../secrets/likely-credentials.ts';
import type { Masker } from '../secrets/masker.ts';
import type { Finding } from '../secrets/secret-rules.ts';
import { readSettings } from './settings-syntax.ts';

const LARGEST_SETTINGS = 64 * 1024;
const MOST_SETTINGS_FILES = 500;
const MOST_BYTES_IN_ALL = 1024 * 1024;
/** A known secret that is any shorter may be an everyday word of the file. */
const SHORTEST_KNOWN = 8;

const SETTINGS = /\.(json[c5]?|ya?ml|toml|ini|cfg|conf|properties|key|pem)$/i;
const GENERATED = /\/(node_modules|site-packages)\/|[-.](lock|shrinkwrap)\.\w+$/;
/** In these, `password` is followed by a label or an example. */
const NAMES_MISLEAD = /\/(locales?|i18n|l10n|lang|translations?)\/|(\.(example|sample|schema)|openapi|swagger)[^/]*$/i;
/** A version, or a permission as in a workflow's `id-token: write`. */
const NO_SECRET = /^([\^~<>=]+ ?\d|\d+\.\d+\.\d|(workspace|npm|catalog|file|link):|(latest|read|write)$)/;
/** A `.key` file may be nothing but the key. */
const BARE_KEY = /^\s*([\w+/=.~-]{16,})\s*$/;

export const isSettingsFile = (name: string): boolean => SETTINGS.test(name);

/** The ones to search, those with the shortest paths first, and whether any was left out. */
export function withinBounds(paths: string[]): { searched: string[]; isComplete: boolean } {
  const depth = (path: string): number => path.split('/').length;
  const candidates = paths.filter((path) => !GENERATED.test(path)).toSorted((a, b) => depth(a) - depth(b));
  const searched: string[] = [];
  let bytes = 0;
  for (const path of candidates) {
    if (searched.length === MOST_SETTINGS_FILES) break;
    const size = orNothing(() => statSync(path).size) ?? 0;
    if (size > LARGEST_SETTINGS || bytes + size > MOST_BYTES_IN_ALL) continue;
    bytes += size;
    searched.push(path);
  }
  return { searched, isComplete: searched.length === candidates.length };
}

export function secretsInSettings(path: string, text: string, masker: Masker): Finding[] {
  const bare = path.endsWith('.key') && BARE_KEY.exec(text)?.[1];
  if (bare) return [{ kind: 'key', value: bare, at: text.indexOf(bare) }];
  const known = masker
    .settle(text, masker.find(text) ?? [])
    .filter(({ start, end }) => end - start >= SHORTEST_KNOWN)
    .map(({ start, end }) => ({ kind: 'known', value: text.slice(start, end), at: start }));
  const { text: plain, settings } = readSettings(path, text);
  const named = settings.flatMap(({ name, value, at }) =>
    findLikelyCredentials(value, name).map((finding) => ({ ...finding, at: at + finding.at })),
  );
  const likely = [...named, ...findLikelyCredentials(plain)].filter(
    ({ kind, value }) => kind !== 'setting' || !(NAMES_MISLEAD.test(path) || NO_SECRET.test(value)),
  );
  return [...known, ...likely];
}
