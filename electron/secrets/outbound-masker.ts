// For what leaves the machine: exports, reports, presentations. It masks what is known, and what looks like a credential.
import { placeholderFor, type Sighting } from '../../shared/entries.ts';
import { mapTokens, tryParseJson } from '../../shared/json.ts';
import { mapEncodedText } from './encoded-text.ts';
import { asRecord, flagIn, type Holder, holderUnder, isHeld } from './held-values.ts';
import { findLikelyCredentials, isDistinctive, type Likely, mayHoldCredential } from './likely-credentials.ts';
import { Masker } from './masker.ts';
import type { PrintedLines } from './printed-lines.ts';
import { type NamedSecret, replaceFindings } from './secret-rules.ts';

/** A capture may hold any number of likely credentials, so those past this many are learned without their base64. */
const MOST_IN_BASE64 = 200;
const PIN_NAME = /pass(word|wd|code)s?$|^pin$|otp(_?code)?$/i;

/** An object or array that is being read. */
interface Level {
  isObject: boolean;
  /** The name that its next value goes by. */
  name: string;
  /** The first of a pair: `{"name": "DB_PASSWORD", "value": …}`, or a header's `["cookie", …]`. */
  label?: string;
  /** The item before, if that is a flag: `["--token", …]`. */
  flag?: string;
  /** What the name of the object, or of one around it, says of its members. */
  holder?: Holder;
}

