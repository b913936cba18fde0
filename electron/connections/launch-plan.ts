// From a profile to everything a launch needs. The preview and the launch both come from here.
import { resolve } from 'node:path';
import type * as z from 'zod';
import { advertised } from '../../shared/capabilities.ts';
import { MASKED } from '../../shared/entries.ts';
import { asFailure, type Failure, invalidOptions, type Issue } from '../../shared/failure.ts';
import { hostRule } from '../../shared/hosts.ts';
import { type OAuthHooks, oauthInput } from '../../shared/oauth-options.ts';
import {
  httpOptions,
  issuesOf,
  type PeerOptions,
  peerOptions,
  revisionConflicts,
  stdioOptions,
  variableFault,
} from '../../shared/options.ts';
import type { EnvironmentPolicy, Profile } from '../../shared/profile.ts';
import { placeInContainer } from '../environment/container-placing.ts';
import { type Container, containerOf, valuesSetIn } from '../environment/container.ts';
import { readEnvFile } from '../environment/env-file.ts';
import { assignmentsUnder, whyUnverified } from '../environment/host-policies.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { withHomeExpanded } from '../environment/paths.ts';
import { type Assignment, compilePolicy, type PlacedVariable, placeVariables } from '../environment/policy.ts';
import {
  optionalNames,
  type ReferenceSources,
  resolveReferences,
  type SecretLookup,
} from '../environment/references.ts';
import type { Target } from '../protocol/open-session.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { mapProfileTexts, secretsOfProfile, secretsOfVariables } from '../storage/profile-texts.ts';
import type { RefusedRoute } from '../storage/refused-routes.ts';
import { checkedPolicy } from './confinement.ts';
import { secretsInFolder } from './folder-secrets.ts';
import { addressOf, headerCommandsOf } from './http-input.ts';
import { withWithheldHint } from './withheld-hint.ts';

/** What a connection needs. */
export interface Launchable {
  machine: Machine;
  issues: Issue[];
  /** Both are absent when there are issues. */
  target?: Target;
  options?: PeerOptions;
  /** Everything to mask: the parent's secrets too, since a server may find them elsewhere. */
  secrets: NamedSecret[];
  /** The paths of the files that its variables were read from. */
  envFiles?: string[];
  /** The routes marked "Not expected" for a saved server. Asked at each start, since an answer may be newer than the plan. */
  refused?: () => RefusedRoute[];
  /** Adds to a failure what the policy may have to do with it. */
  explain?: (failure: Failure) => Failure;
}

export interface LaunchPlan extends Launchable {
  /** With its references resolved. */
  profile: Profile;
  assignments: Assignment[];
  /** Where the command starts one. */
  container?: Container;
}

type Pairs = [name: string, value: string | null][];

/** What the rules would mask, were it not for the user's corrections. */
function clearedByUser(variables: Pairs, { corrections = [] }: EnvironmentPolicy): NamedSecret[] {
  const cleared = new Set(corrections.filter(({ secret }) => !secret).map(({ name }) => name));
  return secretsOfVariables(variables.filter(([name]) => cleared.has(name))).map((secret) => ({
    ...secret,
    role: 'harmless',
  }));
}

/** Leaves out each variable and header whose `${env:NAME?}` is not set. A header must not be blank either. */
function withoutUnset(profile: Profile, machine: Machine): Profile {
  const parent = parentVariables(machine);
  const { environment, additionalHeaders } = profile;
  const variables = environment.variables.filter(({ value }) =>
    optionalNames(value ?? '').every((name) => parent.has(name)),
  );
  return {
    ...profile,
    environment: { ...environment, variables },
    additionalHeaders: additionalHeaders.filter(({ value }) =>
      optionalNames(value).every((name) => parent.get(name)?.trim()),
    ),
  };
}

/** Each variable as the server finds it, which in a container is not as the process is given it. */
export function placeForServer({ profile, assignments, machine, container }: LaunchPlan): PlacedVariable[] {
  const placed = placeVariables(profile.environment.base, assignments, machine);
  return container ? placeInContainer(placed, container, machine) : placed;
}

function envFilePath(file: string, profile: Profile, machine: Machine): string {
  return resolve(machine.cwd, profile.workingDirectory ?? '', file);
}

