import type { AuditRequest } from '../../shared/audit.ts';
import type { Invocation } from './arguments.ts';

/** Each `--call TOOL[=JSON]`. */
export function callsOf(flags: Invocation['flags']): AuditRequest['calls'] {
  return (flags.call ?? []).map((call) => {
    const [, name = '', toolArguments = '{}'] = /^([^=]*)(?:=(.*))?$/s.exec(call) ?? [];
    return { name, toolArguments };
  });
}
