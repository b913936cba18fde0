import { surveyJson } from '../../../shared/json-survey.ts';
import { LONG_JSON } from '../../../shared/json.ts';
import { inSlices } from '../../base/work-queue.ts';
import { lazyTree, parseJsonTree } from './json-tree.ts';
import { DEEPEST, type Parsed, type Syntax } from './tree.ts';

const BY_EXTENSION: [RegExp, Syntax][] = [
  [/\.jsonc?$/i, 'json'],
  [/\.toml$/i, 'toml'],
  [/\.ya?ml$/i, 'yaml'],
];

/** An edit reads one text several times in a row, and JSON configs are the ones that grow large. */
let recent: { source: string; base: number; parsed: Parsed } | undefined;

export function syntaxOfFile(file: string | undefined): Syntax | undefined {
  return BY_EXTENSION.find(([extension]) => extension.test(file ?? ''))?.[1];
}

/** Judges by the first line that says something. A command line or prose is none of the three. */
export function syntaxOfText(text: string): Syntax | undefined {
  const line = /^[^\S\r\n]*([^\s#].*)/m.exec(text)?.[1]?.slice(0, 500) ?? '';
  if (/^(\[\[?[\w"' .-]+\]|[\w."-]+\s=\s|[\w.-]+=["[{].*[\]}"]\s*$)/.test(line) && /mcp_servers/.test(text))
    return 'toml';
  if (/^([{[]|\/[/*]|"[^"]*"\s*:)/.test(line)) return 'json';
  return /^(---|[\w-]+:(\s|$))/.test(line) ? 'yaml' : undefined;
}

/** Web pages indent with no-break spaces; those inside quotes are kept. No offset moves. */
function withPlainSpaces(text: string): string {
  const lines = text.includes('\r') ? text.replace(/\r(?!\n)/g, '\n') : text;
  if (!lines.includes('\u00a0')) return lines;
  return lines.replace(/"[^"\\\n]*(?:\\.[^"\\\n]*)*"?|'[^'\n]*'?|\u00a0/g, (token) =>
    token === '\u00a0' ? ' ' : token,
  );
}

/** `base` is where `text` starts in its file. The libraries that few configs need are loaded for those only. */
export async function parseTree(source: string, syntax: Syntax, base = 0): Promise<Parsed> {
  if (source.startsWith('\ufeff')) return parseTree(source.slice(1), syntax, base + 1);
  const text = withPlainSpaces(source);
  if (syntax === 'toml') return (await import('./toml-tree.ts')).parseTomlTree(text, base);
  if (syntax === 'yaml') return (await import('./yaml-tree.ts')).parseYamlTree(text, base);
  if (recent?.source !== source || recent.base !== base) {
    const strict = text.length < LONG_JSON ? undefined : await inSlices(surveyJson(text, DEEPEST));
    const parsed = strict?.isContainer ? { root: lazyTree(strict, base), faults: [] } : parseJsonTree(text, base);
    recent = { source, base, parsed };
    setImmediate(() => (recent = undefined));
  }
  return recent.parsed;
}

/** The code blocks of a README, each with where it starts. */
export function codeBlocks(text: string): { text: string; base: number }[] {
  const blocks = [];
  let base: number | undefined;
  for (const fence of text.matchAll(/^[^\S\r\n]*(?:```|~~~).*/gm)) {
    if (base !== undefined) blocks.push({ text: text.slice(base, fence.index), base });
    base = base === undefined ? fence.index + fence[0].length : undefined;
  }
  return base === undefined ? blocks : [...blocks, { text: text.slice(base), base }];
}
