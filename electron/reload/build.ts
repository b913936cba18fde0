// Runs the user's build command.
import { delimiter, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { Failure } from '../../shared/failure.ts';
import { stdioOptions } from '../../shared/options.ts';
import { waitAtMost } from '../base/waiting.ts';
import { type Machine, VariableMap } from '../environment/machine.ts';
import { prepareLaunch } from '../process/launch.ts';
import { startProcess, whenAborted } from '../process/launcher.ts';
import type { Target } from '../protocol/open-session.ts';

const KEPT_OUTPUT = 20_000;
const LAST_OUTPUT_PATIENCE = 200;

export interface BuildPlace {
  machine: Machine;
  /** The build gets the variables that a stdio server gets, and otherwise the default few. */
  target?: Target;
}

/** Whole lines only, so that no secret is cut in two before it is masked. */
function firstLines(output: string): string {
  const kept = output.length > KEPT_OUTPUT ? `${output.slice(0, output.lastIndexOf('\n', KEPT_OUTPUT) + 1)}…` : output;
  return stripVTControlCharacters(kept).trim();
}

/** Throws with the build's output if it fails. The signal ends it. */
export async function runBuild(line: string, folder: string, place: BuildPlace, signal: AbortSignal): Promise<void> {
  const { machine, target } = place;
  const [command, ...words] = machine.platform === 'win32' ? ['cmd.exe', '/d', '/s', '/c'] : ['/bin/sh', '-c'];
  const options = target && 'stdio' in target ? target.stdio : stdioOptions.parse({ command });
  const launch = prepareLaunch({ ...options, command, arguments: [...words, line], workingDirectory: folder }, machine);
  // As in an npm script, the project's own tools are found by name.
  const PATH = [join(folder, 'node_modules', '.bin'), launch.environment.get('PATH')].filter(Boolean).join(delimiter);
  const environment = VariableMap.from({ ...launch.environment.toRecord(), PATH }, machine.platform);
  const child = await startProcess({ ...launch, environment }, machine);
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => (output += output.length > KEPT_OUTPUT ? '' : text));
  child.stdin.end();
  await Promise.race([child.exited, whenAborted(signal)]);
  await child.end(0);
  signal.throwIfAborted();
  const { code, signal: endedBy } = await child.exited;
  if (code === 0) return;
  await waitAtMost(LAST_OUTPUT_PATIENCE, child.drained);
  throw new Failure('spawn', `The build ${endedBy ? `was ended by ${endedBy}` : `failed with code ${code}`}.`, {
    hint: 'The next save tries again.',
    evidence: firstLines(output),
  });
}
