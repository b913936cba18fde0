// From a profile to everything a launch needs. The preview and the launch both come from here.
import { resolve } from 'node:path';
import type * as z from 'zod';
import { asFailure, invalidOptions, type Issue } from '../../shared/failure.ts';
import {
  httpOptions,
  issuesOf,
  type PeerOptions,
  peerOptions,
  revisionConflicts,
  stdioOptions,
  variableFault,
} from '../../shared/options.ts';
import type { Profile } from '../../shared/profile.ts';
import { readEnvFile } from '../environment/env-file.ts';
import { type Host, parentVariables, type Variables } from '../environment/host.ts';
import { type Assignment, compilePolicy } from '../environment/policy.ts';
import { resolveReferences } from '../environment/references.ts';
import { findSecrets, type NamedSecret } from '../environment/secret-rules.ts';
import { mapProfileTexts, secretsFound, secretsOfProfile } from '../profiles/profile-texts.ts';
import type { Target } from '../protocol/open-session.ts';

export interface LaunchPlan {
  /** With its references resolved. */
  profile: Profile;
  host: Host;
  issues: Issue[];
  /** Both are absent when there are issues. */
  target?: Target;
  options?: PeerOptions;
  assignments: Assignment[];
  /** Everything to mask: the parent's secrets too, since a server may find them elsewhere. */
  secrets: NamedSecret[];
}

const parentSecrets = new WeakMap<Variables, NamedSecret[]>();

function secretsOfVariables(variables: Iterable<[string, string | null]>): NamedSecret[] {
  return [...variables].flatMap(([name, value]) => (value ? secretsFound(name, value, findSecrets(name, value)) : []));
}

function secretsOfParent(host: Host): NamedSecret[] {
  const secrets = parentSecrets.get(host.variables) ?? secretsOfVariables(parentVariables(host));
  parentSecrets.set(host.variables, secrets);
  return secrets;
}

function readFiles(profile: Profile, host: Host, issues: Issue[]): Assignment[] {
  return profile.environment.files.filter(Boolean).flatMap((file) => {
    try {
      return Object.entries(readEnvFile(resolve(host.cwd, file))).map(([name, value]) => ({
        name,
        value,
        note: `From ${file}.`,
      }));
    } catch (error) {
      issues.push({ field: 'environmentFiles', message: asFailure(error).message });
      return [];
    }
  });
}

/** An empty box means the default, and so does a row that was added and never filled in. */
function optionsOf<Key extends keyof Profile>(profile: Profile, keys: Key[]): Partial<Record<Key, unknown>> {
  return Object.fromEntries(keys.map((key) => [key, profile[key] === '' ? undefined : profile[key]])) as Partial<
    Record<Key, unknown>
  >;
}

function filledIn<Row extends { name: string; value: string | null }>(rows: Row[]): Row[] {
  return rows.filter(({ name, value }) => name !== '' || value);
}

function httpInput(profile: Profile, issues: Issue[]): unknown {
  const headers = filledIn(profile.additionalHeaders);
  const names = headers.map(({ name }) => name.toLowerCase());
  const repeated = headers.find((_, index) => names.indexOf(names[index] ?? '') !== index);
  if (repeated) issues.push({ field: 'additionalHeaders', message: `${repeated.name} is given twice` });
  return {
    endpoint: profile.endpoint.trim(),
    additionalHeaders: Object.fromEntries(headers.map(({ name, value }) => [name, value])),
    ...optionsOf(profile, [
      'name',
      'transportMode',
      'connectionTimeout',
      'defaultReconnectionInterval',
      'maxReconnectionAttempts',
      'knownSessionId',
      'ownsSession',
      'maxMessageSize',
    ]),
    ...optionsOf(profile, ['proxy', 'caFile', 'clientCertificateFile', 'clientKeyFile', 'clientKeyPassphrase']),
  };
}

export function planLaunch(typed: Profile, host: Host, storedSecret: (name: string) => string | undefined): LaunchPlan {
  const issues: Issue[] = [];
  const stored: NamedSecret[] = [];
  const secret = (name: string): string | undefined => {
    const value = storedSecret(name);
    if (value !== undefined) stored.push({ name, value });
    return value;
  };
  const sources = { parent: parentVariables(host), secret };
  const profile = mapProfileTexts(typed, ({ field, transport, text }) =>
    resolveReferences(text, sources, (message) => transport === typed.transport && issues.push({ field, message })),
  );
  const check = <Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> | undefined => {
    const parsed = schema.safeParse(input);
    // A field with an unresolved reference needs no second complaint.
    const reported = new Set(issues.map(({ field }) => field));
    if (!parsed.success) issues.push(...issuesOf(parsed.error).filter(({ field }) => !reported.has(field)));
    return parsed.data;
  };

  const options = check(
    peerOptions,
    optionsOf(profile, ['protocolVersion', 'startupTimeout', 'requestTimeout', 'maxRequestDuration', 'logLevel']),
  );
  let target: Target | undefined;
  let fromFiles: Assignment[] = [];
  let assignments: Assignment[] = [];
  if (profile.transport === 'http') {
    const http = check(httpOptions, httpInput(profile, issues));
    if (http && options) issues.push(...revisionConflicts(http, options));
    target = http && { http };
  } else {
    fromFiles = readFiles(profile, host, issues);
    assignments = [...fromFiles, ...filledIn(profile.environment.variables)].filter(({ name, value }) => {
      const message = variableFault(name, value);
      if (message) issues.push({ field: 'environmentVariables', message });
      return !message;
    });
    const stdio = check(stdioOptions, {
      command: profile.command,
      arguments: profile.arguments,
      ...compilePolicy(profile.environment.base, assignments, host),
      ...optionsOf(profile, ['name', 'workingDirectory', 'shutdownTimeout', 'maxMessageSize']),
    });
    target = stdio && { stdio };
  }
  const secrets = [
    ...secretsOfParent(host),
    ...stored,
    ...secretsOfVariables(fromFiles.map(({ name, value }) => [name, value])),
    ...secretsOfProfile(profile),
  ];
  return { profile, host, issues, assignments, secrets, ...(issues.length === 0 && { target, options }) };
}

export function launchable({ target, options, issues }: LaunchPlan): { target: Target; options: PeerOptions } {
  if (!target || !options) throw invalidOptions(issues);
  return { target, options };
}
