import { type Context, createContext, runInContext } from 'node:vm';
import type { Pattern } from '../../shared/filter.ts';

const PATIENCE = 20;
const MOST_HITS = 200;
const tooSlow = new WeakSet<RegExp>();
let context: Context | undefined;

/** The user's expression can take for ever, so it runs here under a deadline, and never in the window. */
function matchesOf(expression: RegExp, texts: string[]): string[] {
  if (tooSlow.has(expression)) return [];
  const everywhere = new RegExp(expression, `${expression.flags}g`);
  const find = (): string[] => texts.flatMap((text) => text.match(everywhere) ?? []);
  try {
    return runInContext('find()', Object.assign((context ??= createContext()), { find }), {
      timeout: PATIENCE,
    }) as string[];
  } catch {
    tooSlow.add(expression);
    return [];
  }
}

/** The pieces of `texts` to highlight. */
export function hitsIn(texts: string[], patterns: Pattern[]): string[] {
  const hits = patterns.flatMap((pattern) =>
    pattern.type === 'text' ? pattern.text : pattern.type === 'expression' ? matchesOf(pattern.expression, texts) : [],
  );
  return [...new Set(hits)].filter(Boolean).slice(0, MOST_HITS);
}
