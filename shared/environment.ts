/** `default` is one of the safe defaults. A withheld variable keeps `inherited`, unless the user removed it. */
export type Origin = 'inherited' | 'default' | 'set' | 'overridden' | 'removed';

export const ORIGIN_LABELS: Record<Origin, string> = {
  inherited: 'inherited',
  default: 'safe default',
  set: 'set here',
  overridden: 'overridden here',
  removed: 'removed here',
};

/** Whether a variable would get to the server under some host's rule. */
export type Reach = 'passed' | 'withheld' | 'unverified';

/** What makes a variable matter although it is no secret. */
export interface Risk {
  kind: 'access' | 'code';
  label: string;
}

export interface Variable {
  name: string;
  /** Null for a removal of something that was never there. */
  value: string | null;
  origin: Origin;
  passed: boolean;
  secret: boolean;
  secretKind?: string;
  risk?: Risk;
  /** The first letter of its `Reach` under each of `HOST_IDS`, in that order. */
  hosts: string;
  /** The inherited value that an override replaced. */
  replaces?: string;
  note?: string;
  /** Set by the host that the server is launched as, rather than by the user. */
  addedByHost?: boolean;
  /**
   * Where the server runs in a container, `passed` ends at the engine's client. That hands the variable on
   * (`forwarded`) or not (`stops`), or takes a value from its own arguments or files (`set`).
   */
  container?: 'forwarded' | 'stops' | 'set';
  /** The option that hands it into the container. */
  enteredBy?: string;
}

export const reachesServer = ({ passed, container }: Variable): boolean => passed && container !== 'stops';
export const stopsAtClient = ({ passed, container }: Variable): boolean => passed && container === 'stops';

export function describeOrigin({ origin, container, enteredBy = '' }: Variable): string {
  return container === 'set' ? enteredBy : ORIGIN_LABELS[origin];
}

/** The variables that Porthole added or extended, beyond the policy. */
export interface OwnVariables {
  purpose: 'stack traces' | 'debugging';
  variables: string[];
}

/** How the environment of the running process compares with the one that was shown. */
export type Verdict = { own?: OwnVariables } & (
  | { state: 'same' }
  | { state: 'different'; added: string[]; missing: string[]; changed: string[] }
  | { state: 'unknown'; reason: string }
);

export function reachAt(hosts: Variable['hosts'], index: number): Reach {
  return hosts[index] === 'p' ? 'passed' : hosts[index] === 'u' ? 'unverified' : 'withheld';
}

export function isChosen(origin: Origin): boolean {
  return origin === 'set' || origin === 'overridden';
}

/** A secret that would reach the server although the user did not set it for it. */
export function isExposed(variable: Variable): boolean {
  return reachesServer(variable) && variable.secret && !isChosen(variable.origin);
}

export function unchosenSecrets(variables: Variable[]): Variable[] {
  return variables.filter(isExposed);
}
