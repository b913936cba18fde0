import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';

export async function auditMachine(_context: Context): Promise<number> {
  throw usageError('Name a server to audit.');
}
