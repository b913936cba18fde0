// What the transports and the peer accept, with defaults. References are already resolved here.
import type { CookieJar } from 'tough-cookie';
import * as z from 'zod';
import { CLIENT_CAPABILITIES } from './capabilities.ts';
import { DEFAULTS, LOG_LEVELS, NO_PROXY, TRANSPORT_MODES } from './defaults.ts';
import { invalidOptions, type Issue } from './failure.ts';
import { oauthOptions } from './oauth-options.ts';
import { MODERN_REVISION, REVISIONS } from './revisions.ts';
import { sandboxPolicy } from './sandbox-policy.ts';

export const HEADER_NAME = /^[!#$%&'*+.^_`|~0-9A-Za-z-]+$/;
const LONGEST_DURATION = 2 ** 31 - 1;
// V8 cannot hold a string of 512 MiB.
const LARGEST_MESSAGE = 500 * 2 ** 20;

function wholeNumber(min: number, max: number, error: string): z.ZodNumber {
  return z.number(error).refine((value) => Number.isInteger(value) && value >= min && value <= max, error);
}

const duration = wholeNumber(0, LONGEST_DURATION, `must be whole milliseconds, from 0 to ${LONGEST_DURATION}`);
const maxMessageSize = wholeNumber(
  1024,
  LARGEST_MESSAGE,
  `must be whole bytes, from 1024 to ${LARGEST_MESSAGE}`,
).default(DEFAULTS.maxMessageSize);
const text = z.string('must be text').refine((value) => !value.includes('\0'), 'cannot contain a NUL character');
const httpUrl = z.url({ protocol: /^https?$/, error: 'must be an absolute http or https URL' });

/** A string map whose faults name the entry, never its value. */
function checkedMap<Value extends z.ZodType>(
  value: Value,
  faultOf: (name: string, value: z.output<Value>) => string | undefined,
): z.ZodRecord<z.ZodString, Value> {
  return z.record(z.string(), value).superRefine((entries, context) => {
    for (const [name, entry] of Object.entries(entries)) {
      const message = faultOf(name, entry);
      if (message) context.addIssue({ code: 'custom', message });
    }
  });
}

export function variableFault(name: string, value: string | null): string | undefined {
  if (name === '') return 'a variable needs a name';
  if (/[=\0]/.test(name) || name === '__proto__') return `${JSON.stringify(name)} is not a legal variable name`;
  return value?.includes('\0') ? `the value of ${name} cannot contain a NUL character` : undefined;
}

export function headerFault(name: string, value: string): string | undefined {
  if (name === '') return 'a header needs a name';
  if (!HEADER_NAME.test(name)) return `${JSON.stringify(name)} is not a legal header name`;
  return /[^\t\x20-\x7e\x80-\xff]/.test(value)
    ? `the value of ${name} has a line break or another character that headers cannot carry`
    : undefined;
}

export const stdioOptions = z.strictObject({
  command: text.refine((value) => value.trim() !== '', 'is required: name the program to run'),
  arguments: z.array(text).default([]),
  inheritEnvironmentVariables: z.boolean('must be true or false').default(true),
  environmentVariables: checkedMap(z.string().nullable(), variableFault).default({}),
  workingDirectory: text.optional(),
  name: text.optional(),
  shutdownTimeout: duration.default(DEFAULTS.shutdownTimeout),
  /** With it, the server is confined. */
  sandbox: sandboxPolicy.optional(),
  standardErrorLines: z
    .custom<(line: string) => unknown>((value) => typeof value === 'function', 'must be a function')
    .optional(),
  maxMessageSize,
});

const headerCommand = z.strictObject({
  /** Empty for a command that prints a JSON object of headers. */
  name: z.string().refine((name) => name === '' || HEADER_NAME.test(name), 'has a header name that is not legal'),
  words: z.array(text).refine(([program]) => Boolean(program?.trim()), 'has a header without a command'),
});

export type HeaderCommand = z.output<typeof headerCommand>;
/** By origin. */
export type CookieJars = Map<string, CookieJar>;

export const httpOptions = z
  .strictObject({
    endpoint: httpUrl,
    /** A Unix socket or a named pipe, to connect to in place of the endpoint's host. */
    socketPath: text.optional(),
    transportMode: z.enum(TRANSPORT_MODES, `must be one of ${TRANSPORT_MODES.join(', ')}`).default('autoDetect'),
    name: text.optional(),
    additionalHeaders: checkedMap(z.string(), headerFault).default({}),
    headerCommands: z.array(headerCommand).default([]),
    /** Where they run. */
    workingDirectory: text.optional(),
    /** Given by whoever wants cookies to outlast one transport. */
    cookieJars: z.custom<CookieJars>((value) => value instanceof Map).optional(),
    standaloneStream: z.boolean('must be true or false').default(true),
    connectionTimeout: duration.default(DEFAULTS.connectionTimeout),
    defaultReconnectionInterval: duration.default(DEFAULTS.defaultReconnectionInterval),
    maxReconnectionAttempts: wholeNumber(0, Number.MAX_SAFE_INTEGER, 'must be a whole number, 0 or more').default(
      DEFAULTS.maxReconnectionAttempts,
    ),
    knownSessionId: z
      .string()
      .regex(/^[\x21-\x7e]+$/, 'must be visible ASCII characters, without spaces')
      .optional(),
    ownsSession: z.boolean('must be true or false').default(true),
    proxy: z
      .string()
      .refine(
        (value) => value === NO_PROXY || httpUrl.safeParse(value).success,
        `must be an http or https URL, or "${NO_PROXY}"`,
      )
      .optional(),
    caFile: text.optional(),
    clientCertificateFile: text.optional(),
    clientKeyFile: text.optional(),
    clientKeyPassphrase: text.optional(),
    oauth: oauthOptions.optional(),
    maxMessageSize,
  })
  .refine((options) => !(options.knownSessionId && options.transportMode === 'sse'), {
    path: ['knownSessionId'],
    error: 'cannot be used with the SSE transport, which has no sessions to resume',
  })
  .refine((options) => !options.clientKeyFile || options.clientCertificateFile, {
    path: ['clientCertificateFile'],
    error: 'is required with a client key',
  });

export const peerOptions = z.strictObject({
  protocolVersion: z.enum(REVISIONS, `must be one of ${REVISIONS.join(', ')}`).optional(),
  startupTimeout: duration.default(DEFAULTS.startupTimeout),
  requestTimeout: duration.default(DEFAULTS.requestTimeout),
  maxRequestDuration: duration.default(DEFAULTS.maxRequestDuration),
  logLevel: z.enum(LOG_LEVELS, `must be one of ${LOG_LEVELS.join(', ')}`).default('debug'),
  capabilities: z.array(z.enum(CLIENT_CAPABILITIES, `must be among ${CLIENT_CAPABILITIES.join(', ')}`)).optional(),
  /** Absolute folders, or file: URIs. */
  roots: z.array(text).default([]),
});

export type StdioOptionsInput = z.input<typeof stdioOptions>;
export type StdioOptions = z.output<typeof stdioOptions>;
export type HttpOptionsInput = z.input<typeof httpOptions>;
export type HttpOptions = z.output<typeof httpOptions>;
export type PeerOptions = z.output<typeof peerOptions>;

export function issuesOf(error: z.ZodError): Issue[] {
  return error.issues.map(({ path, message }) => ({
    field: path[0] === 'oauth' ? path.filter((key) => typeof key === 'string').join('.') : String(path[0] ?? 'options'),
    message,
  }));
}

export function parseOptions<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw invalidOptions(issuesOf(parsed.error), (field) => field);
  return parsed.data;
}

/** Transport options that a pinned revision rules out. */
export function revisionConflicts(http: HttpOptions, { protocolVersion }: PeerOptions): Issue[] {
  if (protocolVersion !== MODERN_REVISION) return [];
  if (http.transportMode === 'sse')
    return [{ field: 'transportMode', message: `SSE does not exist in the pinned revision ${MODERN_REVISION}` }];
  if (http.knownSessionId)
    return [{ field: 'knownSessionId', message: `sessions do not exist in the pinned revision ${MODERN_REVISION}` }];
  return [];
}
