import { existsSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import type { Invocation } from './arguments.ts';

/** The file that best stands for what a command examined: a capture, a host's config, or the server's script. */
export function sourceFileOf({ operand, flags, program = [] }: Invocation): string | undefined {
  const scripts = program.slice(1).map((word) => resolve(flags.cwd ?? '', word));
  const named = [operand, flags.config].flatMap((path) => (path ? resolve(path) : []));
  return [...named, ...scripts].find((path) => existsSync(path) && statSync(path).isFile());
}
