// Judges every configured server from its config alone. Nothing is started.
import { statSync } from 'node:fs';
import { type AuditedServer, describeProblem, hostName, type MachineReport } from '../../shared/configs.ts';
import { placeholderFor } from '../../shared/entries.ts';
import type { Profile } from '../../shared/profile.ts';
import { type Machine, parentVariables } from '../environment/machine.ts';
import { withDefault } from '../environment/references.ts';
import { findInArgument, findSecrets } from '../secrets/secret-rules.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { furtherSecrets } from './configs/entry-secrets.ts';
import { describeLaunch } from './configs/importing.ts';
import { fillReferences } from './configs/inputs.ts';
import type { Config } from './configs/read-config.ts';
import { profileOf } from './configs/settings.ts';
import { isUnfilled } from './configs/templates.ts';
import { liftSecrets, referencesIn } from '../storage/profile-texts.ts';
import { receivedSecrets } from './received-secrets.ts';
import { httpTapCommand } from './tapping.ts';
import { unpinnedPackage } from './unpinned.ts';

export const MACHINE_RULES = {
  exposed: 'The host passes a secret of yours that the config does not ask for.',
  plaintext: 'A secret stands in the config as plain text.',
  argument: 'A secret is on the command line, where other programs can see it.',
  readable: 'Other users can read the config.',
  writable: 'Other users can change the config, and so what runs as you.',
  unpinned: 'The package has no exact version, so whatever was published last runs.',
  cleartext: 'A credential goes over plain http to another machine.',
  container: 'A variable is set for docker or podman, and does not enter the container.',
  unreadable: 'A config or an entry could not be read, and was not audited.',
};

type Finding = MachineReport['findings'][number];

interface Fault {
  rule: keyof typeof MACHINE_RULES;
  level: Finding['level'];
  variable?: string;
  label: string;
  message: string;
}

const LOOPBACK = /^(localhost|.*\.localhost|127(\.\d+){3}|\[::1\])$/;
const EXAMPLE = 'Example-1234-5678';

/** Whether a text holds a secret once its references have values. */
function carriesSecret(text: string, given: string[], judge: (filled: string) => unknown[]): boolean {
  const references = referencesIn(text);
  if (references.some(({ source, name }) => source === 'secret' || given.includes(name))) return true;
  return references.length > 0 && judge(text.replace(/\$\{\w+:[^{}]+\}/g, EXAMPLE)).length > 0;
}

function permissionFaults(file: string, holdsSecrets: boolean, machine: Machine): Fault[] {
  const mode = machine.platform === 'win32' ? 0 : (statSync(file, { throwIfNoEntry: false })?.mode ?? 0);
  const mend = `(mode ${(mode & 0o777).toString(8)}). Run chmod 600 on it.`;
  const faults: Fault[] = [];
  if (mode & 0o044) {
    const message = `Others can read its config${holdsSecrets ? ', and the secrets in it' : ''} ${mend}`;
    faults.push({
      rule: 'readable',
      level: holdsSecrets ? 'error' : 'note',
      label: `others can read ${holdsSecrets ? 'its secrets' : 'its config'}`,
      message,
    });
  }
  if (mode & 0o002) {
    const message = `Anyone can change its config ${mend}`;
    faults.push({ rule: 'writable', level: 'error', label: 'others can change it', message });
  }
  return faults;
}

function containerFaults(container: AuditedServer['container']): Fault[] {
  if (!container) return [];
  const { engine, stops, problems } = container;
  return [
    ...stops.map((variable): Fault => {
      const message = `${variable} stops at the ${engine} client. If the server needs it, put -e ${variable} before the image.`;
      return { rule: 'container', level: 'note', variable, label: `${variable} stops at ${engine}`, message };
    }),
    ...problems.slice(0, 1).map((): Fault => ({
      rule: 'container',
      level: 'note',
      label: '--env-file cannot be read',
      message: problems.join(' '),
    })),
  ];
}

