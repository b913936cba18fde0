import type { ReactNode } from 'react';
import { useNow } from './hooks.ts';

export function Elapsed({ since }: { since: number }): ReactNode {
  return `${Math.max(0, (useNow() - since) / 1000).toFixed(1)} s`;
}
