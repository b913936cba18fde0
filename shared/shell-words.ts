// Splits a line into words as a shell would, without running one. What only a shell could do is refused.
import { Failure } from './failure.ts';

const CLOSING_QUOTES: Record<string, string> = { '"': '"', "'": "'", '“': '”', '‘': '’' };
const WINDOWS_PATH = /(^|=)([A-Za-z]:|\.{1,2})\\/;
const ASSIGNMENT = /^[A-Za-z_]\w*=/;
/** As sh, PowerShell and cmd write it. */
const CONTINUATION = /^[\\`^][ \t]*\n/;
const PLACEHOLDER = /^<[A-Za-z][\w -]*>/;
const OWN_REFERENCE = /^\$?\$\{(env|secret|file|input):[^{}]+\}/;
const VARIABLE = /^\$(?:env:(\w+)|([A-Za-z_]\w*)|\{([A-Za-z_]\w*(?::-[^{}$`"'\\~]*)?)\})/i;
const EDITOR_VARIABLE = /^\$\{((config|command):[^{}]*|cwd|workspace(Folder|Root)[^{}]*|file(Dirname|Basename)?)\}/;
/** `{a,b}` and `{1..3}`, also with a pair of braces inside. */
const BRACES = /^\{(?:(?:[^\s{}]|\{[^\s{}]*\})*,(?:[^\s{}]|\{[^\s{}]*\})*|-?\d+\.\.-?\d+|[a-z]\.\.[a-z])\}/i;
/** No reference or placeholder is longer. */
const LOOKAHEAD = 1000;

function needsShell(what: string): Failure {
  return new Failure('input', `${what} needs a shell, and servers start without one.`, {
    hint: `If it is meant as text, put it in single quotes. Otherwise give one command, or wrap the line: sh -c '…'.`,
  });
}

class WordReader {
  private at = 0;
  private word = '';
  /** The quote that would close the open one. */
  private closing: string | undefined;
  private isWindowsPath = false;
  private isUrl = false;
  /** Whether every word so far is an assignment. A shell leaves the braces in those alone. */
  private setsVariable = true;

  constructor(
    private readonly text: string,
    private readonly home: string | undefined,
  ) {}

  words(): string[] {
    const words: string[] = [];
    let lineEnded = false;
    while (this.at < this.text.length) {
      const character = this.text.charAt(this.at);
      const continuation = CONTINUATION.exec(this.ahead)?.[0];
      if (continuation) this.at += continuation.length;
      else if (character === '#' && this.home) this.at = `${this.text}\n`.indexOf('\n', this.at);
      else if (/\s/.test(character)) {
        // An indented line, or one that starts with an option, was only folded.
        lineEnded = character === '\n' && words.length > 0;
        this.at++;
      } else if (lineEnded && character !== '-' && this.home) throw needsShell('A second line');
      else words.push(this.nextWord());
    }
    return words;
  }

  private get ahead(): string {
    return this.text.slice(this.at, this.at + LOOKAHEAD);
  }

  private take(length: number, meaning: string): void {
    this.at += length;
    this.word += meaning;
  }

  private nextWord(): string {
    const start = this.at;
    const isAssignment = ASSIGNMENT.test(this.ahead);
    this.setsVariable &&= isAssignment;
    const valueStart = isAssignment ? this.text.indexOf('=', start) + 1 : start;
    [this.word, this.isWindowsPath, this.isUrl] = ['', false, false];
    while (this.at < this.text.length && (this.closing || !/\s/.test(this.text.charAt(this.at)))) {
      const character = this.text.charAt(this.at);
      const startsPath = this.at === valueStart || (isAssignment && this.text[this.at - 1] === ':');
      this.isUrl ||= this.text.startsWith('://', this.at);
      if (character === this.closing) this.quote(undefined);
      else if (this.closing === "'" || this.closing === '’') this.take(1, character);
      else if (character === '\\') this.backslash();
      else if (this.home && /[$`%]/.test(character)) this.expansion(this.home);
      else if (this.closing) this.take(1, character);
      else if (CLOSING_QUOTES[character]) this.quote(CLOSING_QUOTES[character]);
      else if (character === '~' && this.home && startsPath) this.tilde(this.home, isAssignment);
      else this.unquoted(character);
    }
    if (this.closing) throw new Failure('input', `A quote is never closed: the line needs another ${this.closing}.`);
    return this.word;
  }

  private quote(closing: string | undefined): void {
    this.closing = closing;
    this.at++;
  }

  /** It escapes only punctuation, and nothing in a Windows path, so that such paths paste unchanged. */
  private backslash(): void {
    const next = this.text.charAt(this.at + 1);
    const startsShare = /^\\\\\w/.test(this.ahead) && (this.word === '' || this.word.endsWith('='));
    if (this.word.length < LOOKAHEAD) this.isWindowsPath ||= startsShare || WINDOWS_PATH.test(`${this.word}\\`);
    const escapable = this.closing ? '"$`\\' : '"$`\\\' #&|;<>()?=!~*{},';
    if (next === '\n') this.take(2, '');
    else if (next && escapable.includes(next) && !this.isWindowsPath) this.take(2, next);
    // As in C:\$Recycle.Bin.
    else if (next === '$' && !/^\\\$(env:|\{)/i.test(this.ahead)) this.take(2, '\\$');
    else this.take(1, '\\');
  }

  private tilde(home: string, isAssignment: boolean): void {
    if (/^~[a-z][\w-]*\//.test(this.ahead)) throw needsShell("Another user's home folder");
    const isHome = /^~($|[\s/]|\\\w)/.test(this.ahead) || (isAssignment && this.ahead.startsWith('~:'));
    this.take(1, isHome ? home : '~');
  }

  /** A variable becomes a reference, so that its value is read at each launch and never stored. */
  private expansion(home: string): void {
    const { ahead } = this;
    const own = OWN_REFERENCE.exec(ahead)?.[0];
    if (own) return this.take(own.length, own);
    if (ahead.startsWith('${userHome}')) return this.take('${userHome}'.length, home);
    const editors = EDITOR_VARIABLE.exec(ahead)?.[0];
    if (editors) {
      throw new Failure('input', `${editors} is a variable of VS Code, which only VS Code can fill in.`, {
        hint: 'Type its value in its place, or import the config.',
      });
    }
    const ofCmd = this.isUrl ? null : (WINDOWS_PATH.test(home) ? /^%([a-z_]\w+)%/i : /^%(\w+)%(?=\\)/).exec(ahead);
    const [written, ...names] = VARIABLE.exec(ahead) ?? ofCmd ?? [];
    if (written && this.word.endsWith('$')) throw needsShell('A dollar sign before a variable');
    if (written) return this.take(written.length, `\${env:${names.find(Boolean)}}`);
    const special = (this.closing ? /^(`|\$[({\d$?!#@*-])/ : /^(`|\$[({\d$?!#@*'"-])/).exec(ahead)?.[0];
    if (special) throw needsShell(`"${special}"`);
    this.take(1, ahead.charAt(0));
  }

  private unquoted(character: string): void {
    const placeholder = character === '<' ? PLACEHOLDER.exec(this.ahead)?.[0] : undefined;
    if (placeholder && this.home) throw new Failure('input', `${placeholder} is a placeholder. Type its value there.`);
    if (placeholder) return this.take(placeholder.length, placeholder);
    const isQuery = this.isUrl && /^[&;][\w$%]/.test(this.ahead);
    if (/[|&;<>]/.test(character) && !isQuery) throw needsShell(`"${/^[|&;<>]+/.exec(this.ahead)?.[0]}"`);
    if (character === '*' && this.home && !this.isUrl && !this.word.includes('=')) throw needsShell('"*"');
    const braces = character === '{' && this.home ? BRACES.exec(this.ahead)?.[0] : undefined;
    if (braces && !this.setsVariable) throw needsShell('A list in braces');
    this.take(1, character);
  }
}

/**
 * With `home`, the line is one that was written for a shell: `~` is that folder, `$NAME` becomes a reference,
 * and a comment is left out. Without it, these stay text.
 */
export function splitCommandLine(line: string, home?: string): string[] {
  return new WordReader(line.replace(/\r\n?/g, '\n'), home).words();
}
