// Commands to paste into PowerShell, which mean the same in 5.1 and in 7.
import { Failure } from './failure.ts';

/** PowerShell takes curly quotes for straight ones. */
const literal = (text: string): string => `'${text.replace(/['‘’‚‛]/g, '$&$&')}'`;

/** 5.1 mangles the first kind on its way to any program. cmd.exe, which runs porthole.cmd, acts on the second. */
const CANNOT_PASS = /^$|["\r\n]|\s.*\\$|%\w+%(?<!%[\dA-F]{2}%)|^\S*[&|<>^]\S*$/;

function argument(word: string): string {
  if (/^(-|--[a-z-]+|[a-z][\w./:-]*)$/i.test(word) && word !== '--') return word;
  // PowerShell puts a word with a space in quotes, which keeps its & from cmd.exe. Parsers of URLs trim the space.
  const passed = /^https?:\S*&\S*$/.test(word) ? `${word} ` : word;
  if (CANNOT_PASS.test(passed)) throw new Failure('input', `PowerShell cannot pass ${literal(word)} on unchanged.`);
  return literal(passed);
}

/** Text that holds double quotes, such as JSON, survives only as `input`, whose lines the program reads from stdin. */
export function powerShellCommand(words: string[], input: string[] = []): string {
  const command = words.map(argument).join(' ');
  if (input.length === 0) return command;
  // 5.1 would pipe a question mark for each character outside ASCII.
  const encoding = input.some((line) => /\P{ASCII}/u.test(line))
    ? '$OutputEncoding = [Text.UTF8Encoding]::new(); '
    : '';
  return `${encoding}${input.map(literal).join(',\n  ')} |\n  ${command}`;
}
