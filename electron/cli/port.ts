import type { Invocation } from './arguments.ts';
import { usageError } from './grammar/command.ts';

export function portOf({ port = '0' }: Invocation['flags']): number {
  if (/^\d{1,5}$/.test(port) && Number(port) < 65_536) return Number(port);
  throw usageError('--port takes a number up to 65535, or 0 for any free port.');
}
