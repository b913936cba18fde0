// Strings that a tool is likely to accept, judged by format, pattern and name.
import { runInNewContext } from 'node:vm';
import RandExp from 'randexp';
import { isSecretArgument } from '../secrets/argument-secrets.ts';
import type { Random } from './random.ts';

/** Reserved for examples, so that it is nobody's. */
const INPUT_HOST = 'input.example';
const LONGEST = 10_000;
const PATTERN_ATTEMPTS = 8;
const PATTERN_TIME = 100;

export interface StringRules {
  name: string;
  format?: string;
  pattern?: string;
  shortest?: number;
  longest?: number;
  /** Its place among strings that must differ. */
  turn?: number;
}

const ADDRESS = `https://${INPUT_HOST}/page`;
const FORMATS = new Map(
  Object.entries({
    uri: ADDRESS,
    url: ADDRESS,
    iri: ADDRESS,
    'uri-reference': ADDRESS,
    'uri-template': `${ADDRESS}/{id}`,
    hostname: INPUT_HOST,
    email: `someone@${INPUT_HOST}`,
    ipv4: '192.0.2.1',
    ipv6: '2001:db8::1',
    date: '2025-01-15',
    time: '12:00:00Z',
    'date-time': '2025-01-15T12:00:00Z',
    duration: 'PT1S',
    byte: 'c2FtcGxl',
    base64: 'c2FtcGxl',
    json: '{}',
    'json-pointer': '/sample',
    regex: 'sample',
    path: '/tmp/porthole-input.txt',
    directory: '/tmp',
  }),
);

/** By the last word of a name. */
const FORMAT_BY_NAME: [RegExp, string][] = [
  [/^(url|uri|link|href|endpoint|website|webhook)s?$/, 'uri'],
  [/^(host|hostname|domain)s?$/, 'hostname'],
  [/^(email|recipient)s?$/, 'email'],
  [/^(path|file|filename|filepath)s?$/, 'path'],
  [/^(dir|directory|folder|cwd)$/, 'directory'],
  [/^(date|day)$/, 'date'],
  [/^(at|since|until|timestamp|datetime)$/, 'date-time'],
  [/^(uuid|guid)$/, 'uuid'],
  [/^json$/, 'json'],
];

function usualString({ name, format, turn = 0 }: StringRules, random: Random): string {
  const lastWord = /(?:[A-Z]?[a-z]+|[A-Z]+s?)$/.exec(name.slice(-40))?.[0].toLowerCase() ?? '';
  const kind = format ?? FORMAT_BY_NAME.find(([words]) => words.test(lastWord))?.[1] ?? '';
  if (kind === 'uuid') return `${random.hex(8)}-${random.hex(4)}-4${random.hex(3)}-8${random.hex(3)}-${random.hex(12)}`;
  const usual = turn === 0 ? FORMATS.get(kind) : FORMATS.get(kind)?.replace(/input|1/, `$&${turn}`);
  // A password is masked wherever a piece of it turns up, so it shares nothing with the other strings.
  const isSecret = format === 'password' || isSecretArgument(name);
  return usual ?? (isSecret ? `Q${random.hex(11)}` : `sample${random.hex(6)}`);
}

/** The pattern is the server's, and may be broken or built never to finish. */
function matching(pattern: string, usual: string, fits: (text: string) => boolean, random: Random): string {
  const search = (): string => {
    const expression = new RegExp(pattern);
    if (expression.test(usual)) return usual;
    const generator = new RandExp(expression);
    generator.randInt = random.between;
    for (let attempt = 1; attempt <= PATTERN_ATTEMPTS; attempt++) {
      generator.max = Math.max(1, (usual.length * attempt) >> 1);
      const text = generator.gen();
      if (fits(text) && expression.test(text)) return text;
    }
    return usual;
  };
  try {
    return runInNewContext('search()', { search }, { timeout: PATTERN_TIME }) as string;
  } catch {
    return usual;
  }
}

export function makeString(rules: StringRules, random: Random): string {
  const { pattern, shortest = 0, longest = LONGEST } = rules;
  const usual = usualString(rules, random).padEnd(Math.min(shortest, LONGEST), 'a').slice(0, longest);
  const fits = ({ length }: string): boolean => length >= shortest && length <= longest;
  return pattern === undefined ? usual : matching(pattern, usual, fits, random);
}
