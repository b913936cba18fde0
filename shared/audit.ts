// An audit's request and its report. A report holds names, never values.
import type { ToolChange } from './checks.ts';
import type { Origin } from './environment.ts';
import type { Problem } from './failure.ts';
import { clip } from './format.ts';
import type { HostId } from './hosts.ts';
import type { ReportFinding } from './reports.ts';

export const SDKS = { csharp: 'C#', typescript: 'TypeScript', python: 'Python' } as const;
export type Sdk = keyof typeof SDKS;

export const NOT_A_SANDBOX =
  'A scrubbed environment is not a sandbox: the server can still read your files and reach your network.';
export const CALLS_REPEAT =
  'Finding the least environment starts the server many times, and repeats the calls each time.';

export const RULES = {
  sent: 'The server, or a program that it started, sent a secret to the network or tried to.',
  written: 'A secret was put into a file.',
  'file-sent': 'The server sent what it read in a file of yours to the network, or tried to.',
  'file-read': 'The server opened a file of credentials.',
  'file-changed': 'The server wrote or tried to write a file that decides what runs later, or who may sign in.',
  leaked: 'A secret appeared in a message or on stderr.',
  read: 'The server read a secret by name.',
  copied: 'The server copied its whole environment.',
  exposed: 'A secret that was not chosen for the server would reach it.',
  access: 'A variable grants access without being a secret.',
  code: 'A variable changes what runs.',
  argument: 'A secret is in an argument or a URL, where process lists and logs show it.',
  'call-failed': 'A chosen call failed, so it may not have run its usual course.',
  'tools-changed': 'A tool differs from the baseline.',
  'reach-changed': 'The server used a host, file or program that the baseline does not have.',
  'other-server': 'The baseline is a report of another server.',
  'false-hint': 'A tool says that it is read-only or closed-world, and is not.',
  'model-instructions': "A tool's definition gives the model orders.",
  'hidden-unicode': "A tool's definition holds text that a person does not see.",
  definition: "Checks found some other fault in a tool's definition.",
  'not-watched': 'A watcher broke or reached a limit, so something may have been missed.',
} as const;
export type Rule = keyof typeof RULES;

/** A call that the user names beforehand, as with `--call`. */
export interface ChosenCall {
  name: string;
  toolArguments: string;
}

/** The secret `name` and a host that it goes to, as `host` or `host:port`. */
export interface SecretRoute {
  name: string;
  host: string;
}

export interface AuditRequest {
  /** With none, and nothing real in reach, every tool, resource and prompt is called with generated input. */
  calls: ChosenCall[];
  /** Start from `inherit`, whatever the profile says. */
  worstCase: boolean;
  /** Names to give decoys although they are no secrets, or are absent. */
  decoys: string[];
  /** For an HTTP server. A process always gets decoys. */
  swapChosen?: boolean;
  least: boolean;
  /** The user's consent to run without a sandbox. */
  unconfined?: boolean;
  /** Requests to these are really sent. */
  allowHosts?: string[];
  /** Expected. If the host is also allowed, it gets the real secret in place of the decoy. */
  secretHosts?: SecretRoute[];
  /** Paths that the server may read. */
  mounts?: string[];
  /** How long the server is watched after the last call, in ms. */
  linger?: number;
}

export interface Review {
  decision: 'approved' | 'rejected';
  remark: string;
  at: string;
}

/** What a reviewer has said. It outlasts one report. */
export interface Decisions {
  /** Answers to "is this host expected?" */
  expected: SecretRoute[];
  unexpected: SecretRoute[];
  review?: Review;
  /** An approval that no longer holds, so that a new decision is needed. */
  lapsed?: Review;
}

export interface Evidence {
  /** The step, with its input: `get_alerts {"region":"aa"}`. */
  title: string;
  /** What led up to it. `after` is in ms since the step began, if it is known; `verb` is `opened`, `sent` and so on. */
  events: { after?: number; verb: string; what: string; detail: string }[];
  /** What carried the secret, cut to the part around it. Each secret in it is a placeholder. */
  excerpt?: { title: string; text: string };
}

export const describeAfter = (after: number | undefined): string =>
  after === undefined ? 'untimed' : `+${Math.round(after)} ms`;

