// Masks for a room full of people: besides secrets, the home folder, the user's name and chosen words.
import { homedir, userInfo } from 'node:os';
import { MASKED, placeholderFor, type Sighting } from '../../shared/entries.ts';
import { mapTokens } from '../../shared/json.ts';
import { replaceUnescaped, withoutEscapes } from './html-escapes.ts';
import { OutboundMasker } from './outbound-masker.ts';
import { alone, anchorOf, anywhere, MARKUP, SHORTEST_DISTINCT, wordPattern } from './word-patterns.ts';

/** The last word of a long line that was shortened. No rule knows a credential or a path by its start alone. */
const CUT_WORD = /…(?<=[^\n]{60}…)(?<=([\w+/\\=.~:%@!#$&*?^-]{8,500})…)/g;
const PLAIN_WORD = /^\W*(?:[A-Za-z][a-z]*\W*)?$/;
const MARKUP_IN_WORD = new RegExp(MARKUP, 'giu');
const ENCODED_DATA = /^"[A-Za-z\d+/=]{200}/;
/** Without these, as keys or as whole values, a message could not be shown at all. */
const PROTOCOL_WORDS = new Set(
  `jsonrpc id method params result error code message data name arguments uri content contents structuredContent isError
  type text image audio resource resource_link blob mimeType messages role user assistant progress progressToken total
  _meta url status headers body`.split(/\s+/),
);

export interface Private {
  homes: string[];
  users: string[];
  words: string[];
}

function accountNames(): string[] {
  try {
    return [userInfo().username];
  } catch {
    // A container may run as a user that has no name.
    return [];
  }
}

/** What tells of this machine's user, whose environment `variables` is. */
export function privateTo(variables: { get: (name: string) => string | undefined }, words: string[]): Private {
  const valuesOf = (...names: string[]): string[] => names.flatMap((name) => variables.get(name) ?? []);
  return {
    homes: [homedir(), ...valuesOf('HOME', 'USERPROFILE')],
    users: [...accountNames(), ...valuesOf('USER', 'USERNAME', 'LOGNAME')],
    words,
  };
}

function withoutCutWords(text: string): string {
  let kept = '';
  let done = 0;
  for (const { 1: word = '', index } of text.matchAll(CUT_WORD)) {
    if (PLAIN_WORD.test(word) || text.startsWith('[masked:', index - word.length - 1)) continue;
    kept += text.slice(done, index - word.length) + placeholderFor('cut');
    done = index;
  }
  return kept + text.slice(done);
}

/** Rewrites each token. Keys of one object that come out alike are numbered, or a reader would see only one. */
function mapKeepingKeysApart(json: string, rewrite: (token: string) => string): string {
  const levels: (Map<string, Map<string, number>> | undefined)[] = [];
  let previous = '';
  return mapTokens(json, (token) => {
    const keys = token.startsWith('"') && (previous === '{' || previous === ',') ? levels.at(-1) : undefined;
    if (token === '{' || token === '[') levels.push(token === '{' ? new Map() : undefined);
    if (token === '}' || token === ']') levels.pop();
    if (token.charAt(0) > ' ') previous = token;
    const rewritten = rewrite(token);
    if (!keys || rewritten === token) return rewritten;
    const alike = keys.get(rewritten) ?? new Map<string, number>();
    const number = alike.get(token) ?? alike.size + 1;
    keys.set(rewritten, alike.set(token, number));
    return number === 1 ? rewritten : `${rewritten.slice(0, -1)} (${number})"`;
  });
}

export class AudienceMasker extends OutboundMasker {
  private readonly pattern: RegExp;
  /** Matches wherever `pattern` could, and is much quicker to rule a text out. */
  private readonly screen: RegExp;
  /** The placeholder's name for each group of `pattern`. */
  private readonly labels: string[];

  constructor({ homes, users, words }: Private) {
    super();
    const group = (texts: string[], spell: (text: string) => string): string => {
      const forms = new Set(texts.flatMap((text) => [text.trim().normalize('NFC'), text.trim().normalize('NFD')]));
      const longestFirst = [...forms].filter(Boolean).toSorted((a, b) => b.length - a.length);
      return `(${longestFirst.map(spell).join('|') || '(?!)'})`;
    };
    const folders = homes.filter((home) => home.length > 1).flatMap((home) => [home, home.replaceAll('\\', '/')]);
    const hidden = words
      .map((word, index) => ({ word, label: index === 0 ? 'hidden' : `hidden.${index + 1}` }))
      .toSorted((a, b) => b.word.length - a.word.length);
    const groups = [
      group(folders, anywhere),
      ...hidden.map(({ word }) => group([withoutEscapes(word)], wordPattern)),
      group(users, alone),
    ];
    this.labels = ['home', ...hidden.map(({ label }) => label), 'user'];
    this.pattern = new RegExp(groups.join('|'), 'giu');
    this.screen = new RegExp(`…|${group([...folders, ...words.map(withoutEscapes), ...users], anchorOf)}`, 'iu');
  }

  override maskText(text: string, seen?: Sighting[]): string {
    return withoutCutWords(this.hideWords(super.maskText(text, seen)));
  }

  override maskJson(json: string, seen?: Sighting[]): string {
    const masked = super.maskJson(json, seen);
    if (!/[\\…]/.test(masked) && !this.mayHide(masked)) return masked;
    return mapKeepingKeysApart(masked, (token) => {
      if (!/^["\d-]/.test(token) || (ENCODED_DATA.test(token) && !/[^A-Za-z\d+/="]/.test(token))) return token;
      const isText = token.startsWith('"');
      const content = isText ? (JSON.parse(token) as string) : token;
      if (PROTOCOL_WORDS.has(content) || (!isText && token.length < SHORTEST_DISTINCT)) return token;
      const hidden = withoutCutWords(this.hideWords(content));
      return hidden === content ? token : JSON.stringify(hidden);
    });
  }

  /** For a view's page, whose tags, styles and code have to keep working. */
  maskPage(html: string): string {
    let inCode = false;
    return this.maskKnown(html)
      .split(/(<[^<>]*>)/)
      .map((piece, index) => {
        if (index % 2 === 0) return inCode ? piece : this.maskText(piece);
        if (/^<\/?(script|style)\b/i.test(piece)) inCode = piece[1] !== '/';
        return piece;
      })
      .join('');
  }

  protected mayHide(text: string): boolean {
    const shown = withoutEscapes(text);
    return this.screen.test(shown) && shown.search(this.pattern) !== -1;
  }

  /** `standIn` gives what takes a word's place. */
  hideWords(text: string, standIn = placeholderFor): string {
    if (!this.mayHide(text)) return text;
    return text
      .split(MASKED)
      .map((piece, index) =>
        index % 2 === 1
          ? placeholderFor(piece.replace(this.pattern, 'hidden'))
          : replaceUnescaped(
              piece,
              this.pattern,
              ([found, ...groups]) =>
                // What closes a colour or an emphasis stays.
                standIn(this.labels[groups.findIndex(Boolean)] ?? 'hidden') +
                (found.match(MARKUP_IN_WORD)?.join('') ?? ''),
            ),
      )
      .join('');
  }
}
