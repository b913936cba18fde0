// A host's launch beside the terminal's. Every text here is already masked.
import type { ConfigChange } from './configs.ts';
import type { Problem } from './failure.ts';
import { plural } from './format.ts';
import type { Section } from './reports.ts';

export interface LaunchView {
  command: string;
  /** Null when the command is not found. */
  executable: string | null;
  cwd: string;
}

export interface Comparison {
  server: string;
  hostName: string;
  tapped: boolean;
  host: LaunchView;
  terminal: LaunchView;
  /** Those that differ. Null stands for one that is not set. */
  variables: { name: string; host: string | null; terminal: string | null }[];
  sameVariables: number;
  /** What was assumed, where the launch could not be known. */
  notes: string[];
}

export interface Cause {
  kind: 'variable' | 'folder' | 'command';
  variable?: string;
  explanation: string;
}

export interface Diagnosis extends Comparison {
  outcome: 'host fails' | 'terminal fails' | 'both work' | 'both fail' | 'flaky';
  verdict: string;
  hostProblem?: Problem;
  terminalProblem?: Problem;
  causes: Cause[];
  /** What to do about them. */
  advice: string[];
  launches: number;
  /** The change to the config with which the host's launch worked. */
  mend?: ConfigChange;
}

export function comparisonSections(comparison: Comparison): Section[] {
  const { hostName, tapped, host, terminal, variables, sameVariables, notes } = comparison;
  const sides = [`${hostName} (${tapped ? 'tapped' : 'modelled'})`, 'Terminal'];
  const path = variables.find(({ name }) => name.toUpperCase() === 'PATH');
  const [inHost = [], inTerminal = []] = [path?.host, path?.terminal].map((value) =>
    (value ?? '').split(/^[A-Za-z]:\\|;/.test(value ?? '') ? ';' : ':').filter(Boolean),
  );
  const pathRows = Array.from({ length: Math.max(inHost.length, inTerminal.length) }, (_, at) => [
    at === 0 ? 'PATH' : '',
    inHost[at] ?? '',
    inTerminal[at] ?? '',
  ]);
  return [
    {
      title: 'The two launches',
      lines: notes,
      columns: ['Part', ...sides],
      rows: [
        ['Command', host.command, terminal.command],
        ['Executable', host.executable ?? 'not found', terminal.executable ?? 'not found'],
        ['Folder', host.cwd, terminal.cwd],
        ...(path ? pathRows : [['PATH', 'the same', 'the same']]),
      ],
    },
    {
      title: 'Variables that differ',
      lines: [`${plural(sameVariables, 'variable')} ${sameVariables === 1 ? 'is' : 'are'} the same in both.`],
      columns: ['Name', ...sides],
      rows: variables
        .filter((one) => one !== path)
        .map((one) => [one.name, one.host ?? 'not set', one.terminal ?? 'not set']),
    },
  ];
}
