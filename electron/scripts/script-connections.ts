// A script's servers, connected when a step first needs them. The window and the command line both use it.
import type { Leak, Timeline } from '../../shared/entries.ts';
import { cancelled, Failure } from '../../shared/failure.ts';
import type { OAuthHooks } from '../../shared/oauth-options.ts';
import type { Profile } from '../../shared/profile.ts';
import type { StreamStatus } from '../../shared/servers.ts';
import type { Masker } from '../secrets/masker.ts';
import type { LineSink } from '../capture/recorder.ts';
import { Connection } from '../connections/connection.ts';
import { type LaunchPlan, planLaunch } from '../connections/launch-plan.ts';
import type { DemoLauncher } from '../demo/launcher.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { resolveReferences } from '../environment/references.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';
import type { Listed, Session } from '../protocol/session.ts';
import { unlessAborted } from '../base/waiting.ts';
import type { Reference } from './references.ts';

export interface ScriptSetup {
  masker: Masker;
  programFolder: string;
  /** The capture, if one is kept. */
  sink: LineSink | undefined;
  record: (onLeak: (leak: Leak) => void) => Timeline;
  profiles: ReadonlyMap<string, Profile>;
  machine: (server: string) => Promise<Machine>;
  demo: DemoLauncher;
  oauthHooks: (server: string) => OAuthHooks | undefined;
  /** Where there is none, the environment variable of that name stands in. */
  storedSecret: (server: string, name: string) => string | undefined;
}

export class ScriptServer {
  onLeak: ((leak: Leak) => void) | undefined;
  onStream: ((stream: StreamStatus) => void) | undefined;
  readonly connection: Connection;
  private connecting: Promise<void> | undefined;
  private wasReached = false;
  private tools: Promise<Listed[]> | undefined;

  constructor(
    readonly name: string,
    private readonly setup: ScriptSetup,
  ) {
    this.connection = new Connection(
      setup.record((leak) => this.onLeak?.(leak)),
      {
        changed: (stream) => stream && this.onStream?.(stream),
        opened: (session) => {
          this.wasReached = true;
          this.tools = undefined;
          session.peer.onNotification = (method) => {
            if (method === 'notifications/tools/list_changed') this.tools = undefined;
          };
        },
      },
    );
  }

  get unreachable(): boolean {
    return this.connection.status === 'failed' && !this.wasReached;
  }

  async plan(): Promise<LaunchPlan> {
    const { demo, masker, oauthHooks } = this.setup;
    const [profile, machine] = [this.setup.profiles.get(this.name), await this.setup.machine(this.name)];
    if (!profile) throw new Failure('input', `The script has no server named ${this.name}.`);
    await demo.prepare(profile);
    const plan = planLaunch(demo.fillIn(profile), machine, (name) => this.secret(name, machine), oauthHooks(this.name));
    masker.learn(plan.secrets);
    return plan;
  }

  /** A server that has gone is started again. */
  async session(signal: AbortSignal): Promise<Session> {
    const { connection } = this;
    const plan = connection.session ? undefined : await this.plan();
    signal.throwIfAborted();
    if (plan && !connection.session) {
      this.connecting ??= connection.connect(plan).finally(() => (this.connecting = undefined));
      await unlessAborted(this.connecting, signal);
    }
    return connection.requireSession();
  }

  /** A tool that is not in the list may have been added by an earlier step, so the server is asked once more. */
  async tool(name: string, signal: AbortSignal): Promise<Listed | undefined> {
    const session = await this.session(signal);
    if (!session.declares('tools')) return undefined;
    const wasListed = this.tools !== undefined;
    const listing = (this.tools ??= session.list('tools', { signal }));
    const tools = await listing.catch((error: unknown) => {
      this.tools = undefined;
      throw error;
    });
    const tool = tools.find(({ value }) => value.name === name);
    if (tool || !wasListed) return tool;
    this.tools = undefined;
    return this.tool(name, signal);
  }

  /** The masker learns what is secret about the value before it can be sent. */
  outsideValue({ source, body }: Reference, { machine }: LaunchPlan): string {
    const { masker } = this.setup;
    const sources = { parent: parentVariables(machine), secret: (name: string) => this.secret(name, machine) };
    const value = resolveReferences(`\${${source}:${body}}`, sources, (message) => {
      throw new Failure('input', `The step cannot be sent: ${message}.`);
    });
    masker.learn(source === 'secret' ? [{ name: body, value, role: 'quiet' }] : secretsOfVariables([[body, value]]));
    return value;
  }

  private secret(name: string, machine: Machine): string | undefined {
    return this.setup.storedSecret(this.name, name) ?? parentVariables(machine).get(name);
  }
}

export class ScriptConnections {
  private readonly servers = new Map<string, ScriptServer>();

  private readonly closure = new AbortController();

  constructor(readonly setup: ScriptSetup) {}

  get closing(): AbortSignal {
    return this.closure.signal;
  }

  server(name: string): ScriptServer {
    const server = this.servers.get(name) ?? new ScriptServer(name, this.setup);
    this.servers.set(name, server);
    return server;
  }

  /** A second call cuts the wait for servers short. */
  async close(): Promise<void> {
    this.closure.abort(cancelled());
    await Promise.all(Array.from(this.servers.values(), ({ connection }) => connection.disconnect()));
  }
}
