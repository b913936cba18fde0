// Values that only the object around them gives away: `password: {old: x}`, `api_keys: {prod: x}`.
import { CURSOR } from './cursors.ts';
import { kindByName, wordsOf } from './secret-names.ts';
import { type Finding } from './secret-rules.ts';

/** An object under a secret's name, or one inside it. */
export interface Holder {
  name: string;
  /** Its members are all of one kind, as those of `passwords` are. */
  isTable: boolean;
}

const HOLDER_NAME = /(pass(word|wd|phrase|code)|pwd|secret|token|credential|cred|auth|.key)s?$/i;
const TABLE_NAME = /(password|secret|(api|access|secret|private)[_-]?key)s$/i;
/** By its last word: a schema's keywords, a form's texts, and what a record says about its secret. */
const PLAIN_MEMBER =
  /^(TYPE|FORMAT|TITLE|DESCRIPTION|PATTERN|REF|SCHEMA|ENUM|CONST|EXAMPLE|ITEM|PROPERTIE|OF|REQUIRED|LABEL|PLACEHOLDER|HINT|HELP|MESSAGE|ERROR|COMMENT|NOTE|\w*NAME|ID|UU?ID|KID|ARN|PORT|REGION|NAMESPACE|PATH|FILE|ENV|VAR|VARIABLE|HEADER|PREFIX|SOURCE|PROVIDER|ISSUER|AUDIENCE|METHOD|MODE|SCHEME|KIND|SCOPE|STATUS|STATE|VISIBILITY|VERSION|ALG|ALGORITHM|ENCODING|POLICY|STRENGTH|LENGTH|COUNT|TTL|AT|BY|DATE|TIME|EXPIRE|EXPIRY|METADATA|ANNOTATION|TAG|FINGERPRINT|MODEL|SYMBOL|ADDRESS|CONTRACT|MINT|CHAIN|NETWORK)S?$/;
/** Plain in a record, as `credentials.user` is. In a table such a word says whose password it is. */
const OWNER_MEMBER =
  /^(USER|LOGIN|ACCOUNT|OWNER|EMAIL|ROLE|HOST|SERVER|DOMAIN|DATABASE|PROJECT|TENANT|PROFILE|URL|URI|ENDPOINT)S?$/;
const GENERATED = /^(?=.*\d)(?=.*[a-z])\S{8,}$|^[a-z\d+/]{10,}==?$/i;
/** Unlike a message about passwords. */
const PASSPHRASE = /^(?!.*password)[a-z\d]+( [a-z\d]+)+$/;
const SECRET_ITSELF = /^(value|old|new|current|previous|confirm(ation)?|repeat|plain(text)?|raw)$/i;
const PLAIN_VALUE = /^(\d{4}-\d\d-\d\d|[a-z][a-z\d+]{1,20}:\/\/|[\w.+-]{1,64}@[\w-]{1,64}\.[a-z.]{2,20}$)/;

const namesOwner = (key: string): boolean => OWNER_MEMBER.test(wordsOf(key).at(-1) ?? '');

export const isPlainMember = (key: string): boolean =>
  namesOwner(key) || PLAIN_MEMBER.test(wordsOf(key).at(-1) ?? '') || CURSOR.test(key) || /public/i.test(key);

/** Each item of `passwords` is a password. */
export const singular = (name: string): string =>
  name.replace(/(?<=pass(?:word|wd|phrase|code)|token|key|secret)s$/i, '');

/** The name that an item of a list gives to the next one, as `--token` does. */
export const flagIn = (item: unknown): string | undefined =>
  typeof item === 'string' ? /^--?([\w-]{2,64})$/.exec(item)?.[1] : undefined;

/** What an object under `key` holds, where `outer` is the object around it. */
export function holderUnder(key: string, outer?: Holder): Holder | undefined {
  // Other keys, such as `itemKey`, look things up.
  const isLookup = /keys?$/i.test(key) && !TABLE_NAME.test(`${singular(key)}s`);
  if (HOLDER_NAME.test(key) && !isLookup && !CURSOR.test(key) && kindByName(singular(key), 'Example-1234'))
    return { name: key, isTable: TABLE_NAME.test(key) };
  return outer && (!isPlainMember(key) || (outer.isTable && namesOwner(key))) ? asRecord(outer) : undefined;
}

/** An object in a list describes one secret. */
export const asRecord = (holder: Holder | undefined): Holder | undefined => holder && { ...holder, isTable: false };

/** Whether a member's value is to be judged under its holder's name. */
export function isHeld({ name, isTable }: Holder, key: string, value: string): boolean {
  const start = value.slice(0, 200);
  if (PLAIN_VALUE.test(start)) return false;
  if (isPlainMember(key)) return isTable && namesOwner(key) && GENERATED.test(start);
  if (SECRET_ITSELF.test(key) && !/(token|auth)s?$/i.test(name)) return true;
  if (/\s/.test(start)) return isTable && /passwords$/i.test(name) && PASSPHRASE.test(start);
  // In a schema, `default` is a keyword.
  return isTable || (key !== 'default' && GENERATED.test(start));
}

/** In braces, as JSON, Python and YAML write it, with one more level inside. */
const IN_BRACES = /\[?\s{0,80}\{[^{}]{0,4000}(?:\{[^{}]{0,4000}\}[^{}]{0,4000}){0,50}/y;
/** YAML's lines that are indented deeper than the name above them. */
const INDENTED = /(?<=(?:^|\n)( {0,40})[\w.-]{2,64}: {0,40})(?:\r?\n\1 [^\r\n]{0,4000}){1,200}/y;
/** The lines of a section in TOML or an INI file. */
const SECTION = /(?<=\])(?:\r?\n[^[\r\n][^\r\n]{0,4000}){1,200}/y;
const MEMBER =
  /(?<![\w.$@-])([\w.$@-]{1,64})\\{0,7}["']? ?(?:=>|[:=]) ?(?:\\{0,7}"([^"\n]*[^"\n\\])\\{0,7}"|'([^'\n]+)'|(?<= )([^\s"'{}[\],|>]+)(?= ?[,}#]|\r|\n|$))/dg;

/** For text that is not JSON as a whole. `at` is where the value of `name` begins. */
export function findHeld(text: string, name: string, at: number): Finding[] {
  const holder = holderUnder(name);
  if (!holder) return [];
  const [body = ''] = [IN_BRACES, INDENTED, SECTION].flatMap((pattern) => {
    pattern.lastIndex = at;
    return pattern.exec(text)?.[0] ?? [];
  });
  const isTable = holder.isTable && !/^\[|\{[^]*\{|:\r?\n|\n *- /.test(body);
  return [...body.matchAll(MEMBER)].flatMap(({ 1: key = '', 4: bare, indices }) => {
    const [start = 0, end = 0] = indices?.findLast(Boolean) ?? [];
    const value = body.slice(start, end);
    // Between braces, a word without quotes is mostly a variable or a type.
    const isCode = bare !== undefined && body.includes('{') && !/^[^.(]*\d[^.(]*$/.test(value.slice(0, 200));
    const kind = !isCode && isHeld({ name, isTable }, key, value) && kindByName(singular(name), value);
    return kind ? { kind: `${kind} in a value`, value, at: at + start } : [];
  });
}

/** For a variable that holds JSON. */
export function findHeldInJson(text: string): Finding[] {
  return [...text.matchAll(/"([\w.-]{2,64})"\s{0,9}:\s{0,9}(?=[[{])/g)].flatMap(({ 0: whole, 1: name = '', index }) =>
    findHeld(text, name, index + whole.length),
  );
}
