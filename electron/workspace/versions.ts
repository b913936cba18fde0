// The earlier versions of saved servers. Every change passes through here, whoever makes it.
import type { Profile } from '../../shared/profile.ts';
import type { EarlierVersion, SettingChange } from '../../shared/undo.ts';
import { describeChanges } from '../storage/profile-changes.ts';
import { liftSecrets } from '../storage/profile-texts.ts';
import type { SecretStore } from '../storage/secret-store.ts';
import type { UndoEntry, UndoStore } from '../storage/undo-store.ts';

const MOST_VERSIONS = 50;

export class Versions {
  constructor(
    private readonly store: UndoStore,
    private readonly secrets: SecretStore,
  ) {}

  /** What saving `typed`, with the secrets `given`, would change. */
  preview(current: Profile, typed: Profile, given: ReadonlyMap<string, string> = new Map()): SettingChange[] {
    const { profile, added } = liftSecrets(typed);
    return describeChanges(current, profile, (name) =>
      this.secrets.wouldReplace(current.id, name, added.get(name) ?? given.get(name)),
    );
  }

  /** The newest first, without those that are the same as `current`. */
  list(current: Profile): EarlierVersion[] {
    return this.entriesOf(current.id).flatMap(({ id, at, profile = current }) => {
      const changes = this.preview(current, profile, this.secrets.valuesOf(id));
      return changes.length > 0 ? { id, replacedAt: new Date(at).toISOString(), changes } : [];
    });
  }

  /** Keeps `current` and its secrets, which are about to undergo `changes`. */
  keep(current: Profile, changes: SettingChange[], id?: string): void {
    if (changes.length === 0) return;
    const onlyAddedTo = changes.every(({ before }) => before === undefined);
    this.store.add({ id, kind: 'version', owner: current.id, profile: current, onlyAddedTo });
  }

  /** Past the limit, those go first whose every value is in the version after them. */
  async trim(serverId: string): Promise<void> {
    const [, ...older] = this.entriesOf(serverId);
    const byWorth = older.toSorted((a, b) => Number(a.onlyAddedTo ?? false) - Number(b.onlyAddedTo ?? false));
    for (const surplus of byWorth.slice(MOST_VERSIONS - 1)) await this.store.delete(surplus.id);
  }

  /** A value may turn out to be a secret only after it was saved in clear: it is named later, or marked. */
  async hideSecrets({ id, environment }: Profile, learned: string[]): Promise<void> {
    if (learned.length === 0) return;
    const marked = environment.corrections?.filter(({ secret }) => secret) ?? [];
    for (const entry of this.entriesOf(id)) {
      if (!entry.profile) continue;
      const own = entry.profile.environment.corrections;
      const corrections = [...(own ?? []), ...marked];
      const judged = { ...entry.profile, environment: { ...entry.profile.environment, corrections } };
      const { profile, added, referenced } = liftSecrets(judged, learned);
      if (added.size === 0) continue;
      await this.secrets.update(entry.id, added, referenced);
      this.store.write({
        ...entry,
        profile: { ...profile, environment: { ...profile.environment, corrections: own } },
      });
    }
  }

  async forget(serverId: string): Promise<void> {
    for (const { id } of this.entriesOf(serverId)) await this.store.delete(id);
  }

  private entriesOf(serverId: string): UndoEntry[] {
    return this.store.list().filter(({ kind, owner }) => kind === 'version' && owner === serverId);
  }
}
