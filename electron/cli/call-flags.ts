import type { ChosenCall } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import { jsonObjectProblem } from '../../shared/json.ts';
import type { Invocation } from './arguments.ts';

/** Each `--call TOOL[=JSON]`. */
export function callsOf(flags: Invocation['flags']): ChosenCall[] {
  return (flags.call ?? []).map((call) => {
    const [, name = '', toolArguments = '{}'] = /^([^=]*)(?:=(.*))?$/s.exec(call) ?? [];
    const fault = jsonObjectProblem(toolArguments);
    if (fault) throw new Failure('input', `The input of --call ${name} ${fault}.`);
    return { name, toolArguments };
  });
}
