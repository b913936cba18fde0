// Fills in where the built-in demo server is, and runs its HTTP form on demand.
import { join } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { NO_PROXY } from '../../shared/defaults.ts';
import type { Profile } from '../../shared/profile.ts';
import { getDefaultEnvironmentVariables } from '../environment/child-environment.ts';
import { currentMachine, VariableMap } from '../environment/machine.ts';
import { type RunningProcess, startProcess } from '../process/launcher.ts';

// The demo runs on whatever runs Porthole, so it needs no Node of its own.
const AS_NODE: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};

export class DemoLauncher {
  private readonly script: string;
  private readonly commandLine: string;
  private http: Promise<RunningProcess> | undefined;
  private endpoint = 'http://127.0.0.1/mcp';

  constructor(
    programFolder: string,
    private readonly dataFolder: string,
  ) {
    this.script = join(programFolder, 'demo-server.cjs');
    this.commandLine = join(programFolder, 'porthole.cjs');
  }

  fillIn(profile: Profile): Profile {
    if (!profile.demo) return profile;
    const { replays, replaysServer, replaysAtOnce } = profile;
    const pace = replaysAtOnce ? ['--instant'] : [];
    const choice = replaysServer === undefined ? [] : [`--server=${replaysServer}`];
    const variables = [
      ...Object.entries(AS_NODE).map(([name, value]) => ({ name, value })),
      ...profile.environment.variables,
    ];
    return {
      ...profile,
      command: process.execPath,
      arguments: replays === undefined ? [this.script] : [this.commandLine, 'replay', replays, ...choice, ...pace],
      environment: { ...profile.environment, variables },
      endpoint: this.endpoint,
      proxy: profile.proxy || NO_PROXY,
    };
  }

  /** Starts the HTTP demo if this profile needs it. */
  async prepare(profile: Profile): Promise<void> {
    if (profile.demo && profile.transport === 'http') await (this.http ??= this.start());
  }

  async stop(): Promise<void> {
    const child = await this.http?.catch(() => undefined);
    await child?.end(0);
    await child?.exited;
  }

  private async start(): Promise<RunningProcess> {
    const machine = currentMachine();
    const launch = {
      executable: process.execPath,
      arguments: [this.script, '--http', join(this.dataFolder, 'demo-sessions')],
      cwd: machine.cwd,
      environment: VariableMap.from({ ...getDefaultEnvironmentVariables(), ...AS_NODE }, machine.platform),
    };
    const child = await startProcess(launch, machine).catch(() => undefined);
    const address = child && (await firstOutput(child));
    const forget = (): Promise<unknown> | undefined => {
      this.http = undefined;
      return child?.end(0);
    };
    if (!child || !address) {
      await forget();
      throw new Failure('spawn', 'The demo server could not be started.');
    }
    void child.exited.then(forget);
    this.endpoint = address.trim();
    return child;
  }
}

/** Undefined if the process exits without any. */
function firstOutput({ stdout, stderr, exited }: RunningProcess): Promise<string | undefined> {
  stderr.resume();
  return new Promise((resolve) => {
    stdout.setEncoding('utf8').once('data', resolve);
    void exited.then(() => resolve(undefined));
  });
}
