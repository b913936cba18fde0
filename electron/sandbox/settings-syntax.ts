// What a format's own syntax says about its settings, where the rules for free text would misread it.
import { isAlias, isScalar, Parser, parseAllDocuments, type CST, visit } from 'yaml';

/** `value` is as it is written, at `at`. */
export interface Setting {
  name: string;
  value: string;
  at: number;
}

interface Reading {
  /** The file's text, with spaces in place of the syntax that could pass for a value. */
  text: string;
  /** Those that are not written as `name = value` or `name: value` on one line. */
  settings: Setting[];
}

/** A backslash at the end of a line continues the value. */
export const CONTINUATION = /\\\r?\n[ \t]*/g;

/** In Java's format, a space will do for the sign, and `#` and `;` are part of a value. */
const PROPERTY = /^[ \t]*([^\s#!=:]+)(?:[ \t]*[=:]|[ \t])[ \t]*((?:\\\r?\n|[^\r\n]){0,8000}[^\s\\])/dgm;
/** `requirepass x`, as in redis.conf. In a comment, only a digit tells an old password from a sentence. */
const DIRECTIVE =
  /^[ \t]*(?:# ?(?=\S+ \S*\d))?([\w.-]+)[ \t]+(?![=:])(?:"([^"\r\n]+)"|'([^'\r\n]+)'|([^\s"';]+));?(?:[ \t]+#[^\r\n]*)?[ \t]*$/dgm;
/** Such a directive may name where requests go, as nginx's `proxy_pass` does. */
const FORWARDS = /^(proxy|fastcgi|uwsgi|scgi|grpc|memcached)_pass$/;
const INI_COMMENT = /;(?<=^[^"'\r\n]{1,500}[ \t];)/gm;
/** After these tags comes the name of a secret that is kept elsewhere. */
const REFERRING_TAG = /^!(secret|env\w*|include\w*|ref|sub|getatt|importvalue|file)$/i;

function settingsOf(text: string, pattern: RegExp): Setting[] {
  return Array.from(text.matchAll(pattern), ({ 1: name = '', indices }) => {
    const [at, end] = indices?.findLast(Boolean) ?? [0, 0];
    return { name, value: text.slice(at, end), at };
  });
}

function blanked(text: string, spans: [start: number, end: number][]): string {
  const characters = text.split('');
  for (const [start, end] of spans) characters.fill(' ', start, end);
  return characters.join('');
}

/** Anchors, aliases and tags, wherever they stand in the syntax tree. */
function marksIn(token: unknown): CST.FlowScalar[] {
  if (typeof token !== 'object' || token === null) return [];
  const { type } = token as CST.Token;
  const own = ['anchor', 'alias', 'tag'].includes(type) ? [token as CST.FlowScalar] : [];
  return [...own, ...Object.values(token).flatMap(marksIn)];
}

function readYaml(text: string): Reading {
  if (!/[&*!]/.test(text)) return { text, settings: [] };
  const marks = marksIn([...new Parser().parse(text)]);
  const spans = marks.map(({ offset, source }): [number, number] => [offset, offset + source.length]);
  const settings: Setting[] = [];
  for (const document of parseAllDocuments(text, { logLevel: 'silent' })) {
    const anchored = new Map<string, Omit<Setting, 'name'>>();
    visit(document, {
      Scalar(_key, { anchor, range, source = '', tag = '' }) {
        if (!range) return;
        const at = text.slice(range[0], range[1]).indexOf(source);
        if (REFERRING_TAG.test(tag)) spans.push([range[0], range[1]]);
        else if (anchor && at !== -1) anchored.set(anchor, { value: source, at: range[0] + at });
      },
      // A value is also called by the name of each setting that repeats it.
      Pair(_key, { key, value }) {
        const held = isAlias(value) && anchored.get(value.source);
        if (held && isScalar(key)) settings.push({ name: String(key.value), ...held });
      },
    });
  }
  return { text: blanked(text, spans), settings };
}

export function readSettings(path: string, text: string): Reading {
  if (/\.ya?ml$/i.test(path)) return readYaml(text);
  if (/\.properties$/i.test(path)) return { text, settings: settingsOf(text, PROPERTY) };
  if (!/\.(ini|cfg|conf)$/i.test(path)) return { text, settings: [] };
  const settings = settingsOf(text, DIRECTIVE).filter(({ name }) => !FORWARDS.test(name));
  return { text: text.replace(INI_COMMENT, '#'), settings };
}
