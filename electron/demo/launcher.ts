// Fills in where the built-in demo server is, and runs its HTTP form on demand.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { NO_PROXY } from '../../shared/defaults.ts';
import type { Profile } from '../../shared/profile.ts';
import { getDefaultEnvironmentVariables } from '../environment/child-environment.ts';

// The demo runs on whatever runs Porthole, so it needs no Node of its own.
const AS_NODE: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: '1' } : {};

export class DemoLauncher {
  private readonly script: string;
  private readonly commandLine: string;
  private http: { child: ChildProcess; ready: Promise<void> } | undefined;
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
    const { replays, replaysAtOnce } = profile;
    const pace = replaysAtOnce ? ['--instant'] : [];
    const variables = [
      ...Object.entries(AS_NODE).map(([name, value]) => ({ name, value })),
      ...profile.environment.variables,
    ];
    return {
      ...profile,
      command: process.execPath,
      arguments: replays === undefined ? [this.script] : [this.commandLine, 'replay', replays, ...pace],
      environment: { ...profile.environment, variables },
      endpoint: this.endpoint,
      proxy: profile.proxy || NO_PROXY,
    };
  }

  /** Starts the HTTP demo if this profile needs it. */
  async prepare(profile: Profile): Promise<void> {
    if (profile.demo && profile.transport === 'http') await (this.http ??= this.start()).ready;
  }

  async stop(): Promise<void> {
    const child = this.http?.child;
    if (child?.kill()) await once(child, 'exit');
  }

  private start(): { child: ChildProcess; ready: Promise<void> } {
    const env = { ...getDefaultEnvironmentVariables(), ...AS_NODE };
    const child = spawn(process.execPath, [this.script, '--http', join(this.dataFolder, 'demo-sessions')], {
      env,
      stdio: ['pipe', 'pipe', 'ignore'],
      windowsHide: true,
    });
    const ready = new Promise<void>((resolve, reject) => {
      const gone = (): void => {
        this.http = undefined;
        reject(new Failure('spawn', 'The demo server could not be started.'));
      };
      child.once('error', gone).once('exit', gone);
      child.stdout.setEncoding('utf8').once('data', (line: string) => {
        this.endpoint = line.trim();
        resolve();
      });
    });
    return { child, ready };
  }
}
