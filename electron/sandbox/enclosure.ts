// What every kind of confinement is given for a launch, and what it gives back.
import type { SecretRoute } from '../../shared/audit.ts';
import type { NetworkPolicy, Observation } from '../../shared/observations.ts';
import type { Machine } from '../environment/machine.ts';
import type { Launch } from '../process/launch.ts';
import type { RunningProcess } from '../process/launcher.ts';
import type { Masker } from '../secrets/masker.ts';
import type { DecoyFiles } from './decoy-files.ts';
import type { Confinement } from './find-confinement.ts';
import type { Reach } from './reach.ts';

export interface SandboxSetup extends NetworkPolicy {
  /** `none` still gives a decoy home. */
  confinement: Confinement;
  machine: Machine;
  /** Paths that the server may read, besides the system, its runtime, its package and what its arguments name. */
  mounts: string[];
  /** The files that its variables were read from. Where it is shown one, it gets a stand-in. */
  envFiles?: string[];
  /** The secret hosts as the user named them. Those about a secret in a file are added to `secretHosts`. */
  routes?: SecretRoute[];
  /** The routes marked "Not expected". Those about a secret in a file are added to `withheld`. */
  refused?: SecretRoute[];
  /** Variables that the user does not have. One that the server's own `.env` sets is left to that file. */
  planted?: string[];
  /** Folders of Porthole's own that the server may write, such as the hooks' trace folder. */
  shared?: string[];
  /** Learns each decoy, under the path of its file: `~/.aws/credentials`. */
  masker: Masker;
  dataFolder: string;
  programFolder: string;
  observe: (seen: Observation) => void;
}

export interface Enclosure {
  setup: SandboxSetup;
  /** With the registries that this launch needs. */
  policy: NetworkPolicy;
  reach: Reach;
  decoys: DecoyFiles;
  /** The decoy home, as the server sees it. */
  home: string;
  /** The sandbox's own folder on the machine, and the package cache in it. */
  folder: string;
  cache: string;
}

export interface Confined {
  start: (launch: Launch) => Promise<RunningProcess>;
  settle: () => Promise<void>;
  /** Ends the server if it still runs. */
  close: () => Promise<void>;
}
