/** `default` is one of the safe defaults. A withheld variable keeps `inherited`, unless the user removed it. */
export type Origin = 'inherited' | 'default' | 'set' | 'overridden' | 'removed';

export const ORIGIN_LABELS: Record<Origin, string> = {
  inherited: 'inherited',
  default: 'safe default',
  set: 'set here',
  overridden: 'overridden here',
  removed: 'removed here',
};

export interface Variable {
  name: string;
  /** Null for a removal of something that was never there. */
  value: string | null;
  origin: Origin;
  passed: boolean;
  secret: boolean;
  secretKind?: string;
  /** The inherited value that an override replaced. */
  replaces?: string;
  note?: string;
}

/** How the environment of the running process compares with the one that was shown. */
export type Verdict =
  | { state: 'same' }
  | { state: 'different'; added: string[]; missing: string[]; changed: string[] }
  | { state: 'unknown'; reason: string };

/** Secrets that would reach the server although the user did not set them for it. */
export function unchosenSecrets(variables: Variable[]): Variable[] {
  return variables.filter(
    ({ passed, secret, origin }) => passed && secret && (origin === 'inherited' || origin === 'default'),
  );
}
