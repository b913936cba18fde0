import { isRecord, tryParseJson } from '../../shared/json.ts';
import { CURSOR } from './cursors.ts';
import { asRecord, flagIn, type Holder, holderUnder, isHeld, singular } from './held-values.ts';
import {
  findLikelyCredentials,
  findSettings,
  isDistinctive,
  isSureName,
  type Likely,
  NAME_OF_VARIABLE,
  namesSecret,
} from './likely-credentials.ts';
import { looksGenerated } from './own-part.ts';
import { kindByName, wordsOf } from './secret-names.ts';
import {
  type Finding,
  findByShape,
  findInCommand,
  findSecrets,
  type NamedSecret,
  passwordInBasic,
} from './secret-rules.ts';

// Tools use "key" and "signature" for lookups and for code, so those names prove nothing.
const LOOKUP_NAME = /^(keys?|sig|signature|salt)$/i;
// A token is also a coin or a word of a text, and "auth" a mode. Under these the value has to look the part.
const AMBIGUOUS_NAME = /^(token|auth|pat)$|(?<!(access|api|auth|bearer|refresh)[_-]?)tokens$/i;
const COIN_ADDRESS = /^0x[\da-f]{40}$/i;
/** `Server=db;PWD=x`, `host=db password=x`, `user=ann&password=x`, or an address with a query. */
const SETTINGS = /^(?:[a-z][\w+.:-]{1,30}:\S*[?;]|\w[\w .-]{0,30}=[^=]*[;&]|\w{1,30}=\S+ )[\w .-]{1,40}=/i;
/** `api_key = base64_key` hands a variable on. */
const NAME_IN_CODE = /^[a-z][a-z\d_]{0,60}_(key|token|secret|password|hash|digest)$/;
const COMMAND_NAME = /command|cmd|script|shell/i;
/** A longer text is a document, in which only a secret's shape counts. */
const LONGEST_SETTINGS = 65_536;

function isSecretUnder(name: string, value: string): boolean {
  if (LOOKUP_NAME.test(name)) return false;
  // `secrets: ["STRIPE_KEY"]` says which ones are meant.
  if (/(secret|key|token|credential)s$/i.test(name) && NAME_OF_VARIABLE.test(value)) return false;
  if (AMBIGUOUS_NAME.test(name))
    return (
      /^(\w+ )?(?=\S{0,200}\d|\S{20})\S+$/.test(value) &&
      !COIN_ADDRESS.test(value) &&
      looksGenerated(value.slice(0, 200)) &&
      namesSecret(name)
    );
  // `groupKey: "region"` and `authFlow: "device"` choose something.
  if (
    /key|token|auth/i.test(name) &&
    !/pass|secret/i.test(name) &&
    !isSureName(singular(name)) &&
    /^[a-z_. -]{1,40}$/i.test(value) &&
    !looksGenerated(value)
  )
    return false;
  return !CURSOR.test(name) && kindByName(singular(name), value) !== undefined;
}

const secretOf = (name: string, value: string): NamedSecret => ({
  name,
  value,
  role: 'quiet',
  ...(/^tokens?$/i.test(name) && { mayBeCursor: true }),
});

