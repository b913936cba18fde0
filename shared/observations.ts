// What a sandbox sees a server do. None of it is masked yet: whoever records or reports an observation masks it.
import type { HeaderList } from './entries.ts';

interface Seen {
  /** Epoch milliseconds, with a fraction. */
  at: number;
  pid?: number;
  program?: string;
  /** Done by npx, uvx or their like, not by the server. */
  byLauncher?: boolean;
}

/** A name that was looked up: whole, and in its own case. */
interface Lookup {
  kind: 'lookup';
  name: string;
}

/** One for each attempt, also those that nothing answered. */
interface Contact {
  kind: 'connection';
  /** The name, if the address came from one. */
  host: string;
  port: number;
  protocol: 'tcp' | 'udp' | 'unix';
  /** Why its content could not be read, as when the certificate was refused. */
  unread?: string;
}

/** An HTTP request. It holds decoys, never the real secrets that replace them. */
interface Request {
  kind: 'request';
  host: string;
  port: number;
  method: string;
  /** Whole, as `https://api.example/v1/notes?page=2`. */
  url: string;
  headers: HeaderList;
  body: string;
  /** What was undone to read it, as `['TLS', 'gzip']`. */
  undone: string[];
  /** It really left. */
  passed: boolean;
  /** The real host's, or the stand-in's. */
  status?: number;
  /** Why a request to an allowed host got no reply from it. */
  failure?: string;
  /** The names of the secrets whose real values left in place of their decoys. */
  swapped?: string[];
}

/** Anything sent that is not HTTP: a raw port, UDP, a WebSocket's messages. */
interface Bytes {
  kind: 'bytes';
  host: string;
  port: number;
  text: string;
  passed: boolean;
}

interface FileRead {
  kind: 'read';
  /** As the server sees it, with the decoy home as `~`. */
  path: string;
  found: boolean;
  /** It is a decoy file. */
  credentials: boolean;
  /** The runtime's own doing. */
  noise: boolean;
}

interface FileWrite {
  kind: 'write';
  path: string;
  /** What the file held when it was looked at. */
  text?: string;
  /** It had been deleted by then. */
  gone?: boolean;
  /** The change is the deletion of a file that the server did not make. */
  deletes?: boolean;
  /** It was only tried. */
  failed?: boolean;
  noise: boolean;
}

interface ProgramStart {
  kind: 'program';
  path: string;
  arguments: string[];
  /** It was only tried. If no folder of PATH has it, `path` is its bare name. */
  failed?: boolean;
  noise: boolean;
}

/** A watcher broke or reached a limit. */
interface Gap {
  kind: 'gap';
  watcher: 'files' | 'network' | 'programs';
  reason: string;
  /** The watcher works, and missed one thing that honest servers do too. */
  slight?: boolean;
}

export type Observation = Seen & (Lookup | Contact | Request | Bytes | FileRead | FileWrite | ProgramStart | Gap);

export type ObservationOf<Kind extends Observation['kind']> = Extract<Observation, { kind: Kind }>;

export interface SecretHost {
  name: string;
  /** `host` or `host:port`. */
  host: string;
  decoy: string;
  real: string;
}

export interface Registry {
  url: string;
  /** Where its lists of files are, if that is only a part of `url`. */
  index?: string;
  authorization?: string;
}

export interface NetworkPolicy {
  /** Requests to these are really sent: `host` or `host:port`. */
  allowHosts: string[];
  /** On the way to `host`, if it is allowed, `real` replaces `decoy`. In replies, the reverse. */
  secretHosts: SecretHost[];
  /** These hosts never get these values, whatever `secretHosts` says. */
  withheld?: Omit<SecretHost, 'name' | 'decoy'>[];
  /** A launcher's package registries, which may be fetched from with GET and HEAD. Their token is added outside. */
  registries?: Registry[];
  /** Other hosts answer 403, where a pretended success would mislead. Otherwise they answer 200 and `{}`. */
  refusesOthers?: boolean;
}
