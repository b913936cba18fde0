import {
  describeOrigin,
  type Reach,
  reachAt,
  reachesServer,
  stopsAtClient,
  type Variable,
} from '../../shared/environment.ts';
import { Failure, invalidOptions } from '../../shared/failure.ts';
import { clip, oneLine, table } from '../../shared/format.ts';
import { describeSource, HOST_IDS, HOSTS } from '../../shared/hosts.ts';
import { describeForServer, previewPlan } from '../connections/preview.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

function section(title: string, variables: Variable[], shown: (value: string) => string): string {
  const rows = variables.map((variable) => {
    const { name, value, secretKind, risk } = variable;
    const kind = secretKind ? `secret: ${secretKind}` : (risk?.label ?? '');
    return [`  ${oneLine(name)}`, oneLine(describeOrigin(variable)), kind, shown(value ?? '')];
  });
  return `${title}: ${variables.length}\n${table(rows)}`.trimEnd();
}

function reachByName(hosts: string): Record<string, Reach> {
  return Object.fromEntries(HOST_IDS.map((id, index) => [id, reachAt(hosts, index)]));
}

function hostMatrix(variables: Variable[]): string {
  const marks = { passed: 'x', withheld: '.', unverified: '?' };
  const rows = variables.map(({ name, hosts, secretKind, risk }) => [
    name,
    ...HOST_IDS.map((_, index) => marks[reachAt(hosts, index)]),
    secretKind ? `secret: ${secretKind}` : (risk?.label ?? ''),
  ]);
  const key = HOST_IDS.map((id, index) => [String(index + 1), HOSTS[id].name, describeSource(HOSTS[id])]);
  return `${table([['', ...key.map(([number = '']) => number), ''], ...rows])}\n\nx reaches the server   . does not   ? unverified\n\n${table(key)}`;
}

export async function env(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const server = new TargetServer(context);
  if (server.profile.transport !== 'stdio')
    throw new Failure('input', 'An HTTP server is not started by Porthole, so it is given no environment.');
  const plan = server.plan();
  const { issues, executable, executableProblem, container } = await previewPlan(
    plan,
    terminal.secrets,
    'this command',
  );
  if (issues.length > 0) throw invalidOptions(issues);
  if (executableProblem) terminal.note(`warning: ${executableProblem.message}`);
  for (const problem of container?.problems ?? []) terminal.note(`warning: ${problem}`);
  server.warnOfInheritedSecrets(plan);
  const variables = describeForServer(plan, terminal.secrets, invocation.flags.reveal);
  for (const { name, passed, enteredBy = '' } of variables)
    if (!passed && enteredBy === `-e ${name}`)
      terminal.note(`warning: ${enteredBy} hands on nothing, since ${name} is withheld.`);
  for (const { name, value, isPrefix, by } of plan.container?.passings ?? [])
    if (value === undefined && !isPrefix && by === `-e ${name}` && !variables.some(({ enteredBy }) => enteredBy === by))
      terminal.note(`warning: ${by} hands on nothing, since ${name} is not set.`);
  if (invocation.flags.json)
    await terminal.write(
      JSON.stringify({
        variables: variables.map(({ hosts, ...variable }) => ({
          ...variable,
          hosts: invocation.flags.hosts && reachByName(hosts),
        })),
        executable,
        container,
      }),
    );
  else if (invocation.flags.hosts) await terminal.write(hostMatrix(variables));
  else {
    const passed = section(
      container ? 'Enters the container' : 'Reaches the server',
      variables.filter(reachesServer),
      oneLine,
    );
    const stopped =
      container && section(`Stops at the ${container.engine} client`, variables.filter(stopsAtClient), oneLine);
    const withheld = section(
      'Withheld',
      variables.filter((variable) => !variable.passed),
      (value) => clip(oneLine(value), invocation.flags.reveal ? Infinity : 60),
    );
    await terminal.write(
      [executable && `Executable: ${executable}`, passed, stopped, withheld].filter(Boolean).join('\n\n'),
    );
  }
  return EXIT.fine;
}
