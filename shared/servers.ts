// What the window knows of servers. Text that came from a server or an environment is already masked.
import type { CacheHint, CatalogList, SkillCheck, SubscriptionState, TaskSummary } from './catalog.ts';
import type { CallSpan, Debugger } from './debugging.ts';
import type { RpcId } from './entries.ts';
import type { Variable, Verdict } from './environment.ts';
import type { Issue, Problem } from './failure.ts';
import type { Profile } from './profile.ts';
import type { Revision } from './revisions.ts';
import type { CallResult } from './traffic.ts';
import type { Circumstances, Stamp } from './stamp.ts';

export type ConnectionStatus = 'disconnected' | 'connecting' | 'connected' | 'disconnecting' | 'detached' | 'failed';

export interface StreamStatus {
  label: string;
  requestId?: RpcId;
  state: 'opening' | 'open' | 'waiting' | 'gaveUp';
  attempt: number;
  /** When the next attempt is due, while waiting. */
  retryAt?: number;
  drops: number;
  replayed: number;
  duplicates: number;
}

export interface SessionFacts {
  transport: 'stdio' | 'streamableHttp' | 'sse';
  autoDetected: boolean;
  revision: Revision;
  server: string;
  sessionId?: string;
  pid?: number;
  resumed: boolean;
  /** The hosts that it may reach, if it runs in the sandbox. */
  confinedTo?: string[];
  /** The last HTTP request could not reach the server. */
  unreachable: boolean;
  declaresTools: boolean;
  /** The lists that it declares. */
  lists: CatalogList[];
  /** `asked` where the client chooses what becomes a task, and `given` where the server does. */
  tasks?: 'asked' | 'given';
  cancelsTasks: boolean;
  subscribes: boolean;
  completes: boolean;
}

export interface CallProgress {
  callId: string;
  progress?: number;
  total?: number;
  message?: string;
  task?: TaskSummary;
}

export interface ServerState {
  profile: Profile;
  name: string;
  status: ConnectionStatus;
  /** When the status last changed. */
  since: number;
  problem?: Problem;
  /** Something that happened by itself and that the user should know, such as a renewed session. */
  notice?: string;
  session?: SessionFacts;
  streams: StreamStatus[];
  verdict?: Verdict;
  debugger?: Debugger;
  /** The `environmentDigest` of the running process. */
  launchedEnvironment?: string;
  needsReconnect: boolean;
  /** What a stamp is held against: the saved settings, and the process or session that there is. */
  now: Circumstances;
  /** That of the current or last attempt to connect. */
  launched?: Stamp;
  /** Grows whenever the tool list, or the reason for its absence, changes. 0 until the first listing ends. */
  toolsVersion: number;
  toolCount: number;
  /** The same two figures for every list, and how many of its items have changed. */
  lists: Record<CatalogList, { version: number; count: number; changes: number }>;
  calls: CallProgress[];
  subscriptions: SubscriptionState[];
  /** The ids of the server's questions that wait for the user. */
  questions: number[];
  /** The names of the secrets that the server has sent back or logged in this run. */
  leaked: string[];
  /** The step that a running audit or search has reached. */
  activity?: string;
  /** This run's capture, once there is one. */
  captureId?: string;
  /** Secrets of this profile that will be gone when the app quits. */
  secretsInMemory: string[];
}

export interface DetachedSummary {
  serverId: string;
  sessionId: string;
  detachedAt: number;
}

export interface CaptureSummary {
  id: string;
  name: string;
  startedAt: string;
  /** The name of its file, unless Porthole chose that. It tells an export from its original. */
  file?: string;
}

export interface AppState {
  servers: ServerState[];
  detached: DetachedSummary[];
  captures: CaptureSummary[];
  /** Stored files that could not be read or written. */
  notices: string[];
  /** What the command line last asked to see. `turn` grows with each request. */
  spotlight?: { kind: string; id: string; turn: number };
}

/** What a profile would launch, worked out without starting anything. */
export interface Preview {
  issues: Issue[];
  variables: Variable[];
  /** Tells whether two launches get the same environment, without showing either. */
  environmentDigest?: string;
  suggestions: string[];
  /** Where the command starts one. `problems` are files of variables that the engine will refuse. */
  container?: { engine: string; problems: string[] };
  /** Where the parent environment came from. */
  source: string;
  executable?: string;
  executableProblem?: Problem;
}

export interface ToolSummary {
  name: string;
  title?: string;
  hint?: 'read-only' | 'destructive';
  icon?: true;
}

export interface CallOutcome {
  took: number;
  /** Absent where nothing was sent. */
  stamp?: Stamp;
  span?: CallSpan;
  result?: CallResult;
  /** Where the result is in its message, if it is not simply `result`. */
  path?: string[];
  cache?: CacheHint;
  checked?: SkillCheck;
  problem?: Problem;
  stream?: Pick<StreamStatus, 'drops' | 'replayed' | 'duplicates'>;
}
