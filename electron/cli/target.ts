// From TARGET and its flags to a profile.
import { resolve } from 'node:path';
import { numberOrText } from '../../shared/defaults.ts';
import { Failure } from '../../shared/failure.ts';
import { DEMO_SETTINGS, displayName, ENVIRONMENT_BASES, type Profile } from '../../shared/profile.ts';
import { newProfile } from '../storage/profile-store.ts';
import type { Flag, Invocation } from './arguments.ts';
import { usageError } from './grammar/command.ts';
import { HTTP_FLAGS, STDIO_FLAGS } from './grammar/target.ts';
import { applyOAuthFlags, FLAG_OF_OAUTH_OPTION } from './oauth-flags.ts';

const NUMBER_FLAGS = {
  shutdownTimeout: 'shutdown-timeout',
  connectionTimeout: 'connection-timeout',
  defaultReconnectionInterval: 'reconnection-interval',
  maxReconnectionAttempts: 'max-reconnection-attempts',
  requestTimeout: 'timeout',
  startupTimeout: 'startup-timeout',
  maxRequestDuration: 'max-duration',
  maxMessageSize: 'max-message-size',
} as const;
const TEXT_FLAGS = {
  name: 'name',
  protocolVersion: 'protocol',
  logLevel: 'log-level',
  knownSessionId: 'session-id',
  proxy: 'proxy',
} as const;
const PATH_FLAGS = {
  workingDirectory: 'cwd',
  caFile: 'ca-file',
  clientCertificateFile: 'client-cert',
  clientKeyFile: 'client-key',
} as const;
const TRANSPORT_MODES = new Map([
  ['auto', 'autoDetect'],
  ['streamable-http', 'streamableHttp'],
  ['sse', 'sse'],
]);

/** Which flag sets each option, for error messages. */
export const FLAG_OF_OPTION: Partial<Record<string, Flag>> = {
  ...NUMBER_FLAGS,
  ...TEXT_FLAGS,
  ...PATH_FLAGS,
  ...FLAG_OF_OAUTH_OPTION,
  capabilities: 'capabilities',
  roots: 'root',
  endpoint: 'url',
  transportMode: 'transport',
  additionalHeaders: 'header',
  environmentVariables: 'env',
  environmentFiles: 'env-file',
  environmentBase: 'env-base',
};

export function namesTarget({ flags, program }: Invocation): boolean {
  return program !== undefined || flags.url !== undefined || flags.server !== undefined || flags.demo === true;
}

function findSaved(name: string, saved: Profile[]): Profile {
  const [match, another] = saved.filter((profile) => displayName(profile) === name || profile.id === name);
  if (another)
    throw new Failure('input', `Several saved servers are named "${name}".`, {
      hint: `Rename one, or give an id: ${match?.id}, ${another.id}.`,
    });
  if (match) return match;
  throw new Failure('input', `No saved server is named "${name}".`, {
    hint: saved.length > 0 ? `Saved: ${saved.map(displayName).join(', ')}.` : 'None has been saved yet.',
  });
}

function baseProfile({ flags, program, configured }: Invocation, saved: () => Profile[]): Profile {
  if (flags.config !== undefined && flags.server === undefined)
    throw usageError('--config needs --server NAME. porthole import FILE --dry-run lists the names.');
  if ([program, flags.url, flags.server, flags.demo].filter((given) => given !== undefined).length !== 1) {
    throw usageError('Name one server: -- COMMAND, --url URL, --server NAME or --demo.');
  }
  if (flags.server !== undefined) return configured ?? findSaved(flags.server, saved());
  if (flags.url !== undefined) return newProfile({ transport: 'http', endpoint: flags.url });
  if (program) return newProfile({ transport: 'stdio', command: program[0] ?? '', arguments: program.slice(1) });
  return newProfile(DEMO_SETTINGS[Object.keys(flags).some((flag) => flag in HTTP_FLAGS) ? 'http' : 'stdio']);
}

/** The complaint never repeats the text, which may be a secret typed in the wrong place. */
export function splitPair(text: string, separator: string, complaint: string): { name: string; value: string } {
  const at = text.indexOf(separator);
  if (at === -1) throw usageError(complaint);
  return { name: text.slice(0, at), value: text.slice(at + 1) };
}

