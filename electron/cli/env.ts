import { ORIGIN_LABELS, type Variable } from '../../shared/environment.ts';
import { Failure, invalidOptions } from '../../shared/failure.ts';
import { clip, oneLine } from '../../shared/format.ts';
import { describeVariables, previewPlan } from '../connections/preview.ts';
import { type Context, TargetServer } from './planning.ts';
import { EXIT, table } from './terminal.ts';

function section(title: string, variables: Variable[], shown: (value: string) => string): string {
  const rows = variables.map(({ name, value, origin, secretKind }) => [
    `  ${name}`,
    ORIGIN_LABELS[origin],
    secretKind ? `secret: ${secretKind}` : '',
    shown(value ?? ''),
  ]);
  return `${title}: ${variables.length}\n${table(rows)}`.trimEnd();
}

export async function env(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const server = new TargetServer(context);
  if (server.profile.transport !== 'stdio')
    throw new Failure('options', 'An HTTP server is not started by Porthole, so it is given no environment.');
  const plan = server.plan();
  const { issues, executable, executableProblem } = await previewPlan(plan, terminal.secrets, 'this command');
  if (issues.length > 0) throw invalidOptions(issues);
  if (executableProblem) terminal.note(`warning: ${executableProblem.message}`);
  server.warnOfInheritedSecrets(plan);
  const variables = describeVariables(plan, terminal.secrets, invocation.flags.reveal);
  if (invocation.flags.json) await terminal.write(JSON.stringify({ variables, executable }));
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
