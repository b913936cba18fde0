// An audit's request and its report. A report holds names, never values.
import type { Origin } from './environment.ts';
import type { Problem } from './failure.ts';
import type { HostId } from './hosts.ts';
import { failingFindings, type ReportFinding } from './reports.ts';

export const SDKS = { csharp: 'C#', typescript: 'TypeScript', python: 'Python' } as const;
export type Sdk = keyof typeof SDKS;

export const NOT_A_SANDBOX =
  'A scrubbed environment is not a sandbox: the server can still read your files and reach your network.';
export const CALLS_REPEAT =
  'Finding the least environment starts the server many times, and repeats the chosen calls each time.';

export const RULES = {
  sent: 'A secret was written to the network.',
  leaked: 'A secret appeared in a message or on stderr.',
  read: 'The server read a secret by name.',
  copied: 'The server copied its whole environment.',
  exposed: 'A secret that was not chosen for the server would reach it.',
  access: 'A variable grants access without being a secret.',
  code: 'A variable changes what runs.',
  argument: 'A secret is in an argument or a URL, where process lists and logs show it.',
  'call-failed': 'A chosen call failed, so it may not have run its usual course.',
  'tools-changed': 'The tool definitions differ from the baseline.',
} as const;
export type Rule = keyof typeof RULES;

/** A call that the user names beforehand, as with `--call`. */
export interface ChosenCall {
  name: string;
  toolArguments: string;
}

export interface AuditRequest {
  calls: ChosenCall[];
  /** Start from `inherit`, whatever the profile says. */
  worstCase: boolean;
  /** Names to give decoys although they were chosen, or are absent. */
  decoys: string[];
  swapChosen: boolean;
  commonDecoys: boolean;
  least: boolean;
}

export interface AuditFinding extends ReportFinding {
  rule: Rule;
  variable: string | null;
  during?: string;
  where?: string;
  encoding?: string;
  destination?: string;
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
  { state: 'found'; names: string[]; snippets: Record<Sdk, string> } | { state: 'flaky' | 'fails'; reason: string }
);

export interface AuditReport {
  porthole: 'audit';
  format: 1;
  createdAt: string;
  server: { target: string; name?: string; version?: string; revision?: string };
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
  tools?: { names: string[]; fingerprint: string };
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
  for (const { rule, variable, where, destination } of report.findings) {
    if (rule === 'leaked' || rule === 'sent')
      add(variable, rule === 'sent' ? `sent to ${destination}` : `leaked in ${where}`);
  }
  const given = new Set(report.policy.variables.map(({ name }) => name));
  const otherwise = !report.tracing.traced ? 'not traced' : words.has(null) ? 'copied with the rest' : 'no read seen';
  return (name) => (words.has(name) ? [...(words.get(name) ?? [])].join(', ') : given.has(name) ? otherwise : '');
}

export function verdictOf(report: AuditReport): string {
  const count = failingFindings(report).length;
  if (report.problem) return 'The server could not be examined.';
  if (count > 0) return `${count} ${count === 1 ? 'finding needs' : 'findings need'} attention.`;
  return report.findings.some(({ known }) => known)
    ? 'Nothing new since the baseline.'
    : 'No leak was seen in what was exercised.';
}
