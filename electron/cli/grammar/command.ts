import { Failure } from '../../../shared/failure.ts';
import type { Context } from '../planning.ts';
import type { FlagSection } from './flag.ts';

/** How many words may follow a command's name. */
interface Count {
  least: number;
  most: number;
}

export const exactly = (count: number): Count => ({ least: count, most: count });
export const between = (least: number, most: number): Count => ({ least, most });
export const ANY_NUMBER = between(0, Infinity);

export interface Command {
  name: string;
  /** What follows its name. */
  usage: string;
  purpose: string;
  /** More help, shown above its flags. */
  details?: string;
  /** Whether it takes a TARGET, and the flags that go with one. */
  target: boolean;
  /** The flags that it takes besides those that name it in their `commands`. */
  borrows?: string[];
  /** Help for a flag that means something more exact here. */
  wording?: Record<string, string>;
  /** Flags that only its help lists, though other commands take them too. */
  explains?: FlagSection;
  operands: Count;
  /** Loaded on demand, so that no command pays for another's code. */
  load: () => Promise<(context: Context, args: string[]) => Promise<number>>;
}

export function usageError(message: string): Failure {
  return new Failure('input', message, { hint: 'See porthole --help.' });
}