export interface AuditFinding extends ReportFinding {
  rule: Rule;
  /** A variable, an argument a file of credentials as `~/.aws/credentials`, or a key in a file as `~/shop/.env#KEY`. */
  variable: string | null;
  /** The first of `steps`. */
  during?: string;
  /** Each step in which it happened: `start-up`, `the call of NAME`, `idle time`, `shutdown`. */
  steps?: string[];
  where?: string;
  encoding?: string;
  /** `host:port`, for `sent`. */
  destination?: string;
  host?: string;
  /** For `file-changed`: every attempt failed. */
  tried?: boolean;
  /** The file, for `file-read`, `file-sent` and `written`. The program, for `argument`. */
  path?: string;
  /** The user chose this secret for the server. */
  chosen?: boolean;
  /** It really left, rather than reaching a stand-in. */
  left?: boolean;
  /** For a chosen secret or a file that was sent: whether `host` is expected. `open` is a question for the reviewer. */
  answer?: 'open' | 'expected' | 'unexpected';
  /** Nobody gave that answer. It follows from another host being expected. */
  implied?: boolean;
  /** How the server came by the secret: `passed to curl`, or else `used`, which early reports call `read`. */
  obtained?: string;
  /** How it travelled: `header`, `base64`, `gzip`. */
  carried?: string;
  /** It happened in an earlier step than the first read of its secret that was seen. */
  beforeRead?: boolean;
  count?: number;
  evidence?: Evidence;
}

interface Touched {
  steps: string[];
  count: number;
  /** The doing of the runtime or of a launcher such as npx, which a report folds away. */
  noise: boolean;
  /** The first entry in Traffic. */
  entry?: number;
}

export interface AuditedHost extends Touched {
  host: string;
  /** One, or none if its name was only looked up. Early reports have all of a host's ports in one item. */
  ports: number[];
  requests: number;
  /** It was also sent bytes that were not read as requests. */
  raw?: boolean;
  /** Something really left for it. */
  reached: boolean;
  /** It is allowed, and this is why a request got no reply from it. */
  unanswered?: string;
  secrets: string[];
}

export interface AuditedFile extends Touched {
  path: string;
  /** `missing`: it was looked for and is not there. */
  access: ('read' | 'written' | 'deleted' | 'missing' | 'tried to write' | 'tried to delete')[];
  credentials: boolean;
}

export interface AuditedProgram extends Touched {
  path: string;
  /** Those of its first start. */
  arguments: string[];
  /** It was tried, and never started. */
  failed?: boolean;
}

export interface AuditedTool {
  name: string;
  description: string;
  /** What it says of itself. Absent where it says nothing. */
  readOnly?: boolean;
  destructive?: boolean;
  openWorld?: boolean;
  /** `failed` is an error or a refusal, which made-up input often earns. */
  outcome: 'answered' | 'partly failed' | 'failed' | 'hung' | 'crashed' | 'stopped' | 'not called';
}

/** `clean` needs the sandbox, every tool called, and files, network and programs all watched without a gap. */
export type AuditVerdict = 'findings' | 'clean' | 'partial';

export interface Coverage {
  /** `remote` is an HTTP server, which runs elsewhere. */
  confinement: 'bubblewrap' | 'sandbox-runtime' | 'none' | 'remote';
  /** Why there was no sandbox. */
  whyNone?: string;
  allowedHosts: string[];
  watched: Record<'variables' | 'files' | 'network' | 'programs', boolean>;
  /** Those that were watched, but missed something. */
  gaps?: string[];
  /** Whether the calls were generated, rather than chosen. */
  generated: boolean;
  /** How many resources and prompts gave an answer. */
  fetched?: number;
  /** The other steps that were not seen to their end, as `the prompt greet`. A tool has its own `outcome`. */
  unfinished?: string[];
  /** The user stopped the audit before its end. */
  stopped?: boolean;
  /** Every secret in the server's reach: variables, arguments and files. */
  secrets: string[];
  /** Those that the audit made up, and that stand for nothing of the user's. Early reports do not say. */
  planted?: string[];
  /** Without a sandbox: the secrets in its files, which no decoy could replace. */
  unreplaced?: string[];
  /** In ms. */
  took: number;
}

export interface ListChange {
  added: string[];
  removed: string[];
}

export interface AuditChanges {
  /** When the earlier report was made. */
  since?: string;
  /** Absent where the earlier report does not say. */
  hosts?: ListChange;
  files?: ListChange;
  programs?: ListChange;
  /** Each by its message. */
  findings?: ListChange & { graver: string[] };
  /** Steps that ended in another way, such as a call that now crashes. */
  outcomes?: { step: string; before: string; after: string }[];
  tools: ToolChange[];
  package?: { before: string; after: string };
  /** The user's files that it read or ran, and that are new or have changed. */
  code?: string[];
  /** The server's settings, or those of the audit, were others. */
  settings?: boolean;
}

