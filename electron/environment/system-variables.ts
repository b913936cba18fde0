// The variables that shells and systems set by themselves. A secret of the same name must not be read from them.
import { isWorkingFolder } from '../secrets/secret-names.ts';
import { type Machine, parentVariables } from './machine.ts';

const SYSTEM_NAME =
  /^(_|(OLD)?PWD|PATH(EXT)?|HOME(DRIVE|PATH)?|USER(NAME|PROFILE|DOMAIN)?|LOGNAME|[EG]?UID|HOST(NAME|TYPE)?|COMPUTERNAME|SESSIONNAME|SHELL|SHLVL|COMSPEC|PROMPT|PS[1-4]|IFS|RANDOM|SECONDS|LINES|COLUMNS|(COLOR)?TERM|LANG(UAGE)?|TZ|MAIL|EDITOR|VISUAL|PAGER|BROWSER|DISPLAY|TE?MP|TMPDIR|OS|CI|NAME|PUBLIC|WINDIR|(LOCAL)?APPDATA|SYSTEM(ROOT|DRIVE)|PROGRAM(DATA|FILES)|(LC|XDG)_\w+|SSH_(AUTH_SOCK|CLIENT|CONNECTION|TTY))$/;

/** The name to write in `${secret:NAME}`. Case is ignored, since the file may be run on Windows. */
export function secretNameFor(name: string): string {
  return SYSTEM_NAME.test(name.toUpperCase()) ? `${name}_SECRET` : name;
}

export function isSystemVariable(name: string, { platform }: Machine): boolean {
  return SYSTEM_NAME.test(platform === 'win32' ? name.toUpperCase() : name);
}

/** The variable that serves for `${secret:NAME}` where there is no keyring. A PWD that is no folder was set on purpose. */
export function variableForSecret(name: string, machine: Machine): string | undefined {
  const value = parentVariables(machine).get(name);
  const isPassword = /^pwd$/i.test(name) && !isWorkingFolder('PWD', value ?? '');
  return isPassword || !isSystemVariable(name, machine) ? value : undefined;
}
