// Runs a command in a sandbox. It needs no test runner, so that it can be bundled and run as another user.
import { join } from 'node:path';
import { prepareLaunch } from '../../electron/process/launch.ts';
import { Sandbox } from '../../electron/sandbox/sandbox.ts';
import { Masker } from '../../electron/secrets/masker.ts';

export async function openSandbox({ variables, cwd, ...setup }) {
  const machine = { platform: 'linux', variables, cwd };
  const masker = new Masker();
  const seen = [];
  const sandbox = await Sandbox.create({
    confinement: 'bubblewrap',
    machine,
    masker,
    mounts: [],
    allowHosts: [],
    secretHosts: [],
    dataFolder: join(variables.HOME, 'data'),
    observe: (observation) => seen.push(observation),
    ...setup,
  });

  async function start([command, ...args], options = {}) {
    const environmentVariables = { PATH: variables.PATH, ...options.environmentVariables };
    const stdio = { ...options, command, arguments: args, inheritEnvironmentVariables: false, environmentVariables };
    const child = await sandbox.launcher(prepareLaunch(stdio, machine), machine);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr']) child[name].on('data', (chunk) => (output[name] += chunk));
    return { child, output };
  }

  async function run(command, options) {
    const { child, output } = await start(command, options);
    const exit = await child.exited;
    await child.end(0);
    await child.drained;
    return { ...output, ...exit };
  }

  return { sandbox, masker, seen, start, run };
}
