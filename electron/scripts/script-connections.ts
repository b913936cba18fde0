// A script's servers, connected when a step first needs them. The window and the command line both use it.
import type { NamedModel } from '../../shared/chat.ts';
import type { Leak } from '../../shared/entries.ts';
import { asFailure, cancelled, Failure } from '../../shared/failure.ts';
import { JsonNode } from '../../shared/json.ts';
import type { OAuthHooks } from '../../shared/oauth-options.ts';
import type { Profile } from '../../shared/profile.ts';
import type { SandboxPolicy } from '../../shared/sandbox-policy.ts';
import type { Step } from '../../shared/scripts.ts';
import type { StreamStatus } from '../../shared/servers.ts';
import { unlessAborted } from '../base/waiting.ts';
import type { DemoLauncher } from '../connections/demo-launcher.ts';
import { type Launchable, type LaunchPlan, planLaunch } from '../connections/launch-plan.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { resolveReferences, type SecretLookup } from '../environment/references.ts';
import { isSystemVariable, variableForSecret } from '../environment/system-variables.ts';
import { namesReferredTo } from '../hosts/configs/inputs.ts';
import type { Endpoint } from '../models/endpoint.ts';
import type { ToolServer } from '../models/tools.ts';
import type { Listed, Session } from '../protocol/session.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import { passwordsIn, schemasFor } from '../secrets/password-fields.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';
import { HoldingSink } from './holding-sink.ts';
import type { Reference } from './references.ts';
import { isTypedOut } from './script-plans.ts';

export interface ScriptSetup extends Pick<RunSetup, 'masker' | 'sink' | 'onReport' | 'hooks'> {
  programFolder: string;
  model?: NamedModel;
  /** For a leak that no step is running for, as at a server's start. */
  onStrayLeak?: (leak: Leak) => void;
  /** The window lends its key for an address to a model that names none. */
  withStoredKey?: (model: NamedModel) => Promise<Endpoint>;
  /** For what a model is sent, where more secrets are known than the script's own. */
  outboundMasker?: () => Promise<OutboundMasker>;
  /** Whether the user lets this server's steps with decoys run without a sandbox. */
  isUnconfined: (server: string) => boolean;
  /** Told the names of a step's arguments that turn out to be passwords. */
  onPasswordFields?: (names: string[]) => void;
  profiles: ReadonlyMap<string, Profile>;
  machine: (server: string) => Promise<Machine>;
  demo: DemoLauncher;
  /** Those of the saved server that takes the place of the script's. */
  refused?: LaunchPlan['refused'];
  oauthHooks: (server: string) => OAuthHooks | undefined;
  /** Only the window has any. For a secret that is not among them, the variable of that name stands in. */
  storedSecrets?: (server: string) => Promise<StoredSecrets>;
}

export interface StoredSecrets {
  get: SecretLookup;
  /** How the user adds one that the server's options refer to. */
  howToAdd: string;
  /** Whoever gets a confined server's secrets is confined as it is. */
  sandbox?: SandboxPolicy;
  refused?: LaunchPlan['refused'];
}

/** `inWindow` is the way that only the window has. */
function howToSupply(name: string, machine: Machine, inWindow: string | undefined): string {
  if (isSystemVariable(name, machine))
    return inWindow ?? `your system sets the variable ${name}, so give the secret another name in the script`;
  return inWindow
    ? `${inWindow}, or start Porthole with the variable ${name} set`
    : `the command line cannot open the keyring, so set the environment variable ${name}`;
}

export class ScriptServer {
  onLeak: ((leak: Leak) => void) | undefined;
  onStream: ((stream: StreamStatus) => void) | undefined;
  readonly run: ServerRun;
  private connecting: Promise<void> | undefined;
  private wasReached = false;
  /** As of the last plan. */
  private stored: StoredSecrets | undefined;

  constructor(
    readonly name: string,
    private readonly setup: ScriptSetup,
  ) {
    const { masker, sink, onReport, hooks, onStrayLeak } = setup;
    this.run = new ServerRun(
      { masker, sink, label: this.label, onReport, hooks, onLeak: (leak) => (this.onLeak ?? onStrayLeak)?.(leak) },
      { changed: (stream) => stream && this.onStream?.(stream), opened: () => (this.wasReached = true) },
    );
  }

  /** Its name in the capture's entries, which a script's only server does without. */
  get label(): string | undefined {
    return this.setup.profiles.size > 1 ? this.name : undefined;
  }

  get unreachable(): boolean {
    return this.run.connection.status === 'failed' && !this.wasReached;
  }

