// Finds what looks like a credential in text that nobody has judged: a file that a tool read, a log, a page of code.
// The names and shapes are those of secret-rules.ts. What is added here tells a setting from prose and code.
import { MASKED } from '../../shared/entries.ts';
import { CURSOR } from './cursors.ts';
import { findHeld, singular } from './held-values.ts';
import { kindByName, wordsOf } from './secret-names.ts';
import { ANY_SHAPE, DRIVER_PASSWORD, findByShape, type Finding, NAME_START } from './secret-rules.ts';
import { tableCells } from './table-cells.ts';
import { findUndecorated } from './undecorated.ts';

export interface Likely extends Finding {
  /** What its placeholder is called after. */
  name: string;
}

interface Setting {
  name: string;
  /** What stands between the name and the value. A flag has a space. */
  sign: string;
  /** `DB_KEY=x`, whose form leaves no doubt that it is a setting. */
  isVariable: boolean;
  /** The end of the text before the name. */
  before: string;
}

type Read = [found: Likely[], end: number];

/** `NAME=`, `name: `, `"name":` (also inside a JSON string) `name is "` and `--name `. */
const NAME_AND_SIGN =
  /(?:([\w.-]{2,64})(\\{0,7}["'][ \t]{0,40}(?::|=>)[ \t]{0,40}|[ \t]{0,40}=(?![=>~])[ \t]{0,40}|(?:(?<!\? [\w.-]{2,64})[ \t]{1,40})?:[ \t]{1,40}|:(?=["'\r\n])| is (?="))|--([\w-]{2,64}) (?!-))/g;
const NAMING = new RegExp(NAME_START.source + NAME_AND_SIGN.source, 'g');
const SECTION_NAME = /^\[([\w.-]{2,64})\](?=\r?\n)/gm;
const GO_FIELD_START = /(?<=\{(?=[A-Z]|\w{2,64}:[^\s,]{1,200} \w{1,64}:)|map\[|[^\s,;] )/;
/** A header's value stands in brackets. */
const GO_VALUE = /\[?(?!map\[|&\{)([^\s"'{[\]}:/]\S{0,200}?(?: \S{1,200}?){0,3}?)/;
const GO_FIELD_END = /(?:[}\]]{0,9} [\w.-]{1,64}:|[}\]]{1,9}[,.;"]?(?:\s|$))/;
/** Commands that set what the next word names: `aws configure set`, a Dockerfile's `ENV`, and shells' own. */
const SETTER = /\b(?:config(?:ure)? set|CONFIG SET|ENV|setx|SETX|setenv|set -[gxU]{1,3}) (?:-[\w-]{1,20} ){0,3}/;
/** Forms that give a name and its value without such a sign. The first group is the name. */
const PAIRS = [
  // XML: `<password>x</password>`.
  /<(?:\w{1,20}:)?([\w.-]{2,64})(?: [^<>]{0,200})?>([^<>\n]+)<\//dg,
  // A list of variables in YAML, JSON or XML: `name: DB_PASSWORD`, and then `value: x`.
  /\b(?:name|key)["']?[:=] ?["']?([\w.-]{2,64})["']?,?\s{0,80}["']?value["']?[:=] ?(?:"([^"\n]+)|'([^'\n]+)|([^\s"',}]+))/dgi,
  // A list of arguments: `["--token", "x"]`.
  /["']--?([\w-]{2,64})\\?["'],\s{0,80}\\?["'](?!-)([^"'\n]*[^"'\n\\])/dg,
  new RegExp(`${SETTER.source}([\\w./:@-]{2,100})[ \\t]+(?:"([^"\\n]+)|'([^'\\n]+)|([^\\s"'\\\\=-][^\\s"';]*))`, 'dg'),
  // Markdown: "password: `x`".
  /\b([\w.-]{2,64}) ?: {1,9}`([^\s`$]+)`/dg,
  // Python's headers: `('x-api-key', 'x')`.
  /\(b?'([\w-]{2,64})', b?'([^'\n]+)'\)(?=, \(|\])/dg,
  // Ruby: `:password => "x"`.
  /:(\w{2,64}) ?=> ?(?:"([^"\n]+)|'([^'\n]+))/dg,
  // PHP: `[password] => x`.
  /\[(\w{2,64})\] => (?!Array\b|\S{1,80} Object\b)([^\r\n]{0,500}\S)/dg,
  // Rust: `password: Some("x")`.
  /\b(\w{2,64}): Some\(\s{0,80}"([^"\n]+)/dg,
  // Go: `{User:ann Password:x}` and `map[password:x]`. Minified code has commas where these have spaces.
  new RegExp(`${GO_FIELD_START.source}([\\w.-]{2,64}):(?=${GO_VALUE.source}${GO_FIELD_END.source})`, 'dg'),
];
/** `"api_keys": ["x", "y"]`, and YAML's `[x, y]`. */
const LIST = /\[\s{0,80}["'\w][^[\]{}]*/y;
const ITEM = /"([^"\n]+)"|'([^'\n]+)'|(?<=[[,]\s{0,80})(?=[\w+/=.~-]{3,80}\d)([\w+/=.~-]+)(?=\s{0,80}(?:,|$))/dg;
/** YAML's list under a name, or one value on the line below it. */
const LINES_BELOW = /(?:\r?\n[ \t]{0,80}- [^\r\n]*){1,500}|\r?\n[ \t]{1,80}(?=\S{0,80}\d)[^\s()]+(?![^\r\n])/y;
const ITEM_BELOW = /\n[ \t]*(?:- +)?(?:"([^"\n]+)"|'([^'\n]+)'|(\S*[^\s:]))(?= #|\r|\n|$)/dg;
const LISTS = [
  [LIST, ITEM],
  [LINES_BELOW, ITEM_BELOW],
] as const;
/** `auth: {password: x}` holds settings, and is not one. */
const MAPPING = /\[? ?\{ ?[\w.-]{1,64}: /y;
const OPENING_QUOTE = /\\{0,7}["']/y;
/** Quotes around several lines: TOML's three, and one in a .env file that closes at the end of a later line. */
const TRIPLE_QUOTED = /("""|''')\s{0,80}([^]{1,8000}?)\s{0,80}\1/dy;
const QUOTED_LINES = /(["'])([^"'\n]*\n[^"']{1,8000})\1(?![^\r\n])/dy;
const SCHEME = /(Bearer|Basic|Token) (?=\w)/iy;
const REST_OF_LINE = /[^\r\n]*/y;
/** In text that quotes JSON, a line ends at `\n`. */
const REST_OF_QUOTED_LINE = /[^\r\n"]*?(?=\\[rn"]|[\r\n"]|$)/y;
const WORD = /[^\s"'`<]*?(?=(?:\\r)?\\n(?:[A-Z_]{2}\w{0,62}=|[{[])|[\s"'`<]|$)/y;
/** Ends where the next setting of a query, a connection string or an object begins. */
const SHORT_WORD = /[^\s"'`<&;,\\]*/y;
const IN_CONNECTION = new RegExp(DRIVER_PASSWORD, 'y');
/** A YAML block's lines: `password: |`, and then those that are indented as deep as the first. */
const BLOCK = /[|>][+-]?\r?\n([ \t]{1,80})([^\r\n]*(?:\r?\n\1[^\r\n]*){0,500})/dy;

/** Stands in for each character of a placeholder, so that no rule reads one as a name or a password. */
const FILLER = '\ue000';
/** A credential that only begins or ends like a known one still has a part to mask. */
function isMasked(value: string, isVariable = false): boolean {
  if (!value.includes(FILLER)) return false;
  // Plain words beside a placeholder are a sentence about it.
  const isSentence = !isVariable && /\s/.test(value);
  return !(isSentence ? /[a-z]\d|\d[a-z]/i : /(?<!\\)[\p{L}\d]/u).test(value);
}
/** What follows the value in `PGPASSWORD=x psql`: a flag, an operator, a path or a well-known program. */
const COMMAND =
  / (?:--|-[a-z]{1,3}(?: |$)|&& |\|\|? |\\$)|^\S+ (?:\.{0,2}\/\w|(?:psql|pg_\w+|mysql\w*|curl|node|np[mx]|yarn|pnpm|python3?|uvx?|docker|git|gh|aws|make|bash|sh)(?: |$))/;
const LONGEST_LEARNED = 4096;
/** Were such a value learned, its folders would be masked wherever they are named. */
const HOLDS_PATH = /(?:^|[=:]|%3D)(?:~|\/[a-z.][a-z\d_.-]{1,20}|\/Users)\/[\w.-]/;
const ENCODED_DATA = /^[A-Za-z\d+/]{200}[A-Za-z\d+/]*={0,2}$/;
const TEMPLATE = /^(\$[{(]|\$[A-Za-z_]+$|\{\{|\{\w+\}$|%\w+%$|%s$|<[\w -]+>?$|[*•x.…]+$|your[ _-])/i;
const TYPE_OR_STATE =
  /^(string|str|number|int|integer|bool|boolean|object|array|bytes|any|unknown|nil|text|empty|unset|set|missing|invalid|expired|redacted|hidden|include|omit|same-origin|bearer|basic|oauth2?|await|new|function|this)[.!?]?$/i;
const PROSE =
  /(^|\s)(the|an?|to|of|for|is|was|are|be|must|not|no|or|and|in|on|with|your|has|if|flag|option|argument|required|optional|invalid|missing|expired|failed|password|token|key|string|str)([\s.,:]|$)/i;
/** A call, an index, a member, an operator, or a name too short to be anything but a variable. */
const CODE =
  /^[`({[]|^[A-Za-z_$][\w$]*(\??\.#?[A-Za-z_$]{1,40}\d?){1,9}$|^!?[\w$.?]*(\(|\[|\|\||\?\?)|=>| (\|\||&&|[=!]==?|\?) |^void 0|^.{1,2}$/;
const COLUMN_TYPE = /^(?:n?(?:var)?(?:char2?|binary)|character|bytea|blob)(?:\(\w+\))?$/i;
/** It may hold a number, as CONTEXT7_API_KEY does, if its last word says what it is. */
export const NAME_OF_VARIABLE = /^[A-Z]+_[A-Z_]+$|^[A-Z][A-Z\d_]{0,60}_(KEY|TOKEN|SECRET|PASSWORD|PAT|URL)$/;
/** `authorization: granted by the owner`. */
const REMARK = /^([A-Z]?[a-z]{2,13}( [a-z]{2,13}){1,9}\.?|[A-Z]?[a-z]{2,13}\.)$/;
const SURE_NAME =
  /(PASS(WORD|WD|PHRASE|CODE)?|PWD|PW|PIN|OTP( CODE)?|SECRET|TOKEN|AUTHORIZATION|MASTERAUTH|CREDENTIAL|(API|ACCESS|SECRET|PRIVATE|AUTH|MASTER|LICENSE|SIGNING|ENCRYPTION) ?KEY)$/;

/** Every name of a secret has one of these in it. */
const PART_OF_NAME =
  /pass|pw|pin|otp|secret|token|key|cred|auth|cookie|pat|jwt|bearer|salt|pepper|sig|mnemonic|seed|phrase/i;

/** Rules out a text where each such name is only a word of a sentence, as in "the key for it". */
const MAY_NAME_SETTING = new RegExp(
  `(?:${PART_OF_NAME.source})(?:(?![\\w.-]{0,64} (?!is "|value)\\w)|(?<=(?:--|<)[\\w:.-]{0,90}))|${SETTER.source}`,
  'i',
);

/** Rules most messages out without reading them. An escape could hide either sign. */
export function mayHoldCredential(json: string): boolean {
  return json.includes('\\') || PART_OF_NAME.test(json) || ANY_SHAPE.test(json);
}

/** Whether a value can be looked for everywhere without hitting ordinary words and code. */
export function isDistinctive(value: string): boolean {
  return (
    value.length >= 8 &&
    value.length <= LONGEST_LEARNED &&
    /\d/.test(value) &&
    /[a-z]/i.test(value) &&
    !/[\s(){}|;,]/.test(value) &&
    !HOLDS_PATH.test(value)
  );
}

/** `sortKey`, `signature` and `tokenKind` mostly hold something else. */
export const isSureName = (name: string): boolean => SURE_NAME.test(wordsOf(name).join(' '));
export const namesSecret = (name: string): boolean =>
  PART_OF_NAME.test(name) && !CURSOR.test(name) && kindByName(singular(name), 'Example-1234') !== undefined;
const looksGenerated = (value: string): boolean =>
  /^[\w+/=.~-]{16}[\w+/=.~-]*$/.test(value) && /\d/.test(value) && /[a-z]/i.test(value) && /[a-z\d]{10}/i.test(value);

function isCredential(given: string, value: string, isVariable: boolean): boolean {
  // `tokens` are also counted, or are the words of a text.
  const looksThePart = /^(?=.*\d)(?=.*[a-z])\S{8,}$/i.test(value.slice(0, 200));
  const name = looksThePart || /pass(word|wd|phrase|code)s$/i.test(given) ? singular(given) : given;
  if (isMasked(value, isVariable) || TEMPLATE.test(value) || !kindByName(name, value)) return false;
  if (isVariable) return true;
  if (TYPE_OR_STATE.test(value.trimEnd()) || NAME_OF_VARIABLE.test(value) || (/\s/.test(value) && PROSE.test(value)))
    return false;
  if (/authorization$/i.test(name) && REMARK.test(value)) return false;
  if (!isSureName(name)) return looksGenerated(value) && !/\.[a-z]{2,4}$/.test(value);
  // A token is also a word of a text, or a coin.
  if (/^(token|pass|pin)$/i.test(name) && /^\D{1,7}$/.test(value)) return false;
  // A label, such as "Password", or code that hands a variable on.
  return wordsOf(value.slice(0, 100)).join('') !== wordsOf(name).join('') || /\d/.test(value);
}

/** A value that `isHeld` has picked out of an object. */
function judgeHeld(name: string, value: string, at = 0): Likely[] {
  const isPlain = isMasked(value) || [TEMPLATE, TYPE_OR_STATE, NAME_OF_VARIABLE].some((plain) => plain.test(value));
  return isPlain || !kindByName(singular(name), value) ? [] : [{ kind: 'setting', name, value, at }];
}

const inObject = (text: string, name: string, from: number): Likely[] =>
  findHeld(text, name, from).flatMap(({ value, at }) => judgeHeld(name, value, at));

function inCookies(value: string, at: number): Likely[] {
  return [...value.matchAll(/(?<![^; ])([^=; ]+)=([^;]+)/g)].flatMap(({ 1: name = '', 2: held = '', index }) =>
    !held.includes(FILLER) && (looksGenerated(held) || /sess|sid$/i.test(name) || isCredential(name, held, false))
      ? { kind: 'cookie', name: 'cookie', value: held, at: at + index + name.length + 1 }
      : [],
  );
}

function judge(name: string, text: string, at: number, isVariable = false): Likely[] {
  if (/cookie$/i.test(name) && text.includes('=')) return inCookies(text, at);
  const scheme = /^(Bearer|Basic|Token|Bot|DPoP|ApiKey) +(?=\S+$)/i.exec(text)?.[0].length ?? 0;
  const value = text.slice(scheme);
  return isCredential(name, value, isVariable) ? [{ kind: 'setting', name, value, at: at + scheme }] : [];
}

function take(pattern: RegExp, text: string, at: number): string {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0] ?? '';
}

/** Where a quoted value ends. One that was cut short ends with its line. */
function closingQuote(text: string, from: number, quote: string): number {
  for (let at = from; at < text.length; at++) {
    // YAML and SQL double a quote that is part of the value.
    if (quote === "'" && at > from && /^''\w/.test(text.slice(at, at + 3))) at += 2;
    if (text[at] === '\n' || text.startsWith(quote, at)) return at;
    if (text[at] === '\\') at++;
  }
  return text.length;
}

/** Judges what the last group that took part has matched. `from` is where the matched text begins. */
function inGroup(name: string, { input, indices }: RegExpExecArray, from = 0, isVariable = false): Likely[] {
  const place = indices?.findLast(Boolean);
  return place ? judge(name, input.slice(...place), from + place[0], isVariable) : [];
}

/** The value after a name, as what it holds and where it ends. */
function readValue(text: string, naming: RegExpExecArray): Read {
  const { 0: whole, 1: setting, 2: sign = ' ', 3: flag = '', index } = naming;
  const name = (setting ?? flag).replace(/^-+/, '');
  const at = index + whole.length;
  const before = index < 80 ? `\n${text.slice(0, index)}` : text.slice(index - 80, index);
  const isVariable = sign === '=' && /^[A-Z][A-Z\d_]+$/.test(name) && !/([,({]|\b(var|let|const) )$/.test(before);
  for (const pattern of isVariable ? [TRIPLE_QUOTED, QUOTED_LINES] : [TRIPLE_QUOTED, BLOCK]) {
    pattern.lastIndex = at;
    const lines = pattern.exec(text);
    if (lines) return [inGroup(name, lines, 0, isVariable), pattern.lastIndex];
  }
  const quote = take(OPENING_QUOTE, text, at);
  if (quote) {
    const start = at + quote.length;
    // In `"token=" + token`, the quote closes a string.
    if (/^(\s*[+,;)\]}]\s|[+,;)\]}][\w$.()]*([+,;)\]}"']|$)|\.concat\()/.test(text.slice(start, start + 40)))
      return [[], at];
    // So it does in `grep "password=" src/`.
    const lineSoFar = before.slice(before.lastIndexOf('\n') + 1) + whole;
    if (/\s/.test(text.charAt(start)) && lineSoFar.split(quote).length % 2 === 0) return [[], at];
    const end = closingQuote(text, start, quote);
    return [judge(name, text.slice(start, end), start, isVariable), end];
  }
  if (take(MAPPING, text, at)) return [[], at];
  // A variable's value may merely begin with a bracket.
  for (const [whole, item] of isVariable && /\w/.test(text.charAt(at + 1)) ? [] : LISTS) {
    const list = take(whole, text, at);
    const found = Array.from(list.matchAll(item), (match) => inGroup(name, match, at)).flat();
    if (found.length > 0) return [found, at + list.length];
  }
  return readBareValue(text, at, { name, sign, isVariable, before });
}

/** A line with one setting is that setting's, up to its comment. */
function wholeLine(text: string, at: number, { name, before }: Setting): string | undefined {
  const start = /(\n|\\n)[ \t\d>#-]*(export )?$/.exec(before)?.[1];
  if (!start) return undefined;
  const line = take(start === '\n' ? REST_OF_LINE : REST_OF_QUOTED_LINE, text, at);
  const holdsMore =
    !/cookie$/i.test(name) && (/(?:[\s;&,]|\\n)[\w.-]{1,64}(=|: )|[,;]$/.test(line) || COMMAND.test(line));
  return holdsMore ? undefined : line.split(/\s#/, 1)[0]?.trimEnd();
}

/** The last member of `User(name=ann, password=x)` leaves the brackets that it did not open itself. */
function withoutClosers(value: string, before: string): string {
  const closers = /[)\]}][)\]}>]{0,9}[.:]?$/.exec(value);
  if (!closers || !/,\s*$|[([{][^)\]}\n]*$/.test(before)) return value;
  const inner = value.slice(0, closers.index);
  const opened = inner.replace(/[^([{]/g, '').length - inner.replace(/[^)\]}]/g, '').length;
  return value.slice(0, closers.index + Math.max(0, opened));
}

function readBareValue(text: string, at: number, setting: Setting): Read {
  const { name, sign, isVariable, before } = setting;
  const judgeBare = (value: string): Likely[] => judge(name, withoutClosers(value, before), at, isVariable);
  const line = take(IN_CONNECTION, text, at) || wholeLine(text, at, setting);
  const inLine = line && (isVariable || !CODE.test(line)) ? judgeBare(line) : [];
  if (line && inLine.length > 0) return [inLine, at + line.length];

  const scheme = take(SCHEME, text, at);
  const word = scheme + take(isVariable && !/[;?&]$/.test(before) ? WORD : SHORT_WORD, text, at + scheme.length);
  // In a sentence or an expression, a plain word after the name is only the rest of that.
  const isAssigned =
    (sign === '=' && !name.includes('.') && !/([.,({]|\b(var|let|const) )$/.test(before)) || sign === ' ';
  const isValue =
    isVariable ||
    (!CODE.test(withoutClosers(word, before)) &&
      (scheme !== '' || /\d/.test(word) || (isAssigned && !PROSE.test(word))));
  return [isValue ? judgeBare(word) : [], at + word.length];
}

/** `matchAll` copies its pattern, which takes longer than searching a short text. */
function matchesOf(pattern: RegExp, text: string): RegExpExecArray[] {
  return text.search(pattern) === -1 ? [] : [...text.matchAll(pattern)];
}

function inPair(pair: RegExpExecArray): Likely[] {
  const { 1: name = '' } = pair;
  return namesSecret(name) ? inGroup(name, pair) : [];
}

export function findSettings(text: string): Likely[] {
  if (!MAY_NAME_SETTING.test(text)) return [];
  const found = PAIRS.map((pattern) => matchesOf(pattern, text).flatMap(inPair));
  for (const { 0: whole, 1: name = '', index } of matchesOf(SECTION_NAME, text))
    found.push(inObject(text, name, index + whole.length));
  let judged = 0;
  for (const naming of text.matchAll(NAMING)) {
    if (naming.index < judged || !namesSecret(naming[1] ?? naming[3] ?? '')) continue;
    const [inValue, end] = readValue(text, naming);
    found.push(inValue, inObject(text, naming[1] ?? '', naming.index + naming[0].length));
    judged = end;
  }
  return found.flat();
}

function isWorthMasking({ kind, value }: Finding, name: string): boolean {
  if (kind === 'private key') return /[\w+/]{16}/.test(value) && !/^["'`][),;]/.test(value);
  if (isMasked(value) || TEMPLATE.test(value)) return false;
  // "Bearer token-based access" is prose, and some servers sign their cursors.
  return !(kind === 'bearer token' && /^[a-z_.-]+$/.test(value)) && !(kind === 'JSON web token' && CURSOR.test(name));
}

/** What is left to mask of a credential that holds placeholders. */
function unmaskedParts(likely: Likely): Likely[] {
  if (!likely.value.includes(FILLER)) return [likely];
  return [...likely.value.matchAll(/[^\ue000]+/g)]
    .filter(([part]) => /[\p{L}\d]/u.test(part))
    .map(({ 0: value, index }) => ({ ...likely, value, at: likely.at + index }));
}

/** A row of a table may as well describe a setting, so a value has no spaces and is more than a word. */
function findInTables(text: string): Likely[] {
  if (!/[|│┃\t,]/.test(text) || !MAY_NAME_SETTING.test(text)) return [];
  return tableCells(text, (name) => namesSecret(name) && isSureName(name))
    .filter(({ name, value }) => /^\S+$/.test(value) && (/\d/.test(value) || /pass/i.test(name)))
    .filter(({ value }) => !COLUMN_TYPE.test(value))
    .flatMap(({ name, value, at }) => judge(name.replace(/\W+/g, '_'), value, at));
}

function findInPlain(text: string, name: string): Likely[] {
  const shapes = findByShape(text, name)
    .filter((finding) => isWorthMasking(finding, name))
    .map((finding) => ({ ...finding, name: finding.kind.replaceAll(' ', '-') }));
  return [...findSettings(text), ...findInTables(text), ...shapes];
}

/** `name` is what the whole text goes by, such as its key in JSON. `holder` names an object that gives it away. */
export function findLikelyCredentials(given: string, name = '', holder?: string): Likely[] {
  const text = given.includes('[masked:') ? given.replace(MASKED, ({ length }) => FILLER.repeat(length)) : given;
  const named = namesSecret(name) ? judge(name, text, 0) : [];
  const whole = holder && named.length === 0 ? judgeHeld(holder, text) : named;
  if (ENCODED_DATA.test(text)) return whole;
  return [...whole, ...findUndecorated(text, (plain) => findInPlain(plain, name))].flatMap(unmaskedParts);
}
