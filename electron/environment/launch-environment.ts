// The parent environment of the desktop app.
import { spawn } from 'node:child_process';
import type { Machine, Variables } from './machine.ts';
import { parseEnvironmentBlock } from './verify.ts';

const SHELL_PATIENCE = 8000;
const MARK = '--porthole-environment--';
const NO_SESSION_BUS = 'DBUS_SESSION_BUS_ADDRESS=disabled:';
const ELECTRON_ADDITIONS = new Set([
  'CHROME_DESKTOP',
  'ORIGINAL_XDG_CURRENT_DESKTOP',
  'FC_FONTATIONS',
  'NO_AT_BRIDGE',
  'MallocNanoZone',
]);

export interface LaunchEnvironment {
  variables: Variables;
  source: string;
}

function withoutElectronAdditions(variables: Variables): Variables {
  const kept = Object.entries(variables).filter(
    ([name, value]) => !ELECTRON_ADDITIONS.has(name) && `${name}=${value}` !== NO_SESSION_BUS,
  );
  const desktop = variables.ORIGINAL_XDG_CURRENT_DESKTOP;
  return { ...Object.fromEntries(kept), ...(desktop && { XDG_CURRENT_DESKTOP: desktop }) };
}

function askLoginShell(shell: string, variables: Variables): Promise<Variables | undefined> {
  return new Promise((resolve) => {
    // Interactive as well as login, because nvm and its kind are set up in .bashrc and .zshrc.
    const child = spawn(shell, ['-i', '-l', '-c', `printf %s ${MARK}; /usr/bin/env -0; printf %s ${MARK}`], {
      env: variables,
      stdio: ['ignore', 'pipe', 'ignore'],
      detached: true,
      timeout: SHELL_PATIENCE,
      killSignal: 'SIGKILL',
    });
    let output = '';
    child.stdout.setEncoding('utf8').on('data', (text: string) => {
      output += text;
      const [, block = '', after] = output.split(MARK);
      if (after !== undefined) resolve(block ? Object.fromEntries(parseEnvironmentBlock(block)) : undefined);
    });
    child.on('error', () => resolve(undefined)).on('close', () => resolve(undefined));
    // A daemon started by the profile can hold the pipe open after the shell is killed.
    child.on('exit', (_, signal) => signal && resolve(undefined));
  });
}

/** A desktop launcher gives an app a bare PATH and no terminal, so there the login shell is asked. */
export async function launchEnvironment(machine: Machine): Promise<LaunchEnvironment> {
  const variables = withoutElectronAdditions(machine.variables);
  const fromTerminal = !['', 'dumb', 'linux'].includes(variables.TERM ?? '');
  if (machine.platform === 'win32' || fromTerminal)
    return { variables, source: 'the environment Porthole was started in' };
  const shell = variables.SHELL ?? (machine.platform === 'darwin' ? '/bin/zsh' : '/bin/sh');
  const fromShell = await askLoginShell(shell, variables);
  return fromShell
    ? { variables: fromShell, source: `your login shell (${shell})` }
    : { variables, source: `the desktop launcher, because ${shell} did not answer` };
}