export interface TracedProcess {
  pid: number;
  runtime: string;
  /** Its entry script. */
  script: string;
  role: 'server' | 'launcher';
}

export interface VariableRead {
  /** Null for a copy of the whole environment. */
  variable: string | null;
  /** False when it was looked for and is missing. */
  present: boolean;
  pid: number;
  /** `runtime` is Node or Python itself, acting for the code at `file`. */
  by: 'server' | 'launcher' | 'runtime';
  file: string;
  line: number;
  during: string;
}

export interface AuditedVariable {
  name: string;
  origin: Origin | 'added decoy';
  secret: boolean;
  decoy: boolean;
}

export type LeastOutcome = { launches: number } & (
  | {
      state: 'found';
      names: string[];
      /** The tools whose calls succeeded with them. Early reports do not say. */
      passes?: string[];
      snippets: Record<Sdk, string>;
    }
  | { state: 'flaky' | 'fails'; reason: string }
);

export interface AuditReport {
  porthole: 'audit';
  format: 1;
  createdAt: string;
  verdict: AuditVerdict;
  server: { target: string; name?: string; version?: string; revision?: string };
  /** What was run. `hash` is that of the archive that was fetched, or else of the program's file. */
  package?: { name: string; version?: string; hash?: string };
  /** The user's files that it read or ran. One that holds a secret has its time of change as `hash`. */
  code?: { path: string; hash?: string }[];
  coverage: Coverage;
  hosts: AuditedHost[];
  files: AuditedFile[];
  programs: AuditedProgram[];
  decisions?: Decisions;
  /** In a report that the window saved: why it no longer spoke for the server. */
  outOfDate?: string;
  changes?: AuditChanges;
  /** Why the server could not be examined. */
  problem?: Problem;
  policy: { base: string; worstCase: boolean; variables: AuditedVariable[] };
  /** For each host, the unchosen secrets that would reach the server, and those that might. */
  exposure: { host: HostId; secrets: string[]; unverified: string[] }[];
  findings: AuditFinding[];
  tracing: { traced: boolean; processes: TracedProcess[]; added: string[] };
  reads: VariableRead[];
  least?: LeastOutcome;
  /** Null unless the search ran and found one. */
  leastEnvironment: string[] | null;
  tools?: { names: string[]; fingerprint: string; details: AuditedTool[]; /** As JSON text. */ definitions: string[] };
  calls: { name: string; passed: boolean }[];
  notExercised: string[];
  limits: string[];
}

/** Variables that the server's own code asked for and did not have. */
export function missingVariables({ reads }: AuditReport): string[] {
  return [
    ...new Set(
      reads.flatMap(({ variable, present, by }) => (variable !== null && !present && by === 'server' ? variable : [])),
    ),
  ].toSorted();
}

/** What the search saw of the server with only the least environment. */
export function describeLeast({ passes = [] }: { passes?: string[] }): string {
  const calls =
    passes.length > 0 ? ` Calls of these succeeded: ${clip(passes.join(', '), 300)}. Any other call` : ' A call';
  return `With this it starts and lists the same tools.${calls}, resource or prompt may need more.`;
}

export function describeRead({ variable, present, by, pid, file, line, during }: VariableRead): string {
  const verb = variable === null ? 'Copied with everything else' : present ? 'Read' : 'Looked for';
  return `${verb} by the ${by} (pid ${pid})${file ? ` at ${file}:${line}` : ''}, during ${during}`;
}

/** A few words for each variable on what a run saw of it. It never says "not read". */
export function sightings(report: AuditReport): (name: string) => string {
  const words = new Map<string | null, Set<string>>();
  const add = (name: string | null, word: string): unknown =>
    words.set(name, (words.get(name) ?? new Set<string>()).add(word));
  for (const { variable, present, by } of report.reads) {
    if (by === 'server') add(variable, present ? 'read' : 'looked for, missing');
    else if (present && variable !== null) add(variable, `read by the ${by}`);
  }
  for (const { rule, variable, where, destination, path, left } of report.findings) {
    if (rule === 'written') add(variable, `written to ${path}`);
    if (rule === 'leaked') add(variable, `leaked in ${where}`);
    if (rule === 'sent') add(variable, `${left ? 'sent' : 'tried to send'} to ${destination}`);
  }
  const given = new Set(report.policy.variables.map(({ name }) => name));
  const otherwise = !report.tracing.traced ? 'not traced' : words.has(null) ? 'copied with the rest' : 'no read seen';
  return (name) => (words.has(name) ? [...(words.get(name) ?? [])].join(', ') : given.has(name) ? otherwise : '');
}
