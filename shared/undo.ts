// What the window shows of changes to a saved server, and of things that were removed.

/** For this long a change or a removal can be undone. */
export const UNDO_DAYS = 7;

/** One setting, with references in place of secrets. A side is absent where the setting is not there. */
export interface SettingChange {
  setting: string;
  before?: string;
  after?: string;
}

export interface EarlierVersion {
  id: string;
  replacedAt: string;
  /** What going back to it would change. */
  changes: SettingChange[];
}

export interface RemovedItem {
  id: string;
  kind: 'server' | 'script' | 'capture';
  name: string;
  removedAt: string;
}

/** A variable of a least environment for which the search had only a decoy. */
export interface LeastQuestion {
  name: string;
  /** Whether the user has a variable of that name to pass on. If not, the decoy was invented. */
  isSet: boolean;
}
