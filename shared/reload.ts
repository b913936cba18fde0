// What the window knows of reloading on save, and of the calls that are run again. All text is masked.
import type { Problem } from './failure.ts';
import type { CallOutcome } from './servers.ts';

export interface LastReload {
  /** Such as `src/store.ts`, or `the server restarted`. */
  cause: string;
  at: number;
  /** From the save to the new list of tools. Absent if it failed. */
  took?: number;
}

/** Values are cut short for showing. */
export interface ChangedValue {
  path: string;
  before: string;
  after: string;
}

export interface Rerun {
  /** Names the call: its tool and arguments. */
  key: string;
  tool: string;
  toolArguments: string;
  meta?: string;
  /** Otherwise it is the last call, of a read-only tool. */
  marked: boolean;
  /** `first` has nothing to be compared with. Nor has `fixed`, which follows a failure. */
  verdict: 'not run' | 'running' | 'first' | 'fixed' | 'same' | 'changed' | 'failed';
  whyNotRun?: string;
  workedBefore: boolean;
  changes: ChangedValue[];
  /** How many there are, of which `changes` has the first. */
  changeCount: number;
  /** The paths that are left out of this tool's comparisons. */
  ignored: string[];
  /** Its latest runs, the newest first. */
  callIds: string[];
  outcome?: CallOutcome;
}

export interface ReloadState {
  /** Whether the server has a local project, or is an HTTP server on this machine. */
  offered: boolean;
  /** The folder that relative paths and the build start from. */
  folder?: string;
  phase: 'off' | 'watching' | 'building' | 'starting';
  last?: LastReload;
  /** Why the build or the watcher failed. A start that fails is the connection's problem. */
  problem?: Problem;
  /** A build command that the user has neither typed nor allowed. */
  unallowedBuild?: string;
  /** Files that no longer cause a reload, because the server writes them. */
  ownFiles: string[];
  newTools: string[];
  reruns: Rerun[];
}
