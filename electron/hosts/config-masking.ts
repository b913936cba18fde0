// Masks a config's line as text. It may hold another program's secret, or an old one in a comment, which no parser sees.
import { placeholderFor } from '../../shared/entries.ts';
import { findByValue, type Finding, findSecrets, replaceFindings } from '../secrets/secret-rules.ts';
import { referencesIn } from '../storage/profile-texts.ts';

// `NAME = `, `"NAME": `, `--name ` and `"--name", `, wherever they stand.
const NAMING = /(?<![\w.-])(?:([\w.-]{1,100})\\?["']?\s*[:=]\s*|--?([\w.-]{1,100})\\?["']?[\s,]+(?!["']?-))/g;
// In quotes, or else up to the next setting, a comment or the end of a table.
const VALUE = /\\?"((?:[^"\\]|\\.)*)|'([^']*)|(.*?)(?=, |\s#|\s\}|["'](?:[\s,\]}]|$)|\s*$)/dy;
const ARGUMENT = /\\?"((?:[^"\\]|\\.)*)|'([^']*)|([^\s"']*)/dy;
const LIST = /\[\s*(["'][^\]]*)/dy;
// A flag, or a name with nothing after it, has its value on the next line.
const LEFT_OPEN = /(?<![\w.-])(?:--?(\w[\w.-]*)["']?,?|([\w.-]+)["']?\s*[:=]\s*(?:[>|][+-]?)?)\s*$/;
const LEAD_IN = /^(?:[\s#*]|\/\/|- )*/;
const COMMENT = /(?<=^|[\s,"'\]}])(?:#|\/\/|\/\*)|^\s*\*/;
const WORD = /[\w+=-]{12,}/g;

const namesSecret = (name: string): boolean => findSecrets(name, 'Example-1234').length > 0;

function valueAt(text: string, at: number, name: string, form = VALUE): { findings: Finding[]; end: number } {
  // A table holds settings of its own, and a block's value is on the next line.
  if (/^(\{|[>|][+-]?\s*$)/.test(text.slice(at, at + 80))) return { findings: [], end: at };
  const pattern = text[at] === '[' ? LIST : form;
  pattern.lastIndex = at;
  const [start, end] = pattern.exec(text)?.indices?.slice(1).find(Boolean) ?? [at, at];
  const findings = findSecrets(name, text.slice(start, end)).map((found) => ({ ...found, at: found.at + start }));
  return { findings, end };
}

function* named(text: string): Generator<Finding> {
  let judged = 0;
  for (const { 0: naming, 1: setting, 2: flag, index } of text.matchAll(NAMING)) {
    const name = setting ?? flag ?? '';
    if (index < judged || !namesSecret(name)) continue;
    const { findings, end } = valueAt(text, index + naming.length, name, flag ? ARGUMENT : VALUE);
    if (findings.some(isLiteral)) judged = end;
    yield* findings;
  }
}

function continued(text: string, previous: string): Finding[] {
  const [, flag, setting] = LEFT_OPEN.exec(previous.slice(-200)) ?? [];
  const at = LEAD_IN.exec(text)?.[0].length ?? 0;
  const isItsOwn = /^["']?(-|[\w.-]+["']?\s*(:(\s|$)|=\s))/.test(text.slice(at));
  return isItsOwn ? [] : valueAt(text, at, flag ?? setting ?? '').findings;
}

/** Prose names a secret in any way it likes, so there a long word of letters and digits counts as one. */
function inComment(text: string): Finding[] {
  const start = text.search(COMMENT);
  return Array.from(start === -1 ? [] : text.slice(start).matchAll(WORD))
    .filter(([word]) => /\d/.test(word) && /[a-z]/i.test(word))
    .map(({ 0: value, index }) => ({ kind: 'word in a comment', value, at: start + index }));
}

function isLiteral({ value }: Finding): boolean {
  return !/^[[{<]|\[masked:|\$\{|\{env:/.test(value) && !referencesIn(value)[0];
}

export function maskLine(line: string, previous: string, known: [name: string, value: string][]): string {
  const text = known.reduce((masked, [name, value]) => masked.replaceAll(value, placeholderFor(name)), line);
  const findings = [...named(text), ...continued(text, previous), ...inComment(text), ...findByValue(text)];
  return replaceFindings(text, findings.filter(isLiteral), () => placeholderFor('secret'));
}
