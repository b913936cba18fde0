// How two versions of a saved server differ, setting by setting.
import { joinCommandLine } from '../../shared/command-line.ts';
import { isRecord } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import type { SettingChange } from '../../shared/undo.ts';
import { referencesIn } from './profile-texts.ts';

function settingsOf(profile: Profile): Map<string, string> {
  const { id: _id, origin: _origin, arguments: args, environment, additionalHeaders, ...options } = profile;
  const settings = new Map<string, string>();
  const add = (setting: string, value: unknown): void => {
    if (value === undefined || value === '') return;
    if (isRecord(value)) return Object.entries(value).forEach(([key, inner]) => add(`${setting}.${key}`, inner));
    let unique = setting;
    for (let copy = 2; settings.has(unique); copy++) unique = `${setting} (${copy})`;
    settings.set(unique, typeof value === 'string' ? value : JSON.stringify(value));
  };
  for (const [option, value] of Object.entries(options)) add(option, value);
  add('arguments', args.length > 0 ? joinCommandLine(args) : undefined);
  add('start from', environment.base);
  add('.env files', environment.files.filter(Boolean).join(', '));
  for (const { name, value, keptValue } of environment.variables) {
    const withheld = keptValue === undefined ? 'withheld' : `switched off, keeping ${keptValue}`;
    add(`variable ${name}`, value === '' && name ? 'empty' : (value ?? withheld));
  }
  for (const { name, secret } of environment.corrections ?? []) add(`${name} is`, secret ? 'a secret' : 'no secret');
  for (const { name, value } of additionalHeaders) add(`header ${name}`, value || (name && 'empty'));
  return settings;
}

/**
 * Takes profiles whose secrets have been lifted. `isReplaced` tells whether a secret's name gets another value, and
 * `isRestored` whether it gets one where it had none.
 */
export function describeChanges(
  earlier: Profile,
  later: Profile,
  isReplaced: (secret: string) => boolean,
  isRestored: (secret: string) => boolean = () => false,
): SettingChange[] {
  const [from, to] = [settingsOf(earlier), settingsOf(later)];
  return [...new Set([...from.keys(), ...to.keys()])].flatMap((setting) => {
    const [before, after] = [from.get(setting), to.get(setting)];
    const secrets = referencesIn(after ?? '').flatMap(({ source, name }) => (source === 'secret' ? name : []));
    if (secrets.some(isReplaced)) return { setting, before, after: `${after}, with another secret` };
    if (before === after && secrets.some(isRestored))
      return { setting, before: `${before}, whose secret is gone`, after: `${after}, with its secret` };
    return before === after ? [] : { setting, before, after };
  });
}
