// Hosts' configs, as the window sees them. Every text here is already masked.
import { plural } from './format.ts';
import { type HostId, HOSTS } from './hosts.ts';
import type { ReportFinding } from './reports.ts';
import type { SettingChange } from './undo.ts';

export const CONFIG_HOSTS = [
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'windsurf',
  'zed',
  'codex',
  'gemini',
  'cline',
  'opencode',
  'goose',
  'inspector',
] as const satisfies HostId[];

export type ConfigHost = (typeof CONFIG_HOSTS)[number];

export function hostName(host: ConfigHost | undefined): string {
  return host ? HOSTS[host].name : 'Unknown host';
}

export interface ConfigProblem {
  /** Absent when the fault is the whole file's. */
  server?: string;
  message: string;
  line?: number;
  column?: number;
}

export function describeProblem({ server, message, line, column }: ConfigProblem): string {
  const place = line === undefined ? '' : `line ${line}, column ${column}: `;
  return `${place}${server === undefined ? '' : `"${server}": `}${message}`;
}

/** `changed` was imported, and its entry has been edited since. `repeated` is the same as another new one. */
export type ImportState = 'new' | 'imported' | 'changed' | 'repeated';

export interface ServerPreview {
  /** Tells it from the others in the same preview. */
  key: string;
  name: string;
  /** Its command line or URL. */
  launch: string;
  state: ImportState;
  disabled: boolean;
  notes: string[];
  /** What importing it would do to the server that it was imported as before. */
  changes: SettingChange[];
}

export interface ConfigPreview {
  host?: ConfigHost;
  file?: string;
  servers: ServerPreview[];
  problems: ConfigProblem[];
}

export interface ConfigExport {
  text: string;
  /** The user's config of that host, where the text belongs. */
  file: string;
  /** Values that the user has to supply. */
  needs: string[];
  /** What the host's format cannot express. */
  losses: string[];
  /** Set when an audit has found a least environment, which can be exported instead. */
  hasLeast?: boolean;
}

/** Names an entry in a config file. */
export interface EntryPlace {
  file: string;
  path: string[];
}

/** Tells an entry from every other, and is its key in a preview. */
export function entryKey({ file, path }: { file?: string; path: string[] }): string {
  return JSON.stringify([file, ...path]);
}

export interface AuditedServer extends EntryPlace {
  host?: ConfigHost;
  name: string;
  line: number;
  transport: 'stdio' | 'http';
  launch: string;
  disabled: boolean;
  tapped: boolean;
  /** What has to run for the host to reach it, while an HTTP tap stands before it. */
  tapCommand?: string;
  /** The user's secrets that the host would pass unasked. Null where its rule is unverified. */
  inherits: string[] | null;
  /** The user's secrets that the entry refers to. */
  given: string[];
  /** Where it starts one: the variables that enter it, those of the entry that do not, and files that cannot be read. */
  container?: { engine: string; enters: string[]; stops: string[]; problems: string[] };
  /** Its other findings, each in a few words. */
  faults: { level: ReportFinding['level']; label: string; message: string }[];
}

export interface MachineReport {
  porthole: 'audit';
  format: 1;
  servers: AuditedServer[];
  findings: (ReportFinding & { server?: string; host?: ConfigHost })[];
}

export function describeReceived({ inherits, given }: AuditedServer): string {
  const parts = [
    inherits === null ? "unknown: the host's rule is unverified" : inherits.join(', '),
    given.length > 0 && `by its config: ${given.join(', ')}`,
  ];
  return parts.filter(Boolean).join('; ') || 'none';
}

export function describeContainer({ container }: AuditedServer): string | undefined {
  return container && `Enters the container: ${container.enters.join(', ') || 'no variable'}`;
}

/** Its faults, and one line for the secrets that it would inherit, each of which the report counts as a finding. */
export function findingsOf({ faults, inherits, host, disabled }: AuditedServer): AuditedServer['faults'] {
  if (!inherits?.length) return faults;
  const label = `inherits ${plural(inherits.length, 'secret')}`;
  const message = `${hostName(host)} would pass it ${inherits.join(', ')}, which its config does not ask for.`;
  return [{ level: disabled ? 'note' : 'warning', label, message }, ...faults];
}

export interface DiffLine {
  sign: ' ' | '-' | '+';
  /** Its number in the file as it is. An added line has none. */
  line?: number;
  text: string;
}

export interface ConfigChange {
  file: string;
  diff: DiffLine[];
  /** Stands for the diff, so that only what was shown is written. */
  token: string;
  backup?: string;
  notes: string[];
}

export interface LiveTap {
  captureId: string;
  name: string;
}
