// Keeps track of what a saved server is set up as and what it runs as, so that each result can say what it came from.
import { isDeepStrictEqual } from 'node:util';
import type { Profile } from '../../shared/profile.ts';
import type { ServerState } from '../../shared/servers.ts';
import type { Circumstances, Stamp } from '../../shared/stamp.ts';
import { configurationDigests } from '../connections/configuration-digest.ts';
import type { Connection } from '../connections/connection.ts';
import { fingerprint, type LaunchPlan } from '../connections/launch-plan.ts';

export class Stamps {
  private saved: Circumstances = {};
  private savedAs: string | undefined;
  private launch: { stamp: Stamp; fingerprint: string } | undefined;

  constructor(
    private readonly connection: () => Connection | undefined,
    private readonly changed: () => void,
  ) {}

  /** Takes the settings as they are saved now. Gives the stamp for work that launches the server by itself. */
  review(profile: Profile, plan: LaunchPlan): Stamp {
    const before = [this.saved, this.savedAs];
    this.saved = configurationDigests(profile, plan);
    this.savedAs = fingerprint(plan);
    // Some settings, such as the roots, reach a server that is running.
    if (this.launch?.fingerprint === this.savedAs) this.launch.stamp = { ...this.launch.stamp, ...this.saved };
    if (!isDeepStrictEqual(before, [this.saved, this.savedAs])) this.changed();
    return { ...this.saved, at: Date.now() };
  }

  noteLaunch(profile: Profile, plan: LaunchPlan): void {
    this.launch = { stamp: this.review(profile, plan), fingerprint: fingerprint(plan) };
  }

  /** For what the connection answers now. */
  take(): Stamp {
    return { ...this.launch?.stamp, instance: this.connection()?.instance, at: Date.now() };
  }

  get state(): Pick<ServerState, 'now' | 'launched' | 'needsReconnect'> {
    const { status = 'disconnected', instance, session } = this.connection() ?? {};
    const alive = status !== 'disconnected' && status !== 'failed';
    return {
      now: { ...this.saved, instance: alive ? instance : undefined },
      launched: this.launch && instance && { ...this.launch.stamp, instance },
      needsReconnect: session !== undefined && this.launch?.fingerprint !== this.savedAs,
    };
  }
}
