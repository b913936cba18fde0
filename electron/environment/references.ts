// `${env:NAME}` or `${env:NAME:-DEFAULT}` reads the parent environment, `${secret:NAME}` the secret store, and
// `${file:PATH}` a file. `${input:ID}` waits for the user's answer. `$${…}` stays literal.
// A variable or header with `${env:NAME?}` is left out unless NAME is set.
import { basename } from 'node:path';
import { messageOf } from '../../shared/failure.ts';
import { readText } from '../base/user-text.ts';
import type { VariableMap } from './machine.ts';
import { type Finding, findSecrets, type NamedSecret } from '../secrets/secret-rules.ts';

export const REFERENCE = /\$(\$?)\{(env|secret|file|input):([^{}]+)\}/g;
// A default that was a secret, which has moved to the store.
const SECRET_DEFAULT = /(?<!\$)\$\{env:(\w+):-((?:[^{}]|\$\{secret:[^{}]+\})*?\$\{secret:[^{}]+\}[^{}]*)\}/g;
const LARGEST_FILE = 100_000;

export type SecretLookup = (name: string) => string | undefined;

export interface ReferenceSources {
  parent: VariableMap;
  secret: SecretLookup;
  /** What the user can do about a secret that is missing. It depends on where the reference is written. */
  howToSupply?: (name: string) => string;
  /** Told what a file held, since that is what such references are for. */
  onFileRead?: (secret: NamedSecret) => void;
}

/** Makes text stand for itself, whatever it looks like. */
export function escapeReferences(text: string): string {
  return text.replace(/\$\{(?:env|secret|file|input):[^{}]+\}/g, '$$$&');
}

/** Splits `NAME:-DEFAULT`. `NAME?` has the empty default. */
export function withDefault(body: string): [name: string, fallback: string | undefined] {
  const at = body.indexOf(':-');
  if (at !== -1) return [body.slice(0, at), body.slice(at + 2)];
  return body.endsWith('?') ? [body.slice(0, -1), ''] : [body, undefined];
}

/** The variables that a text names as `${env:NAME?}`. */
export function optionalNames(text: string): string[] {
  return Array.from(text.matchAll(/(?<!\$)\$\{env:([^{}:]+)\?\}/g), ([, name = '']) => name);
}

/** The secrets that stand as defaults in the references of a text that goes by `name`. */
export function secretDefaults(name: string, text: string): Finding[] {
  return Array.from(text.matchAll(REFERENCE)).flatMap(({ 0: whole, 1: escaped, 2: source, 3: body = '', index }) => {
    const [variable, fallback] = withDefault(body);
    if (escaped || source !== 'env' || !fallback) return [];
    const shift = index + whole.length - 1 - fallback.length;
    return [name, variable]
      .flatMap((one) => findSecrets(one, fallback))
      .map((found) => ({ ...found, at: found.at + shift }));
  });
}

export function replaceSecretDefaults(text: string, replace: (variable: string, fallback: string) => string): string {
  return text.replace(SECRET_DEFAULT, (_, variable: string, fallback: string) => replace(variable, fallback));
}

function readNamedFile(path: string): string {
  try {
    return readText(path, LARGEST_FILE);
  } catch (error) {
    throw new Error(`${path} ${messageOf(error)}`, { cause: error });
  }
}

function readReferencedFile(name: string, { parent, onFileRead }: ReferenceSources): string {
  const path = name.replace(/^~(?=[\\/])/, () => parent.get('HOME') ?? parent.get('USERPROFILE') ?? '~');
  const value = readNamedFile(path).trim();
  if (value) onFileRead?.({ name: basename(path), value });
  return value;
}

function valueOf(source: string, body: string, sources: ReferenceSources): string {
  if (source === 'file') return readReferencedFile(body, sources);
  if (source === 'input') throw new Error(`\${input:${body}} has not been given a value`);
  const [name, fallback] = withDefault(body);
  const set = source === 'env' ? sources.parent.get(name) : sources.secret(name);
  const value = fallback === undefined ? set : set || fallback;
  if (value !== undefined) return value;
  if (source === 'env') throw new Error(`\${env:${name}} refers to a variable that is not set`);
  const advice = sources.howToSupply?.(name) ?? 'type its value in place of the reference, or use ${env:NAME}';
  throw new Error(`the secret ${name} is not available here; ${advice}`);
}

export function resolveReferences(
  text: string,
  sources: ReferenceSources,
  onMissing: (message: string) => void,
): string {
  const flat = replaceSecretDefaults(text, (name, fallback) =>
    sources.parent.get(name) ? `\${env:${name}}` : fallback,
  );
  return flat.replace(REFERENCE, (whole, escaped: string, source: string, body: string) => {
    if (escaped) return whole.slice(1);
    try {
      return valueOf(source, body, sources);
    } catch (error) {
      onMissing(messageOf(error));
      return whole;
    }
  });
}
