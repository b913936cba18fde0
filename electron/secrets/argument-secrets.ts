import { isRecord, tryParseJson } from '../../shared/json.ts';
import { CURSOR } from './cursors.ts';
import { findLikelyCredentials, namesSecret, singular } from './likely-credentials.ts';
import { looksGenerated } from './own-part.ts';
import { type Finding, findByShape, findSecrets, kindByName, type NamedSecret, wordsOf } from './secret-rules.ts';

// Tools use "key" and "signature" for lookups and for code, so those names prove nothing.
const LOOKUP_NAME = /^(keys?|sig|signature|salt)$/i;
// A token is also a coin or a word of a text, and "auth" a mode. Under these the value has to look the part.
const AMBIGUOUS_NAME = /^(token|auth|pat)$|tokens$/i;
const COIN_ADDRESS = /^0x[\da-f]{40}$/i;
/** `Server=db;PWD=x`, `host=db password=x`, `user=ann&password=x`, or an address with a query. */
const SETTINGS = /^(?:[a-z][\w+.:-]{1,30}:\S*[?;]|\w[\w .-]{0,30}=[^=]*[;&]|\w{1,30}=\S+ )[\w .-]{1,40}=/i;
/** A longer text is a document, in which only a secret's shape counts. */
const LONGEST_SETTINGS = 65_536;

function isSecretUnder(name: string, value: string): boolean {
  if (LOOKUP_NAME.test(name)) return false;
  if (AMBIGUOUS_NAME.test(name))
    return (
      /^(\w+ )?(?=\S{0,200}\d|\S{20})\S+$/.test(value) &&
      !COIN_ADDRESS.test(value) &&
      looksGenerated(value.slice(0, 200)) &&
      namesSecret(name)
    );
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
  if (text.length > LONGEST_SETTINGS || !text.includes('=') || text.trim().includes('\n')) return [];
  const found = findSecrets('', text).filter(({ innerSetting = '', value }) => isSecretUnder(innerSetting, value));
  if (found.length === 0 || SETTINGS.test(text)) return found.filter(({ value }) => !/^\$[{A-Z_]/.test(value));
  const likely = new Map(findLikelyCredentials(text).map(({ at, value }) => [at, value]));
  return found.filter(({ at, value }) => likely.get(at)?.startsWith(value));
}

function secretsInText(name: string, text: string, isQuoted: boolean): NamedSecret[] {
  // In a document, a name such as `password` may as well have a label or a description under it.
  const isWhole = isSecretUnder(name, text) && (!isQuoted || findLikelyCredentials(text, name).length > 0);
  const findings = isWhole ? findSecrets(singular(name), text).filter((one) => !one.innerSetting) : findByShape(text);
  return [...findings, ...settingsIn(text)].map(({ innerSetting = name, value }) => secretOf(innerSetting, value));
}

/** Under other secret names, such as progressToken or passRate, a number is an id or a measure. */
const isPasscode = (name: string, value: number): boolean =>
  Number.isInteger(value) && kindByName(wordsOf(singular(name)).at(-1) ?? '', String(value)) === 'password';

/** Credentials that the user typed into a request. */
export function secretsInArguments(json: string): NamedSecret[] {
  const secrets: NamedSecret[] = [];
  const queue: [name: string, value: unknown, isQuoted: boolean][] = [['argument', tryParseJson(json), false]];
  for (const [name, value, isQuoted] of queue) {
    if (typeof value === 'string') {
      const quoted = value.length <= LONGEST_SETTINGS && /^\s*[{[]/.test(value) ? tryParseJson(value) : undefined;
      if (quoted !== undefined) queue.push([name, quoted, true]);
      for (const secret of secretsInText(name, value, isQuoted)) secrets.push(secret);
    } else if (typeof value === 'number' && namesSecret(name) && isPasscode(name, value))
      secrets.push(secretOf(name, String(value)));
    else if (Array.isArray(value)) for (const item of value) queue.push([name, item, isQuoted]);
    else if (isRecord(value)) for (const [key, member] of Object.entries(value)) queue.push([key, member, isQuoted]);
  }
  return secrets;
}

/** For a value that is still being typed, which is judged by its name as if it were longer. */
export function isSecretArgument(name: string, value = ''): boolean {
  return [value, 'Something-1'].some((text) => secretsInArguments(JSON.stringify({ [name]: text })).length > 0);
}
