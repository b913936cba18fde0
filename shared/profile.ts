// A saved server, as the user typed it. It may be invalid: edits are kept, and checked at launch.
import * as z from 'zod';
import { defaultStdioName } from './defaults.ts';
import { HOST_IDS } from './hosts.ts';
import { oauthSettings } from './oauth-options.ts';
import { originSchema } from './origin.ts';
import { sandboxPolicy } from './sandbox-policy.ts';

export const ENVIRONMENT_BASES = ['defaults', 'inherit', 'empty', ...HOST_IDS] as const;
export type EnvironmentBase = (typeof ENVIRONMENT_BASES)[number];

const variable = z.object({
  name: z.string(),
  value: z.string().nullable(),
  /** With a null value: what it was before it was switched off. */
  keptValue: z.string().optional(),
});

const environmentPolicy = z.object({
  base: z.enum(ENVIRONMENT_BASES).default('defaults'),
  files: z.array(z.string()).default([]),
  /** Applied in order, after the files. A null value removes the variable. */
  variables: z.array(variable).default([]),
  /** Where the user knows better than the rules whether a variable is a secret. */
  corrections: z.array(z.object({ name: z.string(), secret: z.boolean() })).optional(),
});

const headerCommand = z.object({
  /** Empty for a command that prints a JSON object of headers. */
  name: z.string().default(''),
  /** One line, which is split into words and run without a shell, in the server's `workingDirectory`. */
  command: z.string(),
  /** Set by an import. The server cannot be connected to until the user has allowed the command. */
  needsApproval: z.boolean().optional(),
});

const text = z.string().optional();
const numberAsTyped = z.union([z.number(), z.string()]).optional();

export const storedId = z.string().regex(/^[\w-]{1,64}$/);

export const profileSchema = z.object({
  id: storedId,
  name: text,
  transport: z.enum(['stdio', 'http']),
  /** The built-in server, whose command or address is filled in at launch. */
  demo: z.boolean().optional(),
  /** With `demo`: the built-in server answers from this capture. */
  replays: text,
  /** Which of the capture's servers, if it holds several. */
  replaysServer: text,
  replaysAtOnce: z.boolean().optional(),
  origin: originSchema.optional(),

  command: z.string().default(''),
  arguments: z.array(z.string()).default([]),
  workingDirectory: text,
  shutdownTimeout: numberAsTyped,
  environment: environmentPolicy.prefault({}),
  sandbox: sandboxPolicy.optional(),

  endpoint: z.string().default(''),
  transportMode: text,
  additionalHeaders: z.array(z.object({ name: z.string(), value: z.string() })).default([]),
  headerCommands: z.array(headerCommand).optional(),
  standaloneStream: z.boolean().optional(),
  connectionTimeout: numberAsTyped,
  defaultReconnectionInterval: numberAsTyped,
  maxReconnectionAttempts: numberAsTyped,
  knownSessionId: text,
  ownsSession: z.boolean().optional(),
  proxy: text,
  caFile: text,
  clientCertificateFile: text,
  clientKeyFile: text,
  clientKeyPassphrase: text,
  oauth: oauthSettings.optional(),

  protocolVersion: text,
  startupTimeout: numberAsTyped,
  requestTimeout: numberAsTyped,
  maxRequestDuration: numberAsTyped,
  maxMessageSize: numberAsTyped,
  logLevel: text,
  capabilities: z.array(z.string()).optional(),
  roots: z.array(z.string()).optional(),

  /** Restart the server whenever one of its files is saved. */
  reload: z.boolean().optional(),
  /** Files, folders and patterns. Without any, the project's source code is watched. */
  reloadPaths: z.array(z.string()).optional(),
  /** A shell command that runs before each start, once the user has allowed it. */
  reloadBuild: text,
});

export type Profile = z.output<typeof profileSchema>;
export type ProfileSettings = Omit<z.input<typeof profileSchema>, 'id'>;
export type EnvironmentPolicy = Profile['environment'];

export type TypedVariable = z.output<typeof variable>;

export function displayName(profile: Profile): string {
  if (profile.name) return profile.name;
  if (profile.transport === 'http') return profile.endpoint || 'New server';
  return profile.command ? defaultStdioName(profile.command) : 'New server';
}

export const DEMO_SETTINGS = {
  stdio: { name: 'Demo server', transport: 'stdio', demo: true },
  // Pinned, because only the legacy revisions have sessions and streams to resume.
  http: { name: 'Demo over HTTP', transport: 'http', demo: true, protocolVersion: '2025-11-25' },
} as const satisfies Record<Profile['transport'], ProfileSettings>;