function applyEnvironment(profile: Profile, flags: Invocation['flags'], cwd: string): Profile['environment'] {
  const base = ENVIRONMENT_BASES.find((known) => known === (flags['env-base'] ?? profile.environment.base));
  if (!base) throw usageError(`--env-base takes ${ENVIRONMENT_BASES.join(', ')}.`);
  const variables = [
    ...(flags.env ?? []).map((pair) =>
      splitPair(
        pair,
        '=',
        '--env takes NAME=VALUE. To pass one of your own variables on, write NAME=${env:NAME} in single quotes.',
      ),
    ),
    ...(flags['unset-env'] ?? []).map((name) => ({ name, value: null })),
  ];
  if (variables.some(({ name }) => name === ''))
    throw usageError('environmentVariables (--env, --unset-env): a variable needs a name.');
  const corrections = [
    ...(profile.environment.corrections ?? []),
    ...(flags['not-secret'] ?? []).map((name) => ({ name, secret: false })),
    ...(flags.secret ?? []).map((name) => ({ name, secret: true })),
  ];
  return {
    base,
    corrections: corrections.length > 0 ? corrections : undefined,
    files: [...profile.environment.files, ...(flags['env-file'] ?? []).map((file) => resolve(cwd, file))],
    variables: [
      ...profile.environment.variables.filter(({ name }) => !variables.some((given) => given.name === name)),
      ...variables,
    ],
  };
}

function applyHeaders(profile: Profile, flags: Invocation['flags']): Profile['additionalHeaders'] {
  const given = (flags.header ?? [])
    .map((line) => splitPair(line, ':', "--header takes 'NAME: VALUE'."))
    .map(({ name, value }) => ({ name, value: value.replace(/^[ \t]+|[ \t]+$/g, '') }));
  if (given.some(({ name }) => name === '')) throw usageError('additionalHeaders (--header): a header needs a name.');
  return [
    ...profile.additionalHeaders.filter(
      ({ name }) => !given.some((header) => header.name.toLowerCase() === name.toLowerCase()),
    ),
    ...given,
  ];
}

export function profileFor(invocation: Invocation, cwd: string, saved: () => Profile[]): Profile {
  const { flags } = invocation;
  const base = baseProfile(invocation, saved);
  const misplaced = Object.keys(flags).find((flag) => flag in (base.transport === 'stdio' ? HTTP_FLAGS : STDIO_FLAGS));
  if (misplaced)
    throw usageError(`--${misplaced} does not apply to ${base.transport === 'stdio' ? 'a stdio' : 'an HTTP'} server.`);
  const transportMode = flags.transport === undefined ? base.transportMode : TRANSPORT_MODES.get(flags.transport);
  if (flags.transport !== undefined && !transportMode)
    throw usageError(`transportMode (--transport) takes ${[...TRANSPORT_MODES.keys()].join(', ')}.`);

  const given = (table: Record<string, Flag>, read: (text: string) => unknown): object =>
    Object.fromEntries(
      Object.entries(table).flatMap(([option, flag]) => {
        if (flags[flag] === '') throw usageError(`${option} (--${flag}) cannot be empty.`);
        return typeof flags[flag] === 'string' ? [[option, read(flags[flag])]] : [];
      }),
    );
  return {
    ...base,
    ...given(NUMBER_FLAGS, numberOrText),
    ...given(TEXT_FLAGS, String),
    ...given(PATH_FLAGS, (path) => (path.startsWith('${') ? path : resolve(cwd, path))),
    transportMode,
    capabilities:
      flags.capabilities === 'none'
        ? []
        : (flags.capabilities?.split(',').map((name) => name.trim()) ?? base.capabilities),
    roots: flags.root
      ? [...(base.roots ?? []), ...flags.root.map((root) => (root.startsWith('file://') ? root : resolve(cwd, root)))]
      : base.roots,
    ownsSession: flags['keep-session'] ? false : base.ownsSession,
    environment: applyEnvironment(base, flags, cwd),
    additionalHeaders: applyHeaders(base, flags),
    oauth: applyOAuthFlags(base.oauth, flags, cwd),
  };
}
