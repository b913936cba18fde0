// Every text of a profile that can hold a reference or a secret.
import { displayName, type EnvironmentPolicy, type Profile } from '../../shared/profile.ts';
import { REFERENCE, secretDefaults } from '../environment/references.ts';
import {
  findByValue,
  findInArgument,
  findInCommand,
  findInHeaderCommand,
  findInEndpoint,
  findInPacked,
  type Finding,
  findSecrets,
  type NamedSecret,
  replaceFindings,
  passwordInBasic,
} from '../secrets/secret-rules.ts';
import { isSecretCookie } from '../secrets/reply-secrets.ts';
import { maskFound, type Naming } from '../secrets/secret-places.ts';
import { secretNameFor } from '../environment/system-variables.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { mapOAuthTexts } from './oauth-texts.ts';

const SAID = 'secret, you said';
/** A segment of a URL's path, or a parameter of its query. */
const ADDRESS_PART = /(?:(?<![:/])\/|[?&]([^=&?#]+)=)([^/?&#]+)/g;
/** Shorter ones are such as `v2` and `mcp`. */
const SHORTEST_MARKED_PART = 6;
const SHORTEST_COOKIE = 8;

export interface Slot {
  field: string;
  /** The one that uses it. None does while it is switched off. */
  transport: Profile['transport'] | undefined;
  text: string;
  /** The secrets in the text, and the name they go by. */
  judge: () => { name: string; findings: Finding[] };
}

type Corrections = EnvironmentPolicy['corrections'];

/** Header names ignore case. Undefined when the user has not corrected the rules. */
function saidSecret(name: string, corrections: Corrections): boolean | undefined {
  return corrections?.findLast((correction) => correction.name.toLowerCase() === name.toLowerCase())?.secret;
}

function secretsInHeader(name: string, value: string, corrections: Corrections): Finding[] {
  const said = saidSecret(name, corrections);
  return said === false ? [] : findSecrets(name, value).concat(said && value ? { kind: SAID, value, at: 0 } : []);
}

/** A correction names a parameter of the query, or `endpoint` for each long part of the path and query. */
function secretsInEndpoint(endpoint: string, corrections: Corrections): Finding[] {
  const said = saidSecret('endpoint', corrections);
  if (said === false) return [];
  const parts = [...endpoint.matchAll(ADDRESS_PART)];
  const cleared = parts.flatMap(({ 1: name, index }) =>
    name && saidSecret(name, corrections) === false ? index + `?${name}=`.length : [],
  );
  const marked = parts.flatMap(({ 0: part, 1: name, 2: value = '', index }) =>
    ((name && saidSecret(name, corrections)) ?? (said && value.length >= SHORTEST_MARKED_PART))
      ? { kind: SAID, value, at: index + part.length - value.length }
      : [],
  );
  return [...findInEndpoint(endpoint).filter(({ at }) => !cleared.includes(at)), ...marked];
}

export function mapProfileTexts(profile: Profile, rewrite: (slot: Slot) => string): Profile {
  const named = (transport: Slot['transport'], field: string, name: string, text: string): string =>
    rewrite({ field, transport, text, judge: () => ({ name, findings: findSecrets(name, text) }) });
  const plain = (transport: Slot['transport'], field: string, text: string): string =>
    rewrite({ field, transport, text, judge: () => ({ name: field, findings: findByValue(text) }) });
  const { environment, clientKeyPassphrase, reloadBuild } = profile;
  const variable = (transport: Slot['transport'], name: string, text: string): string =>
    rewrite({
      field: 'environmentVariables',
      transport,
      text,
      judge: () => ({ name, findings: secretsInVariable(name, text, environment.corrections) }),
    });
  const mapped: Profile = {
    ...profile,
    command: rewrite({
      field: 'command',
      transport: 'stdio',
      text: profile.command,
      judge: () => ({ name: 'command', findings: findInCommand(profile.command) }),
    }),
    arguments: profile.arguments.map((text, index) =>
      rewrite({
        field: 'arguments',
        transport: 'stdio',
        text,
        judge: () => findInArgument(text, profile.arguments[index - 1]),
      }),
    ),
    reloadBuild:
      reloadBuild &&
      rewrite({
        field: 'reloadBuild',
        transport: profile.reload ? profile.transport : undefined,
        text: reloadBuild,
        judge: () => ({ name: 'build', findings: findInCommand(reloadBuild) }),
      }),
    workingDirectory: profile.workingDirectory && plain('stdio', 'workingDirectory', profile.workingDirectory),
    environment: {
      ...environment,
      files: environment.files.map((file) => plain('stdio', 'environmentFiles', file)),
      variables: environment.variables.map(({ name, value, keptValue }) => ({
        name,
        value: value && variable('stdio', name, value),
        ...(keptValue !== undefined && { keptValue: variable(undefined, name, keptValue) }),
      })),
    },
    endpoint: rewrite({
      field: 'endpoint',
      transport: 'http',
      text: profile.endpoint,
      judge: () => ({ name: 'endpoint', findings: secretsInEndpoint(profile.endpoint, environment.corrections) }),
    }),
    additionalHeaders: profile.additionalHeaders.map(({ name, value }) => ({
      name,
      value: rewrite({
        field: 'additionalHeaders',
        transport: 'http',
        text: value,
        judge: () => ({ name, findings: secretsInHeader(name, value, environment.corrections) }),
      }),
    })),
    clientKeyPassphrase:
      clientKeyPassphrase && named('http', 'clientKeyPassphrase', 'clientKeyPassphrase', clientKeyPassphrase),
    oauth:
      profile.oauth &&
      mapOAuthTexts(profile.oauth, (field, text, judge) => rewrite({ field, transport: 'http', text, judge })),
  };
  mapped.headerCommands &&= mapped.headerCommands.map((header) => ({
    ...header,
    command: rewrite({
      field: 'headerCommands',
      transport: 'http',
      text: header.command,
      judge: () => ({ name: 'headerCommand', findings: findInHeaderCommand(header.command) }),
    }),
  }));
  for (const field of ['proxy', 'caFile', 'clientCertificateFile', 'clientKeyFile'] as const)
    mapped[field] &&= plain('http', field, mapped[field]);
  return mapped;
}

export function referencesIn(text: string): { source: string; name: string }[] {
  return [...text.matchAll(REFERENCE)]
    .filter(([, escaped]) => !escaped)
    .map(([, , source = '', name = '']) => ({ source, name }));
}

/** A secret's decoded form, and the values in it if it is a list of cookies. */
function partsOf(secret: string): string[] {
  const cookies = Array.from(secret.matchAll(/(?:^|; *)[\w.-]+=([^;=]{8}[^;=]*=*)/g), ([, value]) => value);
  const decoded = Buffer.from(unescape(secret), 'latin1').toString();
  return [secret.includes('%') && decoded, ...cookies].filter((form) => typeof form === 'string');
}

/** The secrets that one value holds together: a list's items, a login's password, those in packed JSON. */
function membersOf(name: string, secret: string): string[] {
  const packed = findInPacked(secret).map(({ value }) => value);
  if (packed.length > 0 || !/(auth|creds?|credentials?|userpass|(key|token|secret|password)s)$/i.test(name))
    return packed;
  if (/^\s*[{[]/.test(secret)) return [];
  const passwordIn = (login: string): string[] => /^[\w.@-]{1,64}[:/](?!\/)(.+)$/.exec(login)?.slice(1) ?? [];
  const items = /s$/i.test(name) ? secret.split(/[,;]/).map((item) => item.trim()) : [];
  return [...items, ...[secret, ...items].flatMap(passwordIn)].filter((part) => part !== '' && part !== secret);
}

/** A URL's login as Basic authentication sends it, and the password inside such a header. */
function loginsIn(text: string): string[] {
  const login = /:\/\/([^\s/@:]*:[^\s/]+)@/.exec(text)?.[1];
  return [login && Buffer.from(unescape(login), 'latin1').toString('base64'), passwordInBasic(text)].filter(
    (form) => typeof form === 'string',
  );
}

/** The credentials in a Cookie header. A short one is looked for with its name. */
function secretCookiesIn(header: string): string[] {
  return header.split(';').flatMap((cookie) => {
    const [, name = '', value = cookie.trim()] = /^\s*([^=]+)="?([^=].*?)"?\s*$/.exec(cookie) ?? [];
    if (name && !isSecretCookie(name, value) && findSecrets(name, value).length === 0) return [];
    return value ? [value.length < SHORTEST_COOKIE ? cookie.trim() : value] : [];
  });
}

function secretsFound(name: string, text: string, findings: Finding[]): NamedSecret[] {
  if (findings.length === 0) return [];
  const isCookies = /^cookie$/i.test(name) && findings.every(({ kind }) => kind !== SAID);
  const values = findings.flatMap(({ value }) => (isCookies && value === text.trim() ? secretCookiesIn(value) : value));
  const forms = [
    ...values.flatMap((value) => [value, ...partsOf(value), ...membersOf(name, value)]),
    ...loginsIn(text),
  ];
  return forms.map((value) => ({ name, value }));
}

export function secretsOfVariables(
  variables: [name: string, value: string | null][],
  corrections?: EnvironmentPolicy['corrections'],
): NamedSecret[] {
  return variables.flatMap(([name, value]) =>
    value ? secretsFound(name, value, secretsInVariable(name, value, corrections)) : [],
  );
}

/** The secrets in a profile whose references have been resolved. */
export function secretsOfProfile(profile: Profile): NamedSecret[] {
  const secrets: NamedSecret[] = [];
  mapProfileTexts(profile, ({ text, judge }) => {
    const { name, findings } = judge();
    secrets.push(
      ...secretsFound(
        name,
        text,
        findings.filter(({ value }) => referencesIn(value).length === 0),
      ),
    );
    return text;
  });
  return secrets;
}

/** For showing: each secret gives way to a placeholder where it stands, however short it is. References stay. */
export function maskedProfile(profile: Profile, masker: Naming): Profile {
  return mapProfileTexts(profile, ({ text, judge }) => maskFound(text, judge(), masker));
}

/** A server without a name goes by its address, which may hold a secret. */
export function maskedName(profile: Profile, masker: Naming): string {
  return masker.mask(displayName(maskedProfile(profile, masker)));
}

export interface Lifted {
  profile: Profile;
  added: Map<string, string>;
  referenced: Set<string>;
}

/** Where `secret` stands in a text, outside its references. A short one counts only as the whole text. */
function findKnown(text: string, secret: string): Finding[] {
  const literal = text.replace(REFERENCE, (reference) => '\0'.repeat(reference.length));
  const at = literal.indexOf(secret);
  return at !== -1 && (text === secret || secret.length >= SHORTEST_MARKED_PART)
    ? [{ kind: SAID, value: secret, at }]
    : [];
}

/**
 * Replaces typed secrets with `${secret:NAME}` references, so that the profile can be saved and shown.
 * Those that are `known` are replaced wherever they stand.
 */
export function liftSecrets(typed: Profile, known: string[] = []): Lifted {
  const referenced = new Set<string>();
  mapProfileTexts(typed, ({ text }) => {
    for (const { source, name } of referencesIn(text)) if (source === 'secret') referenced.add(name);
    return text;
  });
  const added = new Map<string, string>();
  const profile = mapProfileTexts(typed, ({ text, judge }) => {
    const { name, findings } = judge();
    const literal = [
      ...findings.filter(({ value }) => !/\$\{(env|secret|file|input):/.test(value)),
      ...secretDefaults(name, text),
      ...known.flatMap((secret) => findKnown(text, secret)),
    ];
    return replaceFindings(text, literal, (secret) => {
      const stem = secretNameFor(name.replace(/[^\w.-]/g, '_') || 'secret');
      let unique = stem;
      for (let copy = 2; referenced.has(unique); copy++) unique = `${stem}.${copy}`;
      referenced.add(unique);
      added.set(unique, secret);
      return `\${secret:${unique}}`;
    });
  });
  return { profile, added, referenced };
}
