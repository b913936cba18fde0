import { ORIGIN_LABELS, type Reach, reachAt, type Variable } from '../../shared/environment.ts';
import { Failure, invalidOptions } from '../../shared/failure.ts';
import { clip, oneLine, table } from '../../shared/format.ts';
import { describeSource, HOST_IDS, HOSTS } from '../../shared/hosts.ts';
import { describeVariables, previewPlan } from '../connections/preview.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT } from './terminal.ts';

function section(title: string, variables: Variable[], shown: (value: string) => string): string {
  const rows = variables.map(({ name, value, origin, secretKind, risk }) => [
    `  ${name}`,
    ORIGIN_LABELS[origin],
    secretKind ? `secret: ${secretKind}` : (risk?.label ?? ''),
    shown(value ?? ''),
  ]);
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
  const { issues, executable, executableProblem } = await previewPlan(plan, terminal.secrets, 'this command');
  if (issues.length > 0) throw invalidOptions(issues);
  if (executableProblem) terminal.note(`warning: ${executableProblem.message}`);
  server.warnOfInheritedSecrets(plan);
  const variables = describeVariables(plan, terminal.secrets, invocation.flags.reveal);
  if (invocation.flags.json)
    await terminal.write(
      JSON.stringify({
        variables: variables.map(({ hosts, ...variable }) => ({
          ...variable,
          hosts: invocation.flags.hosts && reachByName(hosts),
        })),
        executable,
      }),
    );
  else if (invocation.flags.hosts) await terminal.write(hostMatrix(variables));
  else {
    const passed = section(
      'Reaches the server',
      variables.filter((variable) => variable.passed),
      oneLine,
    );
    const withheld = section(
      'Withheld',
      variables.filter((variable) => !variable.passed),
      (value) => clip(oneLine(value), invocation.flags.reveal ? Infinity : 60),
    );
    await terminal.write([executable && `Executable: ${executable}`, passed, withheld].filter(Boolean).join('\n\n'));
  }
  return EXIT.fine;
}
