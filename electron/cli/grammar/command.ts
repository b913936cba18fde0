import { Failure } from '../../../shared/failure.ts';
import type { Context } from '../planning.ts';

export const value = { type: 'string' } as const;
export const values = { type: 'string', multiple: true } as const;
export const toggle = { type: 'boolean' } as const;

export interface Command {
  usage: string;
  purpose: string;
  /** Its own flags, as lines of help. */
  details?: string;
  /** Whether it takes a TARGET, and the flags that go with one. */
  target: boolean;
  flags: string[];
  /** How many words may follow its name. */
  operands: number[];
  /** Loaded on demand, so that no command pays for another's code. */
  load: () => Promise<(context: Context, args: string[]) => Promise<number>>;
}

export function usageError(message: string): Failure {
  return new Failure('input', message, { hint: 'See porthole --help.' });
}
