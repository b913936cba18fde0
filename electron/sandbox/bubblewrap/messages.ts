// What Porthole and the supervisor say to each other.

/** The supervisor's descriptors, after its IPC channel. */
export const DESCRIPTORS = { stdin: 4, stdout: 5, stderr: 6, trace: 7 };

export interface Port {
  protocol: 'tcp' | 'udp';
  address: string;
  port: number;
}

export type Order =
  /** Mounts the scratch space, and each of `folders` in it as `overlays/INDEX/merged`. `ports` will be opened. */
  | { kind: 'prepare'; scratch: string; folders: string[]; ip: string | undefined; ports: number[] }
  | { kind: 'open'; id: number; port: Port }
  /** Lets a port of 127.0.0.1 that Porthole leaves alone accept or refuse. Until then a client's kernel keeps trying. */
  | { kind: 'release'; port: number }
  /** Runs the command with these files as its descriptors 4 and up. */
  | { kind: 'start'; command: string[]; files: string[] }
  | { kind: 'terminate'; pids: number[] };

export type Report =
  | { kind: 'prepared'; overlaid: boolean[] }
  /** Comes with the socket, if the port was free. */
  | { kind: 'opened'; id: number }
  | { kind: 'ended'; code: number | null; signal: NodeJS.Signals | null };
