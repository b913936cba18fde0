// What a confined server may reach, as it is saved with the server. Like the rest of a profile, it may be invalid.
import * as z from 'zod';

export const sandboxPolicy = z.object({
  /** Whether ordinary connections are confined. An audit always is, and takes the rest of its policy from here. */
  confined: z.boolean().optional(),
  allowHosts: z.array(z.string()).default([]),
  secretHosts: z.array(z.object({ name: z.string(), host: z.string() })).default([]),
  /** With this list, every secret that is not in it is a decoy. Without it, only those in `secretHosts` are. */
  realSecrets: z.array(z.string()).optional(),
  mounts: z.array(z.string()).default([]),
});

export type SandboxPolicy = z.output<typeof sandboxPolicy>;

/** With what only a launch knows: its .env files, and the routes marked "Not expected". */
export type LaunchPolicy = SandboxPolicy & { envFiles?: string[]; refused: SandboxPolicy['secretHosts'] };

/** A secret may go by the file that holds it, and a file may itself be what is sent. */
export const namesFile = ({ name }: { name: string }): boolean => name.includes('/');

/** The two parts of `~/shop/config.json#mail.apiKey`. Any other name is its own "file", and has no key. */
export const keyOf = (name: string): string | undefined => /\/.*#([\w.-]+)$/.exec(name)?.[1];
export const fileOf = (name: string): string => (keyOf(name) ? name.slice(0, name.lastIndexOf('#')) : name);
