// Each secret in a file goes by the file and its key, as `~/shop/config.json#mail.apiKey`.
import type { SecretRoute } from '../../shared/audit.ts';
import { type Failure, invalidOptions } from '../../shared/failure.ts';
import { tryParseJson } from '../../shared/json.ts';
import type { SecretHost } from '../../shared/observations.ts';
import { fileOf, keyOf, namesFile } from '../../shared/sandbox-policy.ts';

export type FileSecret = Omit<SecretHost, 'host'>;

const KEY = /^\s*(?:- )?["']?([^\s"'=]+?)["']?\s*(?:=|:(?=[\s"']|$))/;
const MOST_LINES_BACK = 200;
const MOST_DEPTH = 20;
const MOST_NAMED = 10;

function keysInJson(value: unknown, piece: string, depth = 0): string[] | undefined {
  if (typeof value !== 'object' || value === null) return String(value).includes(piece) ? [] : undefined;
  for (const [key, item] of depth < MOST_DEPTH ? Object.entries(value) : []) {
    const below = keysInJson(item, piece, depth + 1);
    if (below) return [key, ...below];
  }
  return undefined;
}

/** The key of the last line, under those of the lines that are indented less, and under its `[section]`. */
function keysInLines(lines: string[]): string[] {
  const keys: string[] = [];
  let indent = Infinity;
  for (const line of lines.toReversed()) {
    const section = /^\[+([\w ."-]+)\]+\s*$/.exec(line)?.[1];
    if (section) return [section, ...keys];
    const depth = line.search(/\S/);
    if (depth === -1 || depth >= indent || /^\s*[#;]/.test(line)) continue;
    indent = depth;
    keys.unshift(...(KEY.exec(line)?.slice(1) ?? []));
  }
  return keys;
}

/** `text` is the file with its decoys in place. A secret that has no key goes by the file alone. */
export function nameSecrets(file: string, text: string, secrets: Omit<FileSecret, 'name'>[]): FileSecret[] {
  const json = tryParseJson(text);
  const uses = new Map<string, number>();
  return secrets.map((secret) => {
    const piece = /[\w-]{6,}/.exec(secret.decoy)?.[0] ?? secret.decoy;
    const linesTo = (at: number): string[] =>
      text
        .slice(0, at + 1)
        .split('\n')
        .slice(-MOST_LINES_BACK);
    const keys =
      typeof json === 'object'
        ? (keysInJson(json, secret.decoy) ?? keysInJson(json, secret.decoy.split('\\n').at(1) ?? piece) ?? [])
        : keysInLines(linesTo(text.indexOf(secret.decoy)));
    const stem = keys.join('.').replace(/[^\w.-]+/g, '_');
    const use = (uses.get(stem) ?? 0) + 1;
    uses.set(stem, use);
    const key = [stem, use > 1 && use].filter(Boolean).join('.');
    return { ...secret, name: key ? `${file}#${key}` : file };
  });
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
export function secretsNamedBy({ name }: SecretRoute, { inFiles, given, isShown }: Nameable): FileSecret[] {
  const isFile = namesFile({ name });
  const named = inFiles.filter((secret) => [secret.name, fileOf(secret.name), keyOf(secret.name)].includes(name));
  const values = isFile ? undefined : given(name);
  if (values) return named.filter(({ real }) => values.includes(real));
  if (new Set(named.map(({ real }) => real)).size > 1) throw refusal(`${name} stands for several secrets`, named);
  if (named.length > 0 || (isFile && !keyOf(name) && isShown(name))) return named;
  if (!isFile)
    throw refusal(`${name} is not a variable or an argument of this server, nor a key in its files`, inFiles);
  if (!isShown(fileOf(name))) throw refusal(`the server is not shown ${fileOf(name)}`, []);
  throw refusal(`${fileOf(name)} has no secret under ${keyOf(name)}`, inFiles);
}
