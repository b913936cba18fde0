// Tells which characters of a secret give it away, and which could stand in any text.
import { tryParseJson } from '../../shared/json.ts';
import { findHeldInJson, isPlainMember } from './held-values.ts';
import { findByShape, findByValue, type Finding } from './secret-rules.ts';

export const VENDOR_PREFIX =
  /^(AKIA|ASIA|AIza|GOCSPX-|django-insecure-|AGE-SECRET-KEY-1|base64:|eyJ|SG\.|ya29\.|hvs\.|sk-(ant-([a-z]{3,5}\d\d-)?|proj-|svcacct-|admin-|or-v1-)?|xox[a-z]-|xapp-|gl[a-z]{2,3}-|(gh[pousr]|github_pat|[sr]k_(live|test)|whsec|npm|hf|gsk|lin_api|ntn|shp[a-z]{2}|do[por]_v1|sbp|dckr_pat)_|(xai|pplx|tvly|pypi)-)/;

/** What secrets of one kind have in common, with each other and with harmless text. */
const COMMON_PARTS = [
  new RegExp(VENDOR_PREFIX, 'g'),
  /^(?:Bearer|Basic|Token|Bot) /gi,
  /-----(?:BEGIN|END) [A-Z\d ]{1,40}-----/g,
  // The start of a key's body names its format and algorithm.
  /\bMII[\w+/]{3}IBADANBgkqhkiG9w0BAQEFAASC|BgkqhkiG9w0BAQEFAA|b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAA/g,
  // The header of a JSON web token.
  /(?<![\w.-])eyJ[\w-]{8,400}\.(?=eyJ)/g,
  // In JSON, such as a service account's file: the names, and the addresses.
  /"[a-z_]{2,40}"\s{0,4}:/gi,
];
const ADDRESS = /(?<![a-z\d+.:-])[a-z][a-z\d+.:-]{1,30}:\/\/[^\s"]+/gi;
const SETTING = /(?<=^|[;&?\s])([a-z][\w ]{0,30})=([^;&\s]*)/gi;
const PLAIN_SETTING =
  /^(?:server|host(?:name)?|data source|addr(?:ess)?|port|database|dbname|initial catalog|uid|user(?: ?id|name)?|driver|provider|ssl\w*|encrypt|trust\w+|\w*endpoint\w*|account ?name|app\w*name|auth ?source|replica ?set|\w*timeout)$/i;

/** For each letter from a to z, those that often follow it in English. */
const FOLLOWERS =
  'bcdfgiklmnprstuvwxyz aeijlorsuy acehiklortuy abdegilmorsuvy abcdefgilmnopqrstvwxy aefilortuy aeghilnorsu aeimortuy abcdefgklmnoprstvxz aeosu aeins adeilopstuy abeimopsuy acdefgiklnostuvy abcdefgijklmnoprstuvwxy aehiloprstu lu acdefgiklmnoprstuvy acehiklmopqstuwy acehiloprstuwy abcdefgilmnprst aeio aehinors aceipt eimnopst aeio'.split(
    ' ',
  );
export const WORD_WEIGHT = 0.5;
const WORD = /[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])/g;

function readsAsWord(letters: string): boolean {
  const word = letters.toLowerCase();
  let oddPairs = 0;
  for (let at = 1; at < word.length; at++)
    if (!FOLLOWERS[word.charCodeAt(at - 1) - 0x61]?.includes(word.charAt(at))) oddPairs++;
  return word.length >= 3 && word.length <= 24 && oddPairs <= (word.length >= 10 ? 1 : 0) && /[aeiouy]/.test(word);
}

/** The words of a text that is mostly words. */
function phraseIn(text: string): RegExpExecArray[] {
  const words = Array.from(text.matchAll(WORD)).filter(([word]) => readsAsWord(word));
  const letters = words.reduce((sum, [word]) => sum + word.length, 0);
  return letters * 3 >= text.replace(/[\s_.,:/-]/g, '').length * 2 ? words : [];
}

