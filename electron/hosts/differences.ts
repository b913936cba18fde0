// The ways in which two launches differ, each of which can be taken over from one to the other.
import { joinCommandLine } from '../../shared/command-line.ts';
import { hostName } from '../../shared/configs.ts';
import type { Cause, Comparison, LaunchView } from '../../shared/diagnosis.ts';
import { clip } from '../../shared/format.ts';
import { VariableMap } from '../environment/machine.ts';
import { maskLaunch } from '../tap/tap-stdio-record.ts';
import type { StdioLaunch } from '../tap/tap-stdio.ts';
import type { Launches, LaunchSetup } from './launches.ts';

// No variable has an equals sign in its name.
export const FOLDER = '=folder';
export const COMMAND = '=command';

const variablesOf = ({ variables }: StdioLaunch): VariableMap => VariableMap.from(variables, process.platform);
export const wordsOf = ({ command, arguments: args }: StdioLaunch): string[] => [command, ...args];
export const variableOf = (launch: StdioLaunch, name: string): string | undefined => variablesOf(launch).get(name);
export const isPath = (name: string): boolean => (process.platform === 'win32' ? name.toUpperCase() : name) === 'PATH';

export function withVariables(launch: StdioLaunch, changes: [string, string | undefined][]): StdioLaunch {
  const variables = variablesOf(launch);
  for (const [name, value] of changes) {
    if (value === undefined) variables.delete(name);
    else variables.set(name, value);
  }
  return { ...launch, variables: variables.toRecord() };
}

/** The likeliest first, since the search prefers the earlier of two that would do. */
export function differences(one: StdioLaunch, other: StdioLaunch): string[] {
  const [own, others] = [variablesOf(one), variablesOf(other)];
  const names = Object.keys(VariableMap.from({ ...one.variables, ...other.variables }, process.platform).toRecord())
    .filter((name) => own.get(name) !== others.get(name))
    .toSorted((a, b) => Number(isPath(b)) - Number(isPath(a)) || (a < b ? -1 : 1));
  return [
    ...(one.cwd === other.cwd ? [] : [FOLDER]),
    ...(JSON.stringify(wordsOf(one)) === JSON.stringify(wordsOf(other)) ? [] : [COMMAND]),
    ...names,
  ];
}

export function takeOver(launch: StdioLaunch, from: StdioLaunch, taken: string[]): StdioLaunch {
  const source = variablesOf(from);
  return {
    ...withVariables(
      launch,
      taken.filter((name) => !name.startsWith('=')).map((name) => [name, source.get(name)]),
    ),
    ...(taken.includes(FOLDER) && { cwd: from.cwd }),
    ...(taken.includes(COMMAND) && { command: from.command, arguments: from.arguments }),
  };
}

export function compare({ server, masker, tapped }: LaunchSetup, launches: Launches): Comparison {
  const [host, terminal] = [maskLaunch(launches.host, masker), maskLaunch(launches.terminal, masker)];
  const view = ({ command, arguments: args, executable, cwd }: typeof host): LaunchView => ({
    command: joinCommandLine([command, ...args]),
    executable,
    cwd,
  });
  const [inHost, inTerminal] = [host, terminal].map(({ environment }) =>
    VariableMap.from(environment, process.platform),
  );
  const variables = differences(launches.host, launches.terminal)
    .filter((name) => !name.startsWith('='))
    .map((name) => ({ name, host: inHost?.get(name) ?? null, terminal: inTerminal?.get(name) ?? null }));
  return {
    server: server.name,
    hostName: server.host ? hostName(server.host) : 'The host',
    tapped: tapped !== undefined,
    host: view(host),
    terminal: view(terminal),
    variables,
    sameVariables: Object.keys(host.environment).length - variables.filter((one) => one.host !== null).length,
    notes: launches.notes,
  };
}

export function explain(difference: string, { hostName: who, host, terminal, variables }: Comparison): Cause {
  if (difference === FOLDER)
    return { kind: 'folder', explanation: `${who} starts it in ${host.cwd}, and your terminal in ${terminal.cwd}.` };
  if (difference === COMMAND)
    return { kind: 'command', explanation: `${who} runs ${host.command}, and your terminal ${terminal.command}.` };
  const values = variables.find(({ name }) => name === difference);
  let explanation = `${difference} is "${clip(values?.host ?? '', 200)}" in ${who}, and "${clip(values?.terminal ?? '', 200)}" in your terminal.`;
  if (values?.host === null) explanation = `${who} does not pass ${difference}, which your terminal has.`;
  if (values?.terminal === null) explanation = `${who} sets ${difference}, which your terminal does not.`;
  if (isPath(difference)) {
    explanation =
      host.executable === terminal.executable
        ? `The PATH of ${who} differs from your terminal's, so the programs that the server runs differ.`
        : `The PATH of ${who} leads to ${host.executable ?? 'no such command'}, and your terminal's to ${terminal.executable ?? 'no such command'}.`;
  }
  return { kind: 'variable', variable: difference, explanation };
}
