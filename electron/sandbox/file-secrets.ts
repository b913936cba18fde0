// Each secret in a file goes by the file and its key, as `~/shop/config.json#mail.apiKey`.
import type { SecretRoute } from '../../shared/audit.ts';
import { type Failure, invalidOptions } from '../../shared/failure.ts';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import type { SecretHost } from '../../shared/observations.ts';
import { fileOf, keyOf, namesFile } from '../../shared/sandbox-policy.ts';
import { isOneHost } from '../base/host-rules.ts';

export interface FileSecret extends Omit<SecretHost, 'host'> {
  /** Its name would pass to another secret if one before it were removed. */
  byPosition?: boolean;
}

interface Place {
  keys: string[];
  byPosition: boolean;
}

const KEY = /^\s*(?:- )?["']?([^\s"'=]+?)["']?\s*(?:=|:(?=[\s"']|$))/;
/** A line that is cut after the first character of its value. */
const KEY_WITHOUT_SIGN = /^\s*(\w[\w.-]*)[ \t:]+["']?\S$/;
const OPENS_LIST = /^\s*(-(\s|$)|\[)|[=:]\s*\[/;
/** The members that tell an item of a list from the others. */
const LABELS = ['name', 'id', 'username', 'user', 'account', 'email'];
const MOST_LINES_BACK = 200;
const MOST_DEPTH = 20;
const MOST_NAMED = 10;

/** Never a bare number, which would read as a position, nor a decoy, which differs in each run. */
function labelOf(item: unknown, decoys: string[]): string | undefined {
  for (const member of LABELS) {
    const value = isRecord(item) ? item[member] : undefined;
    const label = typeof value === 'string' || typeof value === 'number' ? String(value) : '';
    if (/\w/.test(label) && !decoys.some((decoy) => label.includes(decoy)))
      return /^\d+$/.test(label) ? `${member}_${label}` : label;
  }
  return undefined;
}

function placeInJson(value: unknown, piece: string, decoys: string[], depth = 0): Place | undefined {
  if (typeof value !== 'object' || value === null)
    return String(value).includes(piece) ? { keys: [], byPosition: false } : undefined;
  for (const [key, item] of depth < MOST_DEPTH ? Object.entries(value) : []) {
    const below = placeInJson(item, piece, decoys, depth + 1);
    if (!below) continue;
    const label = Array.isArray(value) ? labelOf(item, decoys) : key;
    return { keys: [label ?? key, ...below.keys], byPosition: below.byPosition || label === undefined };
  }
  return undefined;
}

/** The key of the last line, under those of the lines that are indented less, and under its `[section]`. */
function placeInLines(lines: string[]): Place {
  const keys: string[] = [];
  let byPosition = false;
  let indent = Infinity;
  for (const line of lines.toReversed()) {
    const section = /^\[+([\w ."-]+)\]+\s*$/.exec(line)?.[1];
    if (section) return { keys: [section, ...keys], byPosition: byPosition || line.startsWith('[[') };
    const depth = line.search(/\S/);
    if (depth === -1 || depth >= indent || /^\s*[#;]/.test(line)) continue;
    indent = depth;
    byPosition ||= OPENS_LIST.test(line);
    keys.unshift(...((KEY.exec(line) ?? KEY_WITHOUT_SIGN.exec(line))?.slice(1) ?? []));
  }
  return { keys, byPosition };
}

/** `text` is the file with its decoys in place. A secret that has no key goes by the file alone. */
export function nameSecrets(file: string, text: string, secrets: Omit<FileSecret, 'name'>[]): FileSecret[] {
  const json = tryParseJson(text);
  const decoys = secrets.map(({ decoy }) => decoy);
  const uses = new Map<string, number>();
  const placed = secrets.map((secret) => {
    const piece = /[\w-]{6,}/.exec(secret.decoy)?.[0] ?? secret.decoy;
    const linesTo = (at: number): string[] =>
      text
        .slice(0, at + 1)
        .split('\n')
        .slice(-MOST_LINES_BACK);
    const place =
      typeof json === 'object'
        ? (placeInJson(json, secret.decoy, decoys) ??
          placeInJson(json, secret.decoy.split('\\n').at(1) ?? piece, decoys))
        : placeInLines(linesTo(text.indexOf(secret.decoy)));
    const stem = place?.keys.join('.').replace(/[^\w.-]+/g, '_') ?? '';
    const use = (uses.get(stem) ?? 0) + 1;
    uses.set(stem, use);
    return { secret, place, stem, key: [stem, use > 1 && use].filter(Boolean).join('.') };
  });
  return placed.map(({ secret, place, stem, key }) => ({
    ...secret,
    name: key ? `${file}#${key}` : file,
    byPosition: place?.byPosition === true || uses.get(stem) !== 1,
  }));
}

function refusal(message: string, choices: FileSecret[]): Failure {
  const names = choices.slice(0, MOST_NAMED).map(({ name }) => name);
  const advice = names.length > 0 ? `. Name one of these: ${names.join(', ')}` : '';
  return invalidOptions([{ field: 'secretHosts', message: message + advice }]);
}

export interface Nameable {
  inFiles: FileSecret[];
  /** The real values of the variable or argument of this name. Nothing, if the server has none. */
  given: (name: string) => string[] | undefined;
  /** Whether the server sees this file, which may itself be what is sent. */
  isShown: (file: string) => boolean;
}

/** The secrets in files that a secret host is about. One that names nothing, or several secrets, is refused. */
export function secretsNamedBy(
  { name, host }: SecretRoute,
  { inFiles, given, isShown }: Nameable,
  allowHosts: string[] = [],
): FileSecret[] {
  const isFile = namesFile({ name });
  const named = inFiles.filter((secret) => [secret.name, fileOf(secret.name), keyOf(secret.name)].includes(name));
  const values = isFile ? undefined : given(name);
  if (values) return named.filter(({ real }) => values.includes(real));
  if (new Set(named.map(({ real }) => real)).size > 1) throw refusal(`${name} stands for several secrets`, named);
  const isDelivered = allowHosts.some((allowed) => isOneHost(allowed, host));
  if (isDelivered && named.some((secret) => secret.byPosition && fileOf(secret.name) !== name))
    throw refusal(
      `${name} goes by its position, so an edit of the file could send ${host} another secret. Give it a key of its own outside any list, or give its item in a JSON list a "name" or an "id"`,
      [],
    );
  if (named.length > 0 || (isFile && !keyOf(name) && isShown(name))) return named;
  if (!isFile)
    throw refusal(`${name} is not a variable or an argument of this server, nor a key in its files`, inFiles);
  if (!isShown(fileOf(name))) throw refusal(`the server is not shown ${fileOf(name)}`, []);
  throw refusal(`${fileOf(name)} has no secret under ${keyOf(name)}`, inFiles);
}
