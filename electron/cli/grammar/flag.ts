// A flag is declared once. Parsing, help, the commands that take it and the option that it sets all follow from that.
import type { Profile } from '../../../shared/profile.ts';

/** What a flag of a TARGET does to the server's profile. */
export interface Setting<Given> {
  /** The option's name in error messages, which then name the flag too. */
  option?: string;
  apply(profile: Profile, given: Given, context: { flag: string; cwd: string }): Partial<Profile>;
}

/** The commands that take a flag or, for a flag of a TARGET, what it sets. */
interface Use<Given> {
  commands?: string[];
  sets?: Setting<Given>;
}

export interface Flag<Given = unknown> extends Use<Given> {
  type: 'boolean' | 'string';
  multiple?: boolean;
  short?: string;
  valueName?: string;
  help: string;
}

export interface FlagSection {
  title: string;
  flags: Record<string, Flag>;
}

export function toggle(help: string, use?: Use<true>): Flag<true> & { type: 'boolean'; multiple: false } {
  return { type: 'boolean', multiple: false, help, ...use };
}

export function value(
  valueName: string,
  help: string,
  use?: Use<string>,
): Flag<string> & { type: 'string'; multiple: false } {
  return { type: 'string', multiple: false, valueName, help, ...use };
}

/** A flag that may be repeated. */
export function values(
  valueName: string,
  help: string,
  use?: Use<string[]>,
): Flag<string[]> & { type: 'string'; multiple: true } {
  return { type: 'string', multiple: true, valueName, help, ...use };
}
