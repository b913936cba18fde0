// The environment of an audit: the real one, with fakes where the secrets were.
import type { AuditedVariable, AuditRequest, ChosenCall } from '../../shared/audit.ts';
import { isChosen, type Variable } from '../../shared/environment.ts';
import { invalidOptions } from '../../shared/failure.ts';
import { mapTokens } from '../../shared/json.ts';
import { type HttpOptions, variableFault } from '../../shared/options.ts';
import { namesFile } from '../../shared/sandbox-policy.ts';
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
  calls: ChosenCall[];
  variables: AuditedVariable[];
  /** The names of the secrets that the user wrote for this server. */
  chosen: Set<string>;
  /** Those in the chosen calls, which a server may repeat. */
  inCalls: Set<string>;
  /** Each real secret, under each name that holds it. */
  swaps: { name: string; real: string; decoy: string }[];
}

/** Gives each secret one decoy, which the masker learns under the first name that held it. */
class Swapper {
  readonly swaps: Staged['swaps'] = [];

  constructor(private readonly masker: Masker) {}

  /** `findings`, and any known secret in a place that no rule recognizes. */
  secretsIn(text: string, findings: Finding[]): Finding[] {
    const others = this.masker
      .settle(text, this.masker.find(text) ?? [])
      .map(({ start, end }) => ({ kind: '', value: text.slice(start, end), at: start }));
    const joined: Finding[] = [];
    for (const finding of [...findings, ...others].toSorted((a, b) => a.at - b.at)) {
      const last = joined.at(-1);
      if (last && finding.at < last.at + last.value.length)
        last.value = text.slice(last.at, Math.max(last.at + last.value.length, finding.at + finding.value.length));
      else joined.push({ ...finding });
    }
    return joined;
  }

  /** Replaces the findings, or the whole text if there are none. */
  swap(name: string, text: string, findings: Finding[]): string {
    return replaceFindings(text, findings.length > 0 ? findings : [{ kind: '', value: text, at: 0 }], (real) => {
      // A mere word, such as `true`, may be the value of many unrelated names.
      const twin = this.swaps.find((other) => other.real === real && this.masker.nameOf(real));
      const decoy = twin?.decoy ?? makeDecoy(real);
      this.masker.learn([{ name, value: decoy, role: 'decoy' }]);
      this.swaps.push({ name, real, decoy });
      return decoy;
    });
  }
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
  const swapper = new Swapper(masker);
  const headers = Object.entries(http.additionalHeaders);
  const wanted = new Set(decoys.map((name) => name.toLowerCase()));
  const known = new Set(['endpoint', ...headers.map(([name]) => name.toLowerCase())]);
  const stranger = decoys.find((name) => !known.has(name.toLowerCase()));
  if (stranger) refuse(`${stranger} is neither a header of this server nor "endpoint"`);
  if (swapChosen && http.oauth) refuse('a token from OAuth cannot be swapped for a decoy');
  if (swapChosen && http.headerCommands.length > 0) refuse('a header from a command cannot be swapped for a decoy');

  const swapHeader = (name: string, value: string): string => {
    const findings = findSecrets(name, value);
    const more = holdsMore(value, findings, masker);
    return wanted.has(name.toLowerCase()) || (swapChosen && (more || findings.length > 0))
      ? swapper.swap(name, value, more ? [] : findings)
      : value;
  };
  const inAddress = swapChosen || wanted.has('endpoint') ? findInEndpoint(http.endpoint) : undefined;
  if (inAddress && holdsMore(http.endpoint, inAddress, masker))
    refuse('a secret in the address cannot be told from the rest of it');
  return {
    ...http,
    endpoint: inAddress?.length ? swapper.swap('endpoint', http.endpoint, inAddress) : http.endpoint,
    additionalHeaders: Object.fromEntries(headers.map(([name, value]) => [name, swapHeader(name, value)])),
  };
}

