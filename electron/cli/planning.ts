import { unchosenSecrets } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { Profile } from '../../shared/profile.ts';
import type { Connection } from '../connections/connection.ts';
import { DemoLauncher } from '../connections/demo-launcher.ts';
import { launchable, type LaunchPlan, planLaunch } from '../connections/launch-plan.ts';
import { describeVariables } from '../connections/preview.ts';
import { currentMachine } from '../environment/machine.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { ProfileStore } from '../storage/profile-store.ts';
import { type RefusedRoute, refusedRoutes } from '../storage/refused-routes.ts';
import { loadLimits } from '../storage/stored-limits.ts';
import type { Invocation } from './arguments.ts';
import { terminalOAuthHooks } from './oauth-hooks.ts';
import { profileFor } from './target.ts';
import type { Terminal } from './terminal.ts';

/** What lasts from one run of a command to the next, under --reload. */
export interface Round {
  detected?: Connection['detected'];
  /** Says how a result differs from the last good one with this key, or that it mends a failure. No result is a failure. */
  compare: (key: string, result: JsonNode | undefined) => string | undefined;
}

export interface Context {
  invocation: Invocation;
  terminal: Terminal;
  /** Where the built scripts are. */
  programFolder: string;
  round?: Round;
}

/** The server that a command is about, on this machine. */
export class TargetServer {
  readonly profile: Profile;
  readonly demo: DemoLauncher;
  private readonly machine = currentMachine();

  constructor(private readonly context: Context) {
    const { invocation, terminal, programFolder } = context;
    const folder = dataFolder(this.machine);
    loadLimits(folder, (message) => terminal.note(message));
    this.profile = profileFor(invocation, this.machine.cwd, () =>
      new ProfileStore(folder, (message) => terminal.note(message)).readAll(),
    );
    this.demo = new DemoLauncher(programFolder, folder);
  }

  /** Throws when the options are invalid. The keyring opens only for the app, so no stored secret resolves here. */
  plan(profile = this.profile): LaunchPlan {
    const plan = planLaunch(
      this.demo.fillIn(profile),
      this.machine,
      () => undefined,
      profile.oauth && terminalOAuthHooks(this.context.terminal, profile.endpoint, this.machine),
      () => 'the command line cannot open the keyring, so give the value with --env or --header, or use ${env:NAME}',
    );
    this.context.terminal.secrets.learn(plan.secrets);
    launchable(plan);
    return { ...plan, refused: this.refused };
  }

  readonly refused = (): RefusedRoute[] =>
    refusedRoutes(dataFolder(this.machine), this.profile.id, (message) => this.context.terminal.note(message));

  warnOfInheritedSecrets(plan: LaunchPlan): void {
    const { terminal } = this.context;
    const exposed =
      plan.profile.transport === 'stdio' && !['defaults', 'empty'].includes(plan.profile.environment.base)
        ? unchosenSecrets(describeVariables(plan, terminal.secrets))
        : [];
    if (exposed.length > 0)
      terminal.note(
        `warning: inheriting gives this server ${plural(exposed.length, 'secret')}: ${exposed.map(({ name }) => name).join(', ')}`,
      );
  }
}