  async plan(): Promise<LaunchPlan> {
    const { demo, masker, oauthHooks } = this.setup;
    const [profile, machine] = [this.setup.profiles.get(this.name), await this.setup.machine(this.name)];
    if (!profile) throw new Failure('input', `The script has no server named ${this.name}.`);
    await demo.prepare(profile);
    this.stored = await this.setup.storedSecrets?.(this.name);
    const plan = planLaunch(
      demo.fillIn({ ...profile, sandbox: this.stored?.sandbox ?? profile.sandbox }),
      machine,
      (name) => this.secret(name, machine),
      oauthHooks(this.name),
      (name) => howToSupply(name, machine, this.stored?.howToAdd),
    );
    masker.learn(plan.secrets);
    return { ...plan, refused: this.stored?.refused ?? this.setup.refused };
  }

  /** A server that has gone is started again. */
  async session(signal: AbortSignal): Promise<Session> {
    const { run } = this;
    const { connection } = run;
    const plan = connection.session ? undefined : await this.plan();
    signal.throwIfAborted();
    if (plan && !connection.session) {
      this.connecting ??= run.connect(plan).finally(() => (this.connecting = undefined));
      await unlessAborted(this.connecting, signal);
    }
    return run.session;
  }

  /** A step's arguments are shown before they are sent, so its passwords are learned as soon as its tool is known. */
  async tool(
    { subject, arguments: json }: Pick<Step, 'subject' | 'arguments'>,
    signal: AbortSignal,
  ): Promise<Listed | undefined> {
    const session = await this.session(signal);
    const tool = await session.findTool(subject, signal);
    const passwords = schemasFor(tool, session.listedTools).flatMap((schema) => passwordsIn(JsonNode.of(json), schema));
    this.setup.masker.learn(passwords.filter(isTypedOut));
    if (passwords.length > 0) this.setup.onPasswordFields?.(passwords.map(({ name }) => name));
    return tool;
  }

  /** The masker learns what is secret about the value before it can be sent. */
  outsideValue({ source, body }: Reference, { machine }: Launchable): string {
    const { masker } = this.setup;
    const inWindow = this.stored && 'type its value into the step in place of the reference';
    const sources = {
      parent: parentVariables(machine),
      secret: (name: string) => this.secret(name, machine),
      howToSupply: (name: string) => howToSupply(name, machine, inWindow),
    };
    const value = resolveReferences(`\${${source}:${body}}`, sources, (message) => {
      throw new Failure('input', `The step cannot be sent: ${message}.`);
    });
    masker.learn(
      source === 'secret' ? [{ name: body, value, role: 'quiet', wasSent: true }] : secretsOfVariables([[body, value]]),
    );
    // A variable that only stands in for the keyring is a typed password, as in the Tools form.
    if (source === 'secret' && masker.nameOf(value) === body && !this.isPassedOn(body)) masker.allowEcho(body);
    return value;
  }

  private secret(name: string, machine: Machine): string | undefined {
    return this.stored?.get(name) ?? variableForSecret(name, machine);
  }

  /** Whether the options of one of the script's servers may hand it this variable. */
  private isPassedOn(name: string): boolean {
    return [...this.setup.profiles.values()].some(
      (profile) =>
        !['defaults', 'empty'].includes(profile.environment.base) ||
        ['env', 'secret'].some((source) => namesReferredTo(profile, source).includes(name)),
    );
  }
}

export class ScriptConnections {
  private readonly servers = new Map<string, ScriptServer>();

  private readonly closure = new AbortController();

  readonly setup: ScriptSetup & { sink?: HoldingSink };

  constructor(setup: ScriptSetup) {
    this.setup = { ...setup, sink: setup.sink && new HoldingSink(setup.sink, setup.masker) };
  }

  get hasUnreachable(): boolean {
    return [...this.servers.values()].some(({ unreachable }) => unreachable);
  }

  get closing(): AbortSignal {
    return this.closure.signal;
  }

  server(name: string): ScriptServer {
    const server = this.servers.get(name) ?? new ScriptServer(name, this.setup);
    this.servers.set(name, server);
    return server;
  }

  /** What a model is offered. A failure names its server, which need not be the step's own. */
  async toolServers(signal: AbortSignal): Promise<ToolServer[]> {
    const servers: ToolServer[] = [];
    for (const name of this.setup.profiles.keys())
      try {
        const session = await this.server(name).session(signal);
        const tools = session.declares('tools') ? await session.list('tools', { signal }) : [];
        servers.push({ id: name, name, tools: tools.map((tool) => tool.exact()) });
      } catch (error) {
        const { code, message, details } = asFailure(error);
        throw new Failure(code, `The tools of ${name} could not be listed for the model. ${message}`, details);
      }
    return servers;
  }

  /** A second call cuts the wait for servers short. */
  async close(): Promise<void> {
    this.closure.abort(cancelled());
    await Promise.all(Array.from(this.servers.values(), ({ run }) => run.dispose()));
  }
}