/** What an HTTP server is given: no environment, and the calls as they are. */
export function stageNothing({ machine }: LaunchPlan, { calls }: AuditRequest): Staged {
  const environment = new VariableMap(machine.platform);
  return { environment, arguments: [], calls, variables: [], chosen: new Set(), inCalls: new Set(), swaps: [] };
}

/** The engine reads its file itself, so no decoy can take a secret's place there. */
function refuseContainerSecrets({ container, profile }: LaunchPlan): void {
  const held = container?.passings.find(
    ({ name, value = '', by }) =>
      by.startsWith('--env-file') && secretsInVariable(name, value, profile.environment.corrections).length > 0,
  );
  if (!held) return;
  const message = `${held.name} in ${held.by} cannot be swapped for a decoy. Set it for the server instead, and hand it on with -e ${held.name}`;
  throw invalidOptions([{ field: 'arguments', message }]);
}

/** `variables` has the plan's real values, and the masker knows every real secret. It learns each decoy. */
export function stageDecoys(plan: LaunchPlan, variables: Variable[], request: AuditRequest, masker: Masker): Staged {
  refuseContainerSecrets(plan);
  const { profile, machine } = plan;
  const swapper = new Swapper(masker);
  const staged = { ...stageNothing(plan, request), swaps: swapper.swaps };
  const routed = (request.secretHosts ?? []).filter((route) => !namesFile(route)).map(({ name }) => name);
  const wanted = new VariableMap<true>(machine.platform);
  for (const name of [...request.decoys, ...routed]) wanted.set(name, true);
  const swap = (name: string, text: string, findings: Finding[]): string => {
    wanted.delete(name);
    return swapper.swap(name, text, findings);
  };
  const swapVariable = (name: string, value: string): string =>
    swap(name, value, swapper.secretsIn(value, secretsInVariable(name, value, profile.environment.corrections)));
  const stageVariable = ({ name, origin, secret, value }: Variable): void => {
    const decoy = secret || wanted.has(name);
    staged.environment.set(name, decoy ? swapVariable(name, value ?? '') : (value ?? ''));
    staged.variables.push({ name, origin, secret, decoy });
  };

  // What was chosen comes first, so that a secret goes by the name that the user gave it.
  const passed = variables.filter((variable) => variable.passed);
  const chosen = passed.filter(({ name, origin }) => isChosen(origin) || routed.includes(name));
  chosen.forEach(stageVariable);
  staged.arguments = profile.arguments.map((argument, index) => {
    const { name, findings } = findInArgument(argument, profile.arguments[index - 1]);
    const secrets = swapper.secretsIn(argument, findings);
    return secrets.length > 0 ? swap(name, argument, secrets) : argument;
  });
  const beforeCalls = swapper.swaps.length;
  staged.calls = request.calls.map((call) => ({
    ...call,
    toolArguments: mapTokens(call.toolArguments, (token) => {
      const text = token.startsWith('"') ? (JSON.parse(token) as string) : '';
      const secrets = swapper.secretsIn(text, []);
      const name = masker.nameOf(secrets[0]?.value ?? '') ?? call.name;
      return secrets.length > 0 ? JSON.stringify(swap(name, text, secrets)) : token;
    }),
  }));
  staged.inCalls = new Set(swapper.swaps.slice(beforeCalls).map(({ name }) => name));
  staged.chosen = new Set([...swapper.swaps.map(({ name }) => name), ...routed]);
  const holdsOwn = ({ name, value }: Variable): number => Number(masker.nameOf(value ?? '') === name);
  passed
    .filter((variable) => !chosen.includes(variable))
    .toSorted((a, b) => holdsOwn(b) - holdsOwn(a))
    .forEach(stageVariable);

  // Any other name may be a key in one of its files, which only the sandbox can tell.
  for (const name of routed) if (!request.decoys.includes(name)) wanted.delete(name);
  staged.swaps = [...swapper.swaps];
  const removed = new Set(variables.filter(({ origin }) => origin === 'removed').map(({ name }) => name));
  const common = Object.keys(COMMON_CREDENTIALS).filter((name) => !removed.has(name) && !routed.includes(name));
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
