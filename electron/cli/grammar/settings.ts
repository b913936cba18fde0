// The ways in which a flag of a TARGET changes a profile.
import { numberOrText } from '../../../shared/defaults.ts';
import type { OAuthSettings } from '../../../shared/oauth-options.ts';
import { oauthFieldName } from '../../../shared/oauth.ts';
import { ENVIRONMENT_BASES, type Profile } from '../../../shared/profile.ts';
import { fromFolder } from '../../environment/paths.ts';
import { usageError } from './command.ts';
import type { Setting } from './flag.ts';

type Environment = Profile['environment'];
type Reader = (text: string, cwd: string) => unknown;

const TRANSPORT_MODES = new Map([
  ['auto', 'autoDetect'],
  ['streamable-http', 'streamableHttp'],
  ['sse', 'sse'],
]);
export const TRANSPORTS = [...TRANSPORT_MODES.keys()];

export const asNumber: Reader = (text) => numberOrText(text);
export const asPath: Reader = (text, cwd) => fromFolder(cwd, text);

/** The complaint never repeats the text, which may be a secret typed in the wrong place. */
export function splitPair(text: string, separator: string, complaint: string): { name: string; value: string } {
  const at = text.indexOf(separator);
  if (at === -1) throw usageError(complaint);
  return { name: text.slice(0, at), value: text.slice(at + 1) };
}

function textSetting(name: string, read: Reader, put: (profile: Profile, value: unknown) => object): Setting<string> {
  return {
    option: name,
    apply(profile, text, { flag, cwd }) {
      if (text === '') throw usageError(`${name} (--${flag}) cannot be empty.`);
      return put(profile, read(text, cwd));
    },
  };
}

/** Sets one option to the flag's value. The value is checked later, with all the others. */
export function option(name: keyof Profile, read: Reader = String): Setting<string> {
  return textSetting(name, read, (_profile, value) => ({ [name]: value }));
}

/** Any change turns OAuth on. */
export function withOAuth({ oauth }: Profile, changes: OAuthSettings = {}): Partial<Profile> {
  return { oauth: { ...oauth, off: undefined, ...changes } };
}

export function oauthOption(name: keyof OAuthSettings, read: Reader = String): Setting<string> {
  return textSetting(oauthFieldName(name), read, (profile, value) => withOAuth(profile, { [name]: value }));
}

export const authorizationParameters: Setting<string[]> = {
  apply(profile, pairs) {
    const complaint = '--auth-param takes NAME=VALUE.';
    const given = pairs.map((pair) => splitPair(pair, '=', complaint));
    if (given.some(({ name }) => name === '')) throw usageError(complaint);
    const saved = profile.oauth?.additionalAuthorizationParameters ?? [];
    return withOAuth(profile, { additionalAuthorizationParameters: [...saved, ...given] });
  },
};

function withVariables({ environment }: Profile, given: Environment['variables']): Partial<Profile> {
  if (given.some(({ name }) => name === ''))
    throw usageError('environmentVariables (--env, --unset-env): a variable needs a name.');
  const kept = environment.variables.filter(({ name }) => !given.some((variable) => variable.name === name));
  return { environment: { ...environment, variables: [...kept, ...given] } };
}

export const setVariables: Setting<string[]> = {
  option: 'environmentVariables',
  apply(profile, pairs) {
    const complaint =
      '--env takes NAME=VALUE. To pass one of your own variables on, write NAME=${env:NAME} in single quotes.';
    return withVariables(
      profile,
      pairs.map((pair) => splitPair(pair, '=', complaint)),
    );
  },
};

export const unsetVariables: Setting<string[]> = {
  apply: (profile, names) =>
    withVariables(
      profile,
      names.map((name) => ({ name, value: null })),
    ),
};

export const environmentFiles: Setting<string[]> = {
  option: 'environmentFiles',
  apply: ({ environment }, files, { cwd }) => ({
    environment: { ...environment, files: [...environment.files, ...files.map((file) => fromFolder(cwd, file))] },
  }),
};

export const environmentBase: Setting<string> = {
  option: 'environmentBase',
  apply({ environment }, given) {
    const base = ENVIRONMENT_BASES.find((known) => known === given);
    if (!base) throw usageError(`--env-base takes ${ENVIRONMENT_BASES.join(', ')}.`);
    return { environment: { ...environment, base } };
  },
};

export function secrecy(secret: boolean): Setting<string[]> {
  return {
    apply({ environment }, names) {
      const corrections = [...(environment.corrections ?? []), ...names.map((name) => ({ name, secret }))];
      return { environment: { ...environment, corrections } };
    },
  };
}

export const headers: Setting<string[]> = {
  option: 'additionalHeaders',
  apply({ additionalHeaders }, lines) {
    const given = lines
      .map((line) => splitPair(line, ':', "--header takes 'NAME: VALUE'."))
      .map(({ name, value }) => ({ name, value: value.replace(/^[ \t]+|[ \t]+$/g, '') }));
    if (given.some(({ name }) => name === '')) throw usageError('additionalHeaders (--header): a header needs a name.');
    const replaced = new Set(given.map(({ name }) => name.toLowerCase()));
    return {
      additionalHeaders: [...additionalHeaders.filter(({ name }) => !replaced.has(name.toLowerCase())), ...given],
    };
  },
};

export const headerCommands: Setting<string[]> = {
  option: 'headerCommands',
  apply({ headerCommands: saved = [] }, lines) {
    const given = lines.map((line) => {
      const [, name = '', command = line] = /^([\w-]+): +(.*)$/s.exec(line) ?? /^([\w-]{2,}):(.*)$/s.exec(line) ?? [];
      if (command.trim() === '') throw usageError("--header-command takes 'NAME: COMMAND'.");
      return { name, command };
    });
    const replaced = new Set(given.map(({ name }) => name.toLowerCase()));
    return { headerCommands: [...saved.filter(({ name }) => !replaced.has(name.toLowerCase())), ...given] };
  },
};

export const allowHeaderCommands: Setting<true> = {
  apply: (profile) => ({ headerCommands: profile.headerCommands?.map(({ name, command }) => ({ name, command })) }),
};

export const transportMode: Setting<string> = {
  option: 'transportMode',
  apply(_profile, given) {
    const mode = TRANSPORT_MODES.get(given);
    if (!mode) throw usageError(`transportMode (--transport) takes ${TRANSPORTS.join(', ')}.`);
    return { transportMode: mode };
  },
};

export const capabilities: Setting<string> = {
  option: 'capabilities',
  apply: (_profile, list) => ({ capabilities: list === 'none' ? [] : list.split(',').map((name) => name.trim()) }),
};

export const roots: Setting<string[]> = {
  option: 'roots',
  apply: (profile, given, { cwd }) => ({
    roots: [...(profile.roots ?? []), ...given.map((root) => fromFolder(cwd, root))],
  }),
};