const isPhrase = (text: string): boolean => phraseIn(text).length > 0;

/** Whether a value holds something generated, unlike `eu-west-1`, `Europe/Lisbon` or a date. */
export function looksGenerated(text: string): boolean {
  if (/^(?=.*[a-z])(?=.*[A-Z])(?=.*\d)[\w+/=-]{16}/.test(text.slice(0, 200)) && !isPhrase(text)) return true;
  return (text.match(/[A-Za-z\d]{8,}/g) ?? []).some((run) => !/^\d{1,13}$/.test(run) && !isPhrase(run));
}

function weighAddress(address: string, weights: Float32Array): void {
  weights.fill(0);
  const [, before = '', user = '', password, host = ''] =
    /^(.*?\/\/)(?:([^:/@]*)(:[^/]*)?@)?([^/?#]*)/.exec(address) ?? [];
  const userEnd = before.length + user.length;
  if (password) weights.fill(1, userEnd + 1, userEnd + password.length);
  if (looksGenerated(user)) weights.fill(1, before.length, userEnd);
  const pathStart = address.indexOf(host, userEnd + (password?.length ?? 0)) + host.length;
  for (const { 0: part, index } of address.slice(pathStart).matchAll(/[^/?#&=;]+/g)) {
    const at = pathStart + index;
    const named = /(?:pass\w*|pwd|secret|token|key|sig\w*)=$/i.test(address.slice(Math.max(0, at - 12), at));
    if (named || looksGenerated(part)) weights.fill(1, at, at + part.length);
  }
}

/** The members of a JSON object that are credentials by their names, their shapes or their looks. */
function credentialsInJson(value: string): Pick<Finding, 'at' | 'value'>[] {
  if (!/^\s*\{/.test(value) || tryParseJson(value) === undefined) return [];
  const generated = [...value.matchAll(/"([^"\\]{1,64})"\s{0,9}:\s{0,9}"([^"\\\s]+)(?=")/g)]
    .filter(([, key = '', held = '']) => !isPlainMember(key) && looksGenerated(held))
    .map(({ 0: whole, 2: held = '', index }) => ({ value: held, at: index + whole.length - held.length }));
  return [...findByValue(value), ...findHeldInJson(value), ...generated];
}

/** How much each character tells: 1 in the secret's own part, a half in an ordinary word, 0 in a common part. */
export function weightsOf(value: string): Float32Array {
  const credentials = credentialsInJson(value);
  const weights = new Float32Array(value.length).fill(credentials.length > 0 ? 0 : 1);
  for (const { at, value: held } of credentials) weights.fill(1, at, at + held.length);
  for (const { 0: address, index } of value.includes('://') ? value.matchAll(ADDRESS) : [])
    weighAddress(address, weights.subarray(index, index + address.length));
  const settings = value.includes('=') ? Array.from(value.matchAll(SETTING)) : [];
  if (settings.some(([, name = '']) => PLAIN_SETTING.test(name)))
    for (const { 0: whole, 1: name = '', index } of settings)
      weights.fill(0, Math.max(0, index - 1), index + (PLAIN_SETTING.test(name) ? whole.length : name.length + 1));
  // A password with a slash in it reads as a host and a path.
  for (const { kind, at, value: held } of value.includes('@') ? findByShape(value) : [])
    if (kind.startsWith('password')) weights.fill(1, at, at + held.length);
  for (const pattern of COMMON_PARTS)
    for (const { 0: part, index } of value.matchAll(pattern)) weights.fill(0, index, index + part.length);
  const own = value.replace(/[^]/g, (character, at: number) => (weights[at] ? character : ' '));
  // A capital keeps its weight, as does whatever else parts two words.
  for (const { 0: word, index } of phraseIn(own))
    weights.fill(WORD_WEIGHT, index + Number(/^[A-Z][a-z]/.test(word)), index + word.length);
  return weights;
}