function launchFaults(lifted: Profile, given: string[], machine: Machine): Fault[] {
  const faults: Fault[] = [];
  const inArguments = lifted.arguments.flatMap((word, index) => {
    const judge = (text: string): unknown[] => findInArgument(text, lifted.arguments[index - 1]).findings;
    return carriesSecret(word, given, judge) ? [withDefault(referencesIn(word)[0]?.name ?? '')[0]] : [];
  });
  for (const variable of new Set(inArguments)) {
    const message = `${variable} is in its arguments, which show in the list of processes. Pass it in a variable.`;
    faults.push({ rule: 'argument', level: 'warning', variable, label: `${variable} in arguments`, message });
  }
  const { command, arguments: args } = fillReferences(lifted, 'secret', placeholderFor);
  const floating = lifted.transport === 'stdio' && unpinnedPackage([command, ...args]);
  if (floating) {
    const message = `${floating} has no exact version, so whatever was published last runs. Pin it.`;
    faults.push({ rule: 'unpinned', level: 'warning', label: `unpinned ${floating}`, message });
  }
  const parent = parentVariables(machine);
  const resolved = fillReferences(lifted, 'env', (body) => parent.get(withDefault(body)[0]) || withDefault(body)[1]);
  // A bridge such as mcp-remote has its address among its arguments.
  const address = [resolved.endpoint, ...resolved.arguments]
    .map((text) => /^http:\/\/(?:[^/?#]*@)?(\[.*?\]|[^/?#:$]+)/i.exec(text)?.[1]?.toLowerCase())
    .find((name) => name && !LOOPBACK.test(name));
  const sendsSecret =
    inArguments.length > 0 ||
    carriesSecret(lifted.endpoint, given, (text) => findSecrets('', text)) ||
    lifted.additionalHeaders.some(({ name, value }) => carriesSecret(value, given, (text) => findSecrets(name, text)));
  if (address && sendsSecret) {
    const to = secretsInVariable('', address, undefined).length > 0 ? 'another machine' : address;
    const message = `A credential goes to ${to} over plain http. Use https.`;
    faults.push({ rule: 'cleartext', level: 'error', label: 'token over plain http', message });
  }
  return faults;
}

export function unreadableFindings({ file = '', problems }: Config): Finding[] {
  return problems.map((problem) => ({
    id: `unreadable:${file}:${problem.server ?? ''}`,
    rule: 'unreadable',
    level: 'warning',
    message: describeProblem(problem),
    file,
    line: problem.line,
  }));
}

export function auditConfigs(configs: Config[], machine: Machine): MachineReport {
  const report: MachineReport = { porthole: 'audit', format: 1, servers: [], findings: [] };
  for (const config of configs) {
    const { file = '', servers } = config;
    report.findings.push(...unreadableFindings(config));
    for (const server of servers) {
      const { name, path, line, transport, disabled } = server;
      const { profile: lifted, added } = liftSecrets(profileOf(server, machine));
      const further = furtherSecrets(server, machine);
      // A client secret goes by the name that its config has for it.
      if (further.some(([, value]) => value === added.get('clientSecret'))) added.delete('clientSecret');
      const values = new Set(added.values());
      for (const [variable, value] of further) if (!values.has(value)) added.set(variable, value);
      for (const [variable, value] of added) if (isUnfilled(value)) added.delete(variable);
      const { inherits, given, container } = receivedSecrets(server, lifted, machine);
      const faults: Fault[] = [
        ...Array.from(added.keys(), (variable): Fault => {
          const message = `${variable} stands in its config as plain text. Use a reference.`;
          return { rule: 'plaintext', level: 'warning', variable, label: `${variable} in plain text`, message };
        }),
        ...launchFaults(lifted, given, machine),
        ...containerFaults(container),
        ...permissionFaults(file, added.size > 0, machine),
      ];
      const exposures = (inherits ?? []).map((variable): Fault => {
        const message = `${hostName(server.host)} would pass it ${variable}.`;
        return { rule: 'exposed', level: 'warning', variable, label: variable, message };
      });
      // What needs the server to run does not happen while it is switched off.
      for (const fault of disabled ? [...faults, ...exposures] : [])
        if (!/plaintext|readable|writable/.test(fault.rule)) fault.level = 'note';
      for (const { rule, level, variable = null, message } of [...faults, ...exposures]) {
        const id = [rule, file, path.join('.'), variable].filter(Boolean).join(':');
        const about = { server: name, host: server.host, file, line };
        report.findings.push({ id, rule, level, variable, message: `${name}: ${message}`, ...about });
      }
      const audited: AuditedServer = {
        host: server.host,
        name,
        file,
        path,
        line,
        transport,
        disabled,
        inherits,
        given,
        container,
        launch: describeLaunch(lifted),
        tapped: server.tapped,
        tapCommand: server.tapPort
          ? httpTapCommand({ ...server, endpoint: describeLaunch(lifted) }, server.tapPort, machine)
          : undefined,
        faults: faults.map(({ level, label, message }) => ({ level, label, message })),
      };
      report.servers.push(audited);
    }
  }
  return report;
}