function readFiles(profile: Profile, machine: Machine, issues: Issue[]): Assignment[] {
  return profile.environment.files.filter(Boolean).flatMap((file) => {
    try {
      return Object.entries(readEnvFile(envFilePath(file, profile, machine))).map(([name, value]) => ({
        name,
        value,
        file,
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

function httpInput(profile: Profile, oauthHooks: OAuthHooks | undefined, issues: Issue[]): object {
  const headers = filledIn(profile.additionalHeaders);
  const names = headers.map(({ name }) => name.toLowerCase());
  const repeated = headers.find((_, index) => names.indexOf(names[index] ?? '') !== index);
  if (repeated) issues.push({ field: 'additionalHeaders', message: `${repeated.name} is given twice` });
  return {
    oauth: oauthInput(profile.oauth, oauthHooks),
    additionalHeaders: Object.fromEntries(headers.map(({ name, value }) => [name, value])),
    ...optionsOf(profile, [
      'name',
      'transportMode',
      'connectionTimeout',
      'defaultReconnectionInterval',
      'maxReconnectionAttempts',
      'knownSessionId',
      'ownsSession',
      'standaloneStream',
      'maxMessageSize',
    ]),
    ...optionsOf(profile, ['proxy', 'caFile', 'clientCertificateFile', 'clientKeyFile', 'clientKeyPassphrase']),
  };
}

const IS_PLACEHOLDER = '[masked:…] is a placeholder. Type the value in its place';

/** Finds those in what is not typed as a text of the profile: a .env file, an inherited variable, a root. */
function placeholderIssues(plan: LaunchPlan, outside: Pairs): Issue[] {
  const isMasked = (text?: string | null): boolean => (text ?? '').search(MASKED) !== -1;
  const { transport, roots, knownSessionId } = plan.profile;
  const variables = transport === 'stdio' && outside.some(([, value]) => isMasked(value)) ? placeForServer(plan) : [];
  return [
    ...Object.entries({ roots: roots?.join(), knownSessionId: transport === 'http' ? knownSessionId : undefined })
      .filter(([, text]) => isMasked(text))
      .map(([field]) => ({ field, message: IS_PLACEHOLDER })),
    ...variables
      .filter(({ passed, value }) => passed && isMasked(value))
      .map(({ name }) => {
        const file = plan.assignments.findLast((assignment) => assignment.name === name)?.file;
        return file
          ? { field: 'environmentFiles', message: `${name} in ${file}: ${IS_PLACEHOLDER}` }
          : { field: 'environmentVariables', message: `${name}: ${IS_PLACEHOLDER}` };
      }),
  ];
}

export function planLaunch(
  typed: Profile,
  machine: Machine,
  storedSecret: SecretLookup,
  oauthHooks?: OAuthHooks,
  howToSupply?: ReferenceSources['howToSupply'],
): LaunchPlan {
  const issues: Issue[] = [];
  const stored: NamedSecret[] = [];
  const secret = (name: string): string | undefined => {
    const value = storedSecret(name);
    if (value !== undefined) stored.push({ name, value });
    return value;
  };
  const sources = {
    parent: parentVariables(machine),
    secret,
    howToSupply,
    onFileRead: (read: NamedSecret) => void stored.push(read),
  };
  const filled = mapProfileTexts(withoutUnset(typed, machine), ({ field, transport, text }) => {
    const complain = (message: string): unknown => transport === typed.transport && issues.push({ field, message });
    const resolved = resolveReferences(text, sources, complain);
    if (resolved.search(MASKED) !== -1) complain(IS_PLACEHOLDER);
    return resolved;
  });
  const profile = withHomeExpanded(filled, machine);
  const check = <Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> | undefined => {
    const parsed = schema.safeParse(input);
    // A field with an unresolved reference needs no second complaint.
    const reported = new Set(issues.map(({ field }) => field));
    if (!parsed.success) issues.push(...issuesOf(parsed.error).filter(({ field }) => !reported.has(field)));
    return parsed.data;
  };

  const options = check(peerOptions, {
    ...optionsOf(profile, [
      'protocolVersion',
      'startupTimeout',
      'requestTimeout',
      'maxRequestDuration',
      'logLevel',
      'capabilities',
    ]),
    roots: profile.roots
      ?.filter(Boolean)
      .map((root) => (root.startsWith('file://') ? root : resolve(machine.cwd, root))),
  });
  let target: Target | undefined;
  let fromFiles: Assignment[] = [];
  let assignments: Assignment[] = [];
  if (profile.transport === 'http') {
    const complain = (message: string): unknown => issues.push({ field: 'headerCommands', message });
    const headerCommands = headerCommandsOf(
      typed,
      machine,
      (word) => resolveReferences(word, sources, complain),
      issues,
    );
    const http = check(httpOptions, {
      ...addressOf(profile.endpoint, machine),
      ...httpInput(profile, oauthHooks, issues),
      ...(headerCommands.length > 0 && { headerCommands, ...optionsOf(profile, ['workingDirectory']) }),
    });
    if (http && options) issues.push(...revisionConflicts(http, options));
    target = http && { http };
  } else {
    fromFiles = readFiles(profile, machine, issues);
    assignments = [...fromFiles, ...filledIn(profile.environment.variables)].filter(({ name, value }) => {
      const message = variableFault(name, value);
      if (message) issues.push({ field: 'environmentVariables', message });
      return !message;
    });
    const rule = hostRule(profile.environment.base);
    const unverified = rule && whyUnverified(rule, machine);
    if (unverified) issues.push({ field: 'environmentBase', message: unverified });
    if (rule)
      assignments = assignmentsUnder(rule, assignments, machine, resolve(machine.cwd, profile.workingDirectory ?? ''));
    const stdio = check(stdioOptions, {
      command: profile.command,
      arguments: profile.arguments,
      sandbox: checkedPolicy(profile.sandbox, machine, issues),
      ...compilePolicy(profile.environment.base, assignments, machine),
      ...optionsOf(profile, ['name', 'workingDirectory', 'shutdownTimeout', 'maxMessageSize']),
    });
    target = stdio && { stdio };
  }
  const words = [profile.command, ...profile.arguments];
  const cwd = resolve(machine.cwd, profile.workingDirectory ?? '');
  const container = profile.transport === 'stdio' ? containerOf(words, { ...machine, cwd }) : undefined;
  const outside: Pairs = [
    ...fromFiles.map(({ name, value }): Pairs[number] => [name, value]),
    ...valuesSetIn(container),
    ...sources.parent,
  ];
  const cleared = clearedByUser(
    [...outside, ...assignments.map(({ name, value }): Pairs[number] => [name, value])],
    profile.environment,
  );
  // The first name given to a value is the one that it goes by.
  const secrets = [
    ...cleared,
    ...stored.filter(({ value }) => !cleared.some((harmless) => harmless.value === value)),
    ...secretsOfVariables(valuesSetIn(container), profile.environment.corrections),
    ...secretsOfProfile(profile),
    ...secretsOfVariables(outside, profile.environment.corrections),
    ...(profile.transport === 'stdio' ? secretsInFolder(cwd, machine, profile.environment) : []),
  ];
  const envFiles = profile.environment.files.filter(Boolean).map((file) => envFilePath(file, profile, machine));
  const plan = { profile, machine, issues, assignments, secrets, container, envFiles };
  issues.push(...placeholderIssues(plan, outside));
  const explain = (failure: Failure): Failure =>
    withWithheldHint(failure, () => ({
      words: [profile.name ?? '', ...words],
      variables: placeForServer(plan),
      container,
    }));
  return { ...plan, explain, ...(issues.length === 0 && { target, options }) };
}

export function launchable({ target, options, issues }: Launchable): { target: Target; options: PeerOptions } {
  if (!target || !options) throw invalidOptions(issues);
  return { target, options };
}

/** Two plans with the same fingerprint launch the same thing. Roots and the log level change without a launch. */
export function fingerprint({ target, options }: LaunchPlan): string {
  const transport = target && ('stdio' in target ? target.stdio : target.http);
  return JSON.stringify([
    { ...transport, name: undefined },
    options && { ...options, capabilities: advertised(options), roots: undefined, logLevel: undefined },
  ]);
}
