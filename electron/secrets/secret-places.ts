// Masks a secret by where it stands. One as short or common as `admin` cannot be masked by value.
import { joinCommandLine } from '../../shared/command-line.ts';
import { type HeaderList, placeholderFor, type Report } from '../../shared/entries.ts';
import type { Masker } from './masker.ts';
import {
  findByValue,
  findInArgument,
  findInCommand,
  type Finding,
  findSecrets,
  replaceFindings,
} from './secret-rules.ts';

export type Naming = Pick<Masker, 'mask' | 'nameOf'>;

const COOKIE_PAIRS = new Map([
  ['cookie', /(?<=^|;)([^=;]*)=([^;]+)/g],
  ['set-cookie', /^([^=;]*)=([^;]+)/],
]);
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

/** Only secrets that the masker knows, and would not find by value. */
function maskKnownPlaces(text: string, findings: Finding[], masker: Naming): string {
  const known = findings.filter(({ value }) => masker.nameOf(value) !== undefined && masker.mask(value) === value);
  return replaceFindings(text, known, (secret) => placeholderFor(masker.nameOf(secret) ?? 'secret'));
}

/** Any cookie may let its holder in. One that the masker knows is left to it, since it may be a leak. */
export function withCookiesMasked(headers: HeaderList, masker: Naming): HeaderList {
  const maskValue = (pair: string, name: string, value: string): string =>
    masker.mask(value) === value && !STANDS_FOR_A_VALUE.test(value)
      ? `${name}=${placeholderFor(`cookie.${name.trim()}`)}`
      : pair;
  return headers.map(([name, value]) => {
    const pairs = COOKIE_PAIRS.get(name.toLowerCase());
    return [name, pairs ? value.replace(pairs, maskValue) : value];
  });
}

/** For what Porthole itself puts in a timeline: a command line, an address, a request's headers. */
export function withPlacesMasked(report: Report, masker: Naming): Report {
  const inText = (text: string): string => maskKnownPlaces(text, findByValue(text), masker);
  if (report.kind === 'http')
    return {
      ...report,
      url: inText(report.url),
      headers: report.headers.map(([name, value]) => [name, maskKnownPlaces(value, findSecrets(name, value), masker)]),
    };
  if (report.kind !== 'event') return report;
  const [program, ...rest] = maskCommand(report.command ?? [], masker);
  const commandLine = program === undefined ? '' : `${[joinCommandLine([program]), ...rest].join(' ')}\n`;
  return { ...report, text: commandLine + inText(report.text) };
}
