// The environment of an audit: the real one, with fakes where the secrets were.
import type { AuditedVariable, AuditRequest } from '../../shared/audit.ts';
import { isChosen, type Variable } from '../../shared/environment.ts';
import { invalidOptions } from '../../shared/failure.ts';
import { type HttpOptions, variableFault } from '../../shared/options.ts';
import type { Masker } from '../secrets/masker.ts';
import { filler, makeDecoy } from '../secrets/decoy.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import { VariableMap } from '../environment/machine.ts';
import { findInArgument, findInEndpoint, type Finding, findSecrets, replaceFindings } from '../secrets/secret-rules.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';

/** Only their shapes count. */
const COMMON_CREDENTIALS: Record<string, string> = {
  ANTHROPIC_API_KEY: `sk-ant-api03-${filler(95)}`,
  AWS_ACCESS_KEY_ID: `AKIA${'Z'.repeat(16)}`,
  AWS_SECRET_ACCESS_KEY: filler(40),
  DATABASE_URL: `postgres://app:${filler(20)}@db.invalid/main`,
  GITHUB_TOKEN: `ghp_${filler(36)}`,
  GOOGLE_API_KEY: `AIza${filler(35)}`,
  NPM_TOKEN: `npm_${filler(36)}`,
  OPENAI_API_KEY: `sk-${filler(48)}`,
  SLACK_BOT_TOKEN: `xoxb-${'0'.repeat(12)}-${'0'.repeat(13)}-${filler(24)}`,
  STRIPE_SECRET_KEY: `sk_live_${filler(24)}`,
};

export interface Staged {
  environment: VariableMap;
  arguments: string[];
  variables: AuditedVariable[];
}

/** Puts decoys, which the masker learns, in place of the findings, or of the whole text if there are none. */
function swapSecrets(name: string, text: string, findings: Finding[], masker: Masker): string {
  return replaceFindings(text, findings.length > 0 ? findings : [{ kind: '', value: text, at: 0 }], (secret) => {
    const value = makeDecoy(secret);
    masker.learn([{ name, value, role: 'decoy' }]);
    return value;
  });
}

/** A text may also hold another secret, in a place that no rule recognizes. */
function holdsMore(text: string, findings: Finding[], masker: Masker): boolean {
  const rest = replaceFindings(text, findings, () => ' ');
  return masker.mask(rest) !== rest;
}

/** An HTTP server is given its secrets in headers and in the address, which goes by the name `endpoint`. */
export function withHttpDecoys(http: HttpOptions, { decoys, swapChosen }: AuditRequest, masker: Masker): HttpOptions {
  const refuse = (message: string): never => {
    throw invalidOptions([{ field: 'decoys', message }]);
  };
  const headers = Object.entries(http.additionalHeaders);
  const wanted = new Set(decoys.map((name) => name.toLowerCase()));
  const known = new Set(['endpoint', ...headers.map(([name]) => name.toLowerCase())]);
  const stranger = decoys.find((name) => !known.has(name.toLowerCase()));
  if (stranger) refuse(`${stranger} is neither a header of this server nor "endpoint"`);
  if (swapChosen && http.oauth) refuse('a token from OAuth cannot be swapped for a decoy');

  const swapHeader = (name: string, value: string): string => {
    const findings = findSecrets(name, value);
    const more = holdsMore(value, findings, masker);
    return wanted.has(name.toLowerCase()) || (swapChosen && (more || findings.length > 0))
      ? swapSecrets(name, value, more ? [] : findings, masker)
      : value;
  };
  const inAddress = swapChosen || wanted.has('endpoint') ? findInEndpoint(http.endpoint) : undefined;
  if (inAddress && holdsMore(http.endpoint, inAddress, masker))
    refuse('a secret in the address cannot be told from the rest of it');
  return {
    ...http,
    endpoint: inAddress?.length ? swapSecrets('endpoint', http.endpoint, inAddress, masker) : http.endpoint,
    additionalHeaders: Object.fromEntries(headers.map(([name, value]) => [name, swapHeader(name, value)])),
  };
}

/** `variables` has the plan's real values. The masker learns each decoy. */
export function stageDecoys(plan: LaunchPlan, variables: Variable[], request: AuditRequest, masker: Masker): Staged {
  const { profile, machine } = plan;
  const wanted = new VariableMap<true>(machine.platform);
  for (const name of request.decoys) wanted.set(name, true);
  const swap = (name: string, text: string, findings: Finding[]): string => {
    wanted.delete(name);
    return swapSecrets(name, text, findings, masker);
  };
  const swapVariable = (name: string, value: string): string => {
    const findings = secretsInVariable(name, value, profile.environment.corrections);
    return swap(name, value, holdsMore(value, findings, masker) ? [] : findings);
  };

  const staged: Staged = { environment: new VariableMap(machine.platform), arguments: [], variables: [] };
  for (const variable of variables.filter(({ passed }) => passed)) {
    const { name, origin, secret } = variable;
    const decoy = wanted.has(name) || (secret && (request.swapChosen || !isChosen(origin)));
    staged.environment.set(name, decoy ? swapVariable(name, variable.value ?? '') : (variable.value ?? ''));
    staged.variables.push({ name, origin, secret, decoy });
  }
  staged.arguments = profile.arguments.map((argument, index) => {
    const { name, findings } = findInArgument(argument, profile.arguments[index - 1]);
    return findings.length > 0 && (request.swapChosen || request.decoys.includes(name))
      ? swap(name, argument, findings)
      : argument;
  });

  const removed = new Set(variables.filter(({ origin }) => origin === 'removed').map(({ name }) => name));
  const common = request.commonDecoys ? Object.keys(COMMON_CREDENTIALS).filter((name) => !removed.has(name)) : [];
  for (const name of [...Object.keys(wanted.toRecord()), ...common]) {
    const fault = variableFault(name, null);
    if (fault) throw invalidOptions([{ field: 'decoys', message: fault }]);
    if (staged.environment.has(name)) continue;
    const shape =
      variables.find((variable) => variable.name === name)?.value ??
      (Object.hasOwn(COMMON_CREDENTIALS, name) ? COMMON_CREDENTIALS[name] : undefined);
    staged.environment.set(name, swapVariable(name, shape ?? filler(32)));
    staged.variables.push({ name, origin: 'added decoy', secret: true, decoy: true });
  }
  return staged;
}
