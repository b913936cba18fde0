// Hosts' configs, as the window sees them. Every text here is already masked.
import { type HostId, HOSTS } from './hosts.ts';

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

/** `changed` was imported, and its entry has been edited since. */
export type ImportState = 'new' | 'imported' | 'changed';

export interface ServerPreview {
  /** Tells it from the others in the same preview. */
  key: string;
  name: string;
  /** Its command line or URL. */
  launch: string;
  state: ImportState;
  disabled: boolean;
  notes: string[];
}

export interface ConfigPreview {
  host?: ConfigHost;
  file?: string;
  servers: ServerPreview[];
  problems: ConfigProblem[];
}