/** Rewrites each string and number of JSON, given the name that it goes by. A key has none. */
function mapValues(
  json: string,
  rewrite: (text: string, name: string, holder?: string) => string,
  around?: Holder,
): string {
  const outer: Level[] = [];
  let level: Level = { isObject: false, name: '', holder: around };
  let isKey = false;
  return mapTokens(json, (token) => {
    if (token === '{' || token === '[') {
      outer.push(level);
      const holder = level.isObject ? holderUnder(level.name, level.holder) : asRecord(level.holder);
      level = { isObject: (isKey = token === '{'), name: level.name, holder };
    } else if (token === '}' || token === ']') level = outer.pop() ?? level;
    else if (token === ',' || token === ':') isKey = token === ',' && level.isObject;
    const isText = token.startsWith('"');
    // Of numbers, only one like a PIN can be a credential.
    const mayBePin = /^\d{4}/.test(token) && [level.name, level.holder?.name ?? ''].some((name) => PIN_NAME.test(name));
    if (!isText && !mayBePin) return token;
    const text = isText ? (JSON.parse(token) as string) : token;
    let name = '';
    if (isKey) level.name = text;
    else {
      const isHeader = !level.isObject && level.name === 'headers';
      name = ((isHeader || /^value$/i.test(level.name)) && level.label) || level.name;
      if (!level.isObject) {
        if (level.flag && !text.startsWith('-')) name = level.flag;
        level.flag = flagIn(text);
      }
      if (isHeader || /^(name|key)$/i.test(level.name)) level.label = text;
    }
    const holdsJson = /^\s*[{[]/.test(text) && tryParseJson(text) !== undefined;
    const holder =
      !isKey && level.holder && level.holder.name !== name && isHeld(level.holder, level.name, text)
        ? level.holder.name
        : undefined;
    const rewritten = holdsJson
      ? mapValues(text, rewrite, holderUnder(name, level.holder))
      : rewrite(text, name, holder);
    return rewritten === text ? token : JSON.stringify(rewritten);
  });
}

export class OutboundMasker extends Masker {
  /** Whether a text in an unknown encoding is left out. */
  protected readonly needsEveryWord: boolean = false;
  private readonly likelyNames = new Map<string, string>();
  private readonly namesGiven = new Map<string, number>();
  /** Lines that hold a credential only by what was printed before them, each with its masked form. */
  private readonly maskedLines = new Map<string, string>();
  private learned = 0;
  private cleared: string | undefined;

  /** Learns more, for a masker that lasts. What it has masked as a likely credential keeps that name. */
  adopt(secrets: NamedSecret[]): void {
    this.learn(secrets.map((secret) => ({ ...secret, name: this.likelyNames.get(secret.value) ?? secret.name })));
  }

  /** Also for a likely credential that is too plain to be looked for everywhere. */
  valueBehind(name: string): string | undefined {
    return this.reveal(name) ?? [...this.likelyNames].find(([, given]) => given === name)?.[0];
  }

  /** Learns the credentials in JSON. Study all that will be masked first, and each is also masked where it stands bare. */
  study(json: string): boolean {
    if (json === this.cleared || !mayHoldCredential(json)) return false;
    let found = false;
    mapValues(json, (text, name, holder) => {
      if (this.studyText(text, name, holder)) found = true;
      return text;
    });
    return found;
  }

  /** Learns the credentials in the next lines of a stream, such as those under a table's heading. */
  studyLines(lines: string[], stream: PrintedLines): void {
    for (const [number, found] of stream.findIn(lines).entries()) {
      this.learnLikely(found);
      const line = lines[number] ?? '';
      if (found.some(({ value }) => !this.nameOf(value))) this.maskedLines.set(line, this.replaceLikely(line, found));
    }
  }

  override maskText(given: string, seen?: Sighting[]): string {
    const text = this.maskEncoded(this.maskedLines.get(given) ?? given, seen);
    const found = this.studyText(text);
    const masked = this.maskKnown(text, seen);
    return found ? this.maskLikely(masked) : masked;
  }

  /** Keeps the JSON's structure. A number that is masked becomes a string. */
  override maskJson(given: string, seen?: Sighting[]): string {
    const maskLine = (text: string): string => this.maskedLines.get(text) ?? text;
    const json = this.maskEncoded(this.maskedLines.size > 0 ? mapValues(given, maskLine) : given, seen);
    const found = this.study(json);
    const masked = super.maskJson(json, seen);
    return found ? mapValues(masked, (text, name, holder) => this.maskLikely(text, name, holder)) : masked;
  }

  /** Masks JSON in which `study` has found nothing, without searching it for likely credentials again. */
  maskCleared(json: string): string {
    this.cleared = json;
    return this.maskJson(json);
  }

  /** A masked copy of plain data. */
  maskData<Data extends object>(data: Data): Data {
    return JSON.parse(this.maskJson(JSON.stringify(data))) as Data;
  }

  protected maskKnown(text: string, seen?: Sighting[]): string {
    return super.maskText(text, seen);
  }

  protected maskEncoded(text: string, seen?: Sighting[]): string {
    const maskContent = (content: string): string => {
      const inside: Sighting[] = [];
      const masked = this.maskText(content, inside);
      for (const sighting of inside) seen?.push({ ...sighting, encoding: 'base64' });
      return masked;
    };
    return mapEncodedText(text, maskContent, this.needsEveryWord);
  }

  private studyText(text: string, name?: string, holder?: string): boolean {
    const found = findLikelyCredentials(text, name, holder);
    this.learnLikely(found);
    return found.length > 0;
  }

  private learnLikely(found: Likely[]): void {
    for (const likely of found) {
      if (!isDistinctive(likely.value) || this.nameOf(likely.value)) continue;
      const skipsBase64 = ++this.learned > MOST_IN_BASE64;
      this.learn([{ name: this.nameFor(likely.value, likely.name), value: likely.value, role: 'quiet', skipsBase64 }]);
    }
  }

  private maskLikely(text: string, name?: string, holder?: string): string {
    return this.replaceLikely(text, findLikelyCredentials(text, name, holder));
  }

  private replaceLikely(text: string, found: Likely[]): string {
    const names = new Map(found.map((likely) => [likely.value, likely.name]));
    return replaceFindings(text, found, (value) => placeholderFor(this.nameFor(value, names.get(value) ?? 'secret')));
  }

  /** One name for each value, apart from those of known secrets: `likely.password`, `likely.password.2`. */
  private nameFor(value: string, stem: string): string {
    const known = this.nameOf(value) ?? this.likelyNames.get(value);
    if (known) return known;
    const count = (this.namesGiven.get(stem) ?? 0) + 1;
    const name = `likely.${stem.replace(/^\.+/, '').slice(0, 64)}${count > 1 ? `.${count}` : ''}`;
    this.namesGiven.set(stem, count);
    this.likelyNames.set(value, name);
    return name;
  }
}