/** A tool's input is often source code or prose, where `token=x` is no setting of the user's. */
function settingsIn(text: string): Finding[] {
  if (!text.includes('=')) return [];
  const found = findSecrets('', text).filter(({ innerSetting = '', value }) => isSecretUnder(innerSetting, value));
  if (found.length === 0 || SETTINGS.test(text)) return found.filter(({ value }) => !/^\$[{A-Z_]/.test(value));
  const likely = new Map(findLikelyCredentials(text).map(({ at, value }) => [at, value]));
  return found.filter(({ at, value }) => likely.get(at)?.startsWith(value));
}

/** `run --password x`. In a sentence a flag is followed by a word, so the value needs a digit. */
function flagsIn(text: string): Finding[] {
  if (!text.includes('--')) return [];
  const inCommand = new Set(findInCommand(text).map(({ at }) => at));
  return findLikelyCredentials(text)
    .filter(
      ({ at, name, value }) =>
        inCommand.has(at) &&
        /\d/.test(value) &&
        /--[\w-]+ ["']?$/.test(text.slice(Math.max(0, at - 70), at)) &&
        isSecretUnder(name, value),
    )
    .map((found) => ({ ...found, innerSetting: found.name }));
}

/** Whether a setting's value, with no quotes around it, is a variable or an expression of a program. */
function isCode(line: string, { at, value, innerSetting = '' }: Finding): boolean {
  if (line[at - 1] !== '=') return false;
  if (/^(`|\$\d$|[A-Za-z_.]+([([]([\w."']*[)\],]|$)))/.test(value)) return true;
  const [, word = '', closer] = /^([A-Za-z_][\w.]*)([,)]*):?$/.exec(value) ?? [];
  if (!/^\D+\d?$/.test(word) || looksGenerated(word) || !/[a-z]/.test(innerSetting)) return false;
  return closer !== '' || /^\s/.test(line) || /[_.]/.test(word) || namesSecret(word);
}

/** Each line is judged as if it stood alone, except that several lines may well be a program. */
function findInLines(text: string): Finding[] {
  if (text.length > LONGEST_SETTINGS || !/=|--/.test(text)) return [];
  const lines = text.trim().split(/[\r\n]+/);
  return lines.flatMap((line) => [
    ...settingsIn(line.trim()).filter(
      (found) => lines.length === 1 || !isCode(line, { ...found, at: found.at + line.search(/\S/) }),
    ),
    ...flagsIn(line),
  ]);
}

/** Whether the value is one to mask wherever it stands. `lead` is its line up to the value. */
function isWorthLearning({ name, value }: Likely, lead: string, isCommand: boolean): boolean {
  if (/^[ \t>#-]*(export )?[\w.-]+=$/.test(lead)) {
    if (isCommand && /\s|;$/.test(value)) return false;
    // A form's body or a connection string has more settings after a separator. A .env line has only one.
    const isList = /[;&][\w .-]{1,40}=[^=]/.test(value) && !/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name);
    return !isList && !/^\$[{A-Z_]/.test(value);
  }
  if (/["'>]$/.test(lead)) return isDistinctive(value.replace(/[\s(){}|;,]/g, '_'));
  // Further along a line, `findInLines` knows where a value ends.
  if (/\S=$/.test(lead) || NAME_IN_CODE.test(value)) return false;
  return (isSureName(singular(name)) || looksGenerated(value)) && isDistinctive(value.replace(/[|;,]/g, '_'));
}

/** The settings of a file in any format, by the rules that exports use. */
function findInDocument(text: string, argument: string): Finding[] {
  if (text.length > LONGEST_SETTINGS) return [];
  const found = findSettings(text);
  // JSON is read member by member.
  if (found.length === 0 || tryParseJson(text) !== undefined) return [];
  const isOneLine = !/[\r\n]/.test(text.trim());
  return found.flatMap((likely) => {
    const { name, value, at } = likely;
    const lead = /[^\r\n]*$/.exec(text.slice(Math.max(0, at - 100), at))?.[0] ?? '';
    const setting = { ...likely, innerSetting: name };
    const isSecret =
      !value.includes('[masked:') &&
      isSecretUnder(name, value) &&
      isWorthLearning(likely, lead, isOneLine && COMMAND_NAME.test(argument)) &&
      (isOneLine || !isCode(lead, { ...setting, at: lead.length }));
    return isSecret ? setting : [];
  });
}

function secretsInText(name: string, text: string, isQuoted: boolean): NamedSecret[] {
  // In a document, a name such as `password` may as well have a label or a description under it.
  const isWhole = isSecretUnder(name, text) && (!isQuoted || findLikelyCredentials(text, name).length > 0);
  const findings = isWhole
    ? findSecrets(singular(name), text).filter((one) => !one.innerSetting)
    : findByShape(text, name);
  // A shell would end `PASSWORD=x;y` sooner than a .env file does, so both readings are kept.
  const inLines = findInLines(text);
  const known = new Set([...findings, ...inLines].map(({ value }) => value));
  const inDocument = findInDocument(text, name).filter(({ value }) => !known.has(value));
  const found = [...findings, ...inDocument, ...inLines].map(({ innerSetting = name, value }) =>
    secretOf(innerSetting, value),
  );
  const password = isWhole && passwordInBasic(text);
  return password ? [...found, secretOf('password', password)] : found;
}

/** Under other secret names, such as progressToken or passRate, a number is an id or a measure. */
const isPasscode = (name: string, value: number): boolean =>
  Number.isInteger(value) && kindByName(wordsOf(singular(name)).at(-1) ?? '', String(value)) === 'password';

interface Place {
  name: string;
  value: unknown;
  /** It is in JSON inside a string. */
  isQuoted: boolean;
  /** What the object around it holds. */
  holder?: Holder;
  isItem?: boolean;
}

function secretsAt({ name, value, isQuoted, holder }: Place): NamedSecret[] {
  if (typeof value !== 'string' && typeof value !== 'number') return [];
  const judge = (as: string): NamedSecret[] => {
    if (typeof value === 'string') return secretsInText(as, value, isQuoted);
    return namesSecret(as) && isPasscode(as, value) ? [secretOf(as, String(value))] : [];
  };
  const own = judge(name);
  if (own.length > 0 || !holder || !isHeld(holder, name, String(value))) return own;
  return judge(holder.name).map((secret) => ({ ...secret, member: name }));
}

function placesIn(place: Place): Place[] {
  const { name, value, isQuoted, holder } = place;
  if (typeof value === 'string') {
    const quoted = value.length <= LONGEST_SETTINGS && /^\s*[{[]/.test(value) ? tryParseJson(value) : undefined;
    return quoted === undefined ? [] : [{ ...place, value: quoted, isQuoted: true }];
  }
  if (Array.isArray(value))
    return value.map((item, index) => {
      const flag = typeof item === 'string' && !item.startsWith('-') ? flagIn(value[index - 1]) : undefined;
      return { ...place, name: flag ?? name, value: item, isItem: true };
    });
  if (!isRecord(value)) return [];
  // A list of variables or headers: `{name: "DB_PASSWORD", value: …}`.
  const label = value.name ?? value.Name ?? value.key;
  const inner =
    (typeof label === 'string' && ('value' in value || 'Value' in value) ? holderUnder(label) : undefined) ??
    holderUnder(name, holder);
  return Object.entries(value).map(([key, member]) => ({
    name: key,
    value: member,
    isQuoted,
    holder: place.isItem ? asRecord(inner) : inner,
  }));
}

/** Credentials that the user typed into a request. */
export function secretsInArguments(json: string): NamedSecret[] {
  const places: Place[] = [{ name: 'argument', value: tryParseJson(json), isQuoted: false }];
  for (const place of places) for (const inner of placesIn(place)) places.push(inner);
  return places.flatMap(secretsAt);
}

/** For a value that is still being typed, which is judged by its name as if it were longer. */
export function isSecretArgument(name: string, value = ''): boolean {
  return [value, 'Something-1'].some((text) => secretsInArguments(JSON.stringify({ [name]: text })).length > 0);
}
