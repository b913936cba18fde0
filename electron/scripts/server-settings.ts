// A server as a script writes it, and the profile that it stands for.
import * as z from 'zod';
import { tryParseJson } from '../../shared/json.ts';
import {
  DEMO_SETTINGS,
  ENVIRONMENT_BASES,
  type Profile,
  profileSchema,
  type ProfileSettings,
} from '../../shared/profile.ts';
import { envFilesOf, fromFolder } from '../environment/paths.ts';
import { inFull } from './script-paths.ts';

const otherOptions = z.strictObject(
  profileSchema.omit({
    id: true,
    name: true,
    transport: true,
    demo: true,
    origin: true,
    command: true,
    arguments: true,
    workingDirectory: true,
    environment: true,
    endpoint: true,
    additionalHeaders: true,
    reload: true,
    reloadPaths: true,
    reloadBuild: true,
  }).shape,
);

const writtenServer = z.strictObject({
  command: z.string().optional(),
  args: z.array(z.string()).optional(),
  cwd: z.string().optional(),
  env: z.record(z.string(), z.string().nullable()).optional(),
  envBase: z.enum(ENVIRONMENT_BASES).optional(),
  envFiles: z.array(z.string()).optional(),
  secrets: z.array(z.string()).optional(),
  notSecrets: z.array(z.string()).optional(),
  url: z.string().optional(),
  headers: z.record(z.string(), z.string()).optional(),
  demo: z.enum(['stdio', 'http']).optional(),
  options: z.string().transform(tryParseJson).pipe(otherOptions).optional(),
});

function settingsOf(server: z.output<typeof writtenServer>): ProfileSettings {
  const corrections = [
    ...(server.notSecrets ?? []).map((name) => ({ name, secret: false })),
    ...(server.secrets ?? []).map((name) => ({ name, secret: true })),
  ];
  return {
    transport: server.url === undefined ? 'stdio' : 'http',
    ...(server.demo && DEMO_SETTINGS[server.demo]),
    command: server.command,
    arguments: server.args,
    workingDirectory: server.cwd,
    environment: {
      base: server.envBase,
      files: server.envFiles,
      variables: Object.entries(server.env ?? {}).map(([name, value]) => ({ name, value })),
      corrections: corrections.length > 0 ? corrections : undefined,
    },
    endpoint: server.url,
    additionalHeaders: Object.entries(server.headers ?? {}).map(([name, value]) => ({ name, value })),
    ...server.options,
  };
}

export const serverEntry = writtenServer
  .refine(
    ({ command, url, demo }) => [command, url, demo].filter((given) => given !== undefined).length === 1,
    'needs one of command, url and demo',
  )
  .refine(({ command, headers }) => command === undefined || !headers, 'has headers, which only go with a url')
  .refine(
    ({ url, args, cwd, env, envBase, envFiles }) => url === undefined || !(args ?? cwd ?? env ?? envBase ?? envFiles),
    'has a url, so it takes no args, cwd or environment',
  )
  .transform(settingsOf);

/** The reverse of `serverEntry`, as JSON. A session belongs to one run, so it is left out. */
export function writtenServerOf(profile: Profile, cwd: string): string {
  const { demo, transport, environment, additionalHeaders, arguments: args } = profile;
  const pairs = (rows: { name: string; value: string | null }[]): object =>
    Object.fromEntries(rows.filter(({ name }) => name !== '').map(({ name, value }) => [name, value]));
  const corrected = (secret: boolean): string[] =>
    (environment.corrections ?? []).filter((correction) => correction.secret === secret).map(({ name }) => name);
  const implied: Record<string, unknown> = demo ? DEMO_SETTINGS[transport] : {};
  const options = Object.entries(profile).filter(
    ([option, value]) =>
      option in otherOptions.shape &&
      !['knownSessionId', 'ownsSession'].includes(option) &&
      ![undefined, '', implied[option]].includes(value),
  );
  const start =
    transport === 'http'
      ? { url: profile.endpoint }
      : { command: profile.command, args, cwd: profile.workingDirectory || cwd };
  const entry = {
    ...(demo ? { demo: transport } : start),
    ...(transport === 'http'
      ? { headers: pairs(additionalHeaders) }
      : {
          env: pairs(environment.variables),
          envBase: environment.base === 'defaults' ? undefined : environment.base,
          envFiles: envFilesOf({ ...profile, workingDirectory: profile.workingDirectory || cwd }),
          secrets: corrected(true),
          notSecrets: corrected(false),
        }),
    options: Object.fromEntries(options),
  };
  const isEmpty = (value: unknown): boolean => typeof value === 'object' && Object.keys(value ?? {}).length === 0;
  return JSON.stringify(Object.fromEntries(Object.entries(entry).filter(([, value]) => !isEmpty(value))));
}

/** Whether a saved server is the same program or address as one of the script in `folder`, whatever their options. */
export function isSameServer(saved: ProfileSettings, written: ProfileSettings, folder: string): boolean {
  const cwd = fromFolder(folder, written.workingDirectory || '.');
  const identity = ({
    transport,
    demo,
    replays,
    replaysServer,
    command = '',
    arguments: args = [],
    endpoint,
  }: ProfileSettings): string =>
    JSON.stringify([
      transport,
      demo
        ? replays
          ? [fromFolder(folder, replays), replaysServer]
          : true
        : transport === 'http'
          ? endpoint
          : inFull([command, ...args], cwd),
    ]);
  return identity(saved) === identity(written);
}
