// Masks a secret by where it stands. One as short or common as `admin` cannot be masked by value.
import { placeholderFor } from '../../shared/entries.ts';
import type { Masker } from './masker.ts';
import { findInArgument, findInCommand, type Finding, replaceFindings } from './secret-rules.ts';

export type Naming = Pick<Masker, 'mask' | 'nameOf'>;

const STANDS_FOR_A_VALUE = /\$\{(env|secret|file|input|step):|\[masked:/;

/** `name` serves for a secret that the masker does not know. */
export function maskFound(
  text: string,
  { name, findings }: { name: string; findings: Finding[] },
  masker: Naming,
): string {
  const literal = findings.filter(({ value }) => !STANDS_FOR_A_VALUE.test(value));
  return masker.mask(replaceFindings(text, literal, (secret) => placeholderFor(masker.nameOf(secret) ?? name)));
}

/** A program and its arguments. */
export function maskCommand(words: string[], masker: Naming): string[] {
  return words.map((word, index) =>
    maskFound(
      word,
      index === 0 ? { name: 'command', findings: findInCommand(word) } : findInArgument(word, words[index - 1]),
      masker,
    ),
  );
}
