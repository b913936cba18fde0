// Finds the absolute paths in a text, and hides their folders. A route such as /mcp or /users/7 is no path.
import { placeholderFor } from '../../shared/entries.ts';
import { escapeRegExp, spellingsPattern } from '../../shared/spellings.ts';
import { replaceUnescaped, withoutEscapes } from '../secrets/html-escapes.ts';
import { UNSPACED } from '../secrets/word-patterns.ts';

/** Those of Linux, macOS and common containers, since a capture may come from another machine. */
const USUAL_ROOTS =
  `@fs Applications Library System Users Volumes app bin builds data etc github home lib media mnt nix opt
  private root run snap srv tmp usr var work workspace workspaces`.split(/\s+/);
const SAME_EVERYWHERE = new Set(['dev', 'proc', 'sys']);

/** As written plainly, in JSON and in a URL. */
const SLASH = String.raw`(?:\\{0,7}/|%2[Ff])`;
const ANY_SLASH = String.raw`(?:${SLASH}|\\{1,8}|%5[Cc])`;
const LETTER = String.raw`[^\s\p{Cc}/\\"'\x60<>|:;,(){}[\]*?=&#%]|%(?!2[2CFcf]|5[Cc])|\\{1,8}u(?!00[01])[\da-fA-F]{4}|\\ `;
const BRACKETED = String.raw`\[(?:masked:)?[\w.-]{1,80}\]|\([\w ]{1,40}\)|(?<=\p{L})'(?=\p{L})`;
const WORD = `(?:${LETTER}|${BRACKETED}){1,255}`;
/** What is written right before a path: a compiler's flag, Vite's or an editor's address, a side of a diff. */
const LEAD = String.raw`(?<![\w-])-(?:[A-Za-z]|isystem|iquote|include)|/@fs|://file|(?:---|\+\+\+|--git) [ab]`;
/** Markdown's emphasis, or an angle bracket that opens no closing tag. */
const OPENING_MARK = String.raw`(?<![\p{L}\p{N}_./\\*~])[*_~]{1,6}|<(?=/[\w.-]{1,80}/)`;
/** After a line end or a colour that is spelled out, or where no word or other path goes on. */
const START = String.raw`(?:(?<![\p{L}\p{N}_./\\\]})*~<-])|(?<=${UNSPACED}|\\[nrt]|%2[02]|%3[Dd]|\[[\d;]{0,12}m|:/{2,3}|${LEAD}|${OPENING_MARK}))`;
/** A path wherever it stands, but for a schema's property and an App's address, which have to go on working. */
const HOMES = String.raw`(?=${SLASH}(?:home|Users)${SLASH})(?<!/properties|ui://[\w.-]{1,80})${SLASH}(?:home|Users)`;
const HOLDS_HOME = new RegExp(`${HOMES}${SLASH}.`);
const IN_A_FRAME = /^(?::\d|\\*", line \d)/;
/** What is installed is named alike on every machine, and tells whose code a frame is in. */
const PACKAGES = /^(?:node_modules|site-packages|dist-packages)$/;
const FILE_NAME = /.\.[a-z][a-z\d]{0,4}$/i;
const BETWEEN_NAMES = new RegExp(`((?:${ANY_SLASH}(?!u[\\da-fA-F]{4}| ))+)`);

const BEGAN_ITS_LINE_OR_QUOTE = String.raw`(?<=(?:^|[\n"'\x60]|\\n)(?:[/\\~]|[A-Za-z]:)[^\n"'\x60]{0,300})`;
const END_OF_LINE_OR_QUOTE = String.raw`(?=$|[\r\n]|\\*["'\x60]|\\+[rn])`;
const PROSE = String.raw`(?:-|(?:is|was|not|does|has|exists|failed)\b)`;

/** A space is part of a name where the path goes on after it, the next word has a capital, or the path stands alone. */
function namesAfter(slash: string): string {
  const spaced = [
    `(?: ${WORD}){1,4}(?=${slash}${WORD}${slash})`,
    ` ${WORD}(?=${slash})`,
    String.raw`(?: (?=[\p{Lu}\d(-])${WORD}){1,4}(?=${slash})`,
    String.raw`(?: (?=\p{Lu})${WORD}){1,4}${END_OF_LINE_OR_QUOTE}`,
    `(?= )${BEGAN_ITS_LINE_OR_QUOTE}(?: (?!${PROSE})${WORD}){1,4}${END_OF_LINE_OR_QUOTE}`,
  ];
  return String.raw`(?:${slash}${WORD}(?:(?<!\.[a-z]{0,4}|bin/\w+)(?:${spaced.join('|')}))?)`;
}

/** One name alone, such as /tmp, may also be a part of some address. */
function folderPattern(folder: string): string {
  return (folder.lastIndexOf('/') === 0 ? START : '') + spellingsPattern(folder);
}

export class MachinePaths {
  private readonly pattern: RegExp;
  private readonly rooted: RegExp;
  private readonly numbers = new Map<string, number>();

  /** `folders` are hidden wherever they stand. `roots` are the names at the top of this machine's file system. */
  constructor(folders: string[], roots: string[]) {
    const [posix, windows] = [namesAfter(SLASH), namesAfter(ANY_SLASH)];
    const known = [...new Set(folders.flatMap((folder) => [folder, folder.replaceAll('\\', '/')]))]
      .map((folder) => folder.replace(/[/\\]+$/, ''))
      .filter((folder) => /[/\\]./.test(folder))
      .toSorted((a, b) => b.length - a.length);
    const under = (chosen: string[], names: string): string =>
      String.raw`(?:${chosen.map(folderPattern).join('|') || '(?!)'})(?!\.?[\p{L}\p{N}_-])${names}*`;
    const sure = [
      under(
        known.filter((folder) => folder.startsWith('/')),
        posix,
      ),
      `/?${under(
        known.filter((folder) => !folder.startsWith('/')),
        windows,
      )}`,
      // In JSON, Q:\nA is two lines, so a rare drive letter must not be followed by an escape.
      String.raw`${START}/?(?:[CDcd]|[A-Za-z](?!:\\[nrt]))(?::|%3[Aa])${windows}+`,
      String.raw`(?<=^|[\s"'(=])\\{2,8}(?![nrtu])[\w.$-]{2,63}${windows}+`,
      String.raw`(?:\[masked:home\]|${START}~(?!.\.))(?:${posix}+|${windows}+)`,
      `(?<=file:${SLASH}{2})${posix}{2,}`,
      `${HOMES}${posix}+`,
    ];
    // The first character is looked at first, which rules out most places at once.
    this.pattern = new RegExp(String.raw`(?=[/\\%~[]|[A-Za-z][:%])(?:(${sure.join('|')})|${START}${posix}{2,})`, 'gu');
    const names = [...USUAL_ROOTS, ...roots].filter((name) => !SAME_EVERYWHERE.has(name));
    this.rooted = new RegExp(`^${SLASH}(?:${names.map(escapeRegExp).join('|')})${SLASH}`);
  }

  mayBeIn(text: string): boolean {
    return withoutEscapes(text).search(this.pattern) !== -1;
  }

  /** In code, `/var/g` is an expression, so it takes more names to make a path there. */
  hide(text: string, fewestNames = 0): string {
    // Replacing copies the long pattern each time, which costs far more than a search.
    if (!this.mayBeIn(text)) return text;
    return replaceUnescaped(text, this.pattern, ({ 0: found, 1: sure, index: at, input }) => {
      const path = found.replace(/\.+$/, '');
      const after = input.slice(at + found.length, at + found.length + 20);
      const isPath =
        this.rooted.test(path) || HOLDS_HOME.test(path) || (FILE_NAME.test(path) && IN_A_FRAME.test(after));
      const pieces = path.split(BETWEEN_NAMES);
      if (sure === undefined && (!isPath || pieces.length < 2 * fewestNames)) return found;
      return this.withoutFolder(pieces) + found.slice(path.length);
    });
  }

  /** `pieces` are names, with slashes between them. A folder has the same number wherever it is met. */
  private withoutFolder(pieces: string[]): string {
    const [parent = '', , name = ''] = pieces.slice(-3);
    const isFile = /^s?bin$/.test(parent) || (FILE_NAME.test(name) && !/^(?:home|Users|tmp)$/.test(parent));
    const packages = pieces.findLastIndex((piece) => PACKAGES.test(piece));
    const keptFrom = packages > 0 ? packages - 1 : isFile ? pieces.length - 2 : pieces.length;
    const folder = pieces.filter((_, index) => index % 2 === 0 && index < keptFrom).join('/');
    const number = this.numbers.get(folder) ?? this.numbers.size + 1;
    this.numbers.set(folder, number);
    return placeholderFor(number === 1 ? 'path' : `path.${number}`) + pieces.slice(keptFrom).join('');
  }
}
