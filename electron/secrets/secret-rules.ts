// Finds the secrets in a value. Nothing in the judged text can switch a rule off.
// Texts can be megabytes long. V8 keeps a stack frame for each turn of `x{20,}` and of `(?:a|b)*`, so the first is
// written `x{20}x*` and the second has a bound.
import { kindByName } from './secret-names.ts';
import { findInserted, INSERT } from './sql-inserts.ts';

/** The secret part of a text, which may be all of it. */
export interface Finding {
  kind: string;
  value: string;
  at: number;
  /** The name inside the text, if only that gives it away, as in `a=1&token=x`. Code and prose look like that too. */
  innerSetting?: string;
}

export interface NamedSecret {
  name: string;
  value: string;
  /** A `quiet` secret is masked, but a server may repeat it. A `harmless` one is no secret after all. */
  role?: 'decoy' | 'quiet' | 'harmless';
  /** A quiet secret that was sent in a call: a server may still not log it. */
  wasSent?: boolean;
  /** Its base64 is not looked for, which saves four fifths of the time and memory that it takes. */
  skipsBase64?: boolean;
  /** It is no secret if a server gave it as a cursor. */
  mayBeCursor?: boolean;
  /** The member that it was typed into, where that is not its name. */
  member?: string;
}

type Rule = [kind: string, pattern: RegExp, part?: RegExp];

const SHORTEST_TELLTALE = 8;

/** An `@` some way after a slash or a colon, as every login has. */
const AFTER_LOGIN = /@(?<=\w[/:][^\s@]{1,128}@)/;
const LOGIN = String.raw`(?<![^\s="'])[\w$#.-]{1,64}`;
/** `scott/PASSWORD@orcl` and `app:PASSWORD@db/shop` look like a package or an image, so they need a telling name. */
const NAME_OF_LOGIN = /(?:(?<!jdbc:)oracle\w{0,30}|dsn|conn(?:ect(?:ion)?)?(?:_?str(?:ing)?)?|userid)/;
const NAMED_LOGIN = String.raw`(?!jdbc:)[\w$#.-]{1,64}(?:/|:(?!//))(?![$<{])(\S{1,128})@(?=[\w(/])`;
const WHOLE_LOGIN = new RegExp(`^${NAMED_LOGIN}`);
const ENDS_AS_LOGIN = new RegExp(`${NAME_OF_LOGIN.source}$`, 'i');

const SQL_WORDS = /(?:PASSWORD|[Pp]assword)(?: ?[=(]? ?[EN]?'| FOR | for )|(?:IDENTIFIED|[Ii]dentified)\s/;
const SQL_ACCOUNT = String.raw`(?:create|alter)\s{1,9}(?:user|role|login)\s{1,9}(?:if (?:not )?exists )?[^\s,]{1,80}`;
const SQL_OPTION = String.raw`with|login|encrypted|superuser|inherit|replication|(?:create|no)\w{2,12}`;
const SQL_STATEMENT = String.raw`\b(?:${SQL_ACCOUNT}|on \S{1,80} to \S{1,80}@\S{1,80}|set(?= password ))(?:\s{1,40}(?:${SQL_OPTION})){0,9}\s{1,40}`;
/** A parameter, such as `'%s'`, is no password. */
const SQL_TEXT = String.raw`[EN]?'(?!%s'|\$\{|\$\w+'|\{\w*\}'|<[\w -]+>'|["+] ?[+"])((?:[^'\n]|''){1,200})(?=')`;
const SQL_KEYWORD = String.raw`\b(?:PASSWORD(?: FOR \S{1,80} =)?|IDENTIFIED\s{1,9}(?:WITH \w{1,40} )?BY)`;

/** Not a variable, nor a blank to fill in. */
const SHELL_WORD = String.raw`(?:"([^"$<{\n][^"\n]*)|'([^'<{\n][^'\n]*)|([^\s"'\\$<{](?:[^\s"']*[^\s"';])?))`;
/** Flags that mean a password only to these programs. */
const PASSWORD_FLAGS: [program: string, flag: string][] = [
  ['(?:redis|valkey)-cli', '-a '],
  ['(?:mysql(?:dump|admin)?|mariadb(?:-dump|-admin)?|7z)', '-p'],
  ['(?:docker|podman|nerdctl|buildah|skopeo|oras|registry|az|acr|oc|cf) login', '-p (?!-)'],
  ['mongo(?:sh|dump|restore|export|import)?', '-p (?!-)'],
  ['(?:sqlcmd|bcp|zip|unzip|mosquitto_[ps]ub)', '-P (?!-)'],
  ['ldap(?:search|add|modify|delete|whoami)', '-w '],
  ['openssl', '-pass(?:in|out|word)? pass:'],
  ['keytool', '-(?:src|dest)?(?:store|key)pass '],
];
/** With `-n` there is no file before the user's name. */
const HTPASSWD_FILE = String.raw`(?:(?=[^\n]{0,20}-[A-Za-z]{0,4}n)(?:-\w{1,5} (?:\d{1,2} )?){1,4}|(?:-\w{1,5} (?:\d{1,2} )?){1,4}[^\s-]\S{0,200} )`;

// The group that takes part, if any, is the secret part. A pattern that is slow to rule out, since it can start
// almost anywhere, comes with a part that each of its matches has.
const VALUE_RULES: Rule[] = [
  ['AWS access key', /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ['GitHub token', /\b(?:gh[pousr]_[A-Za-z\d]{20}[A-Za-z\d]*|github_pat_\w{22}\w*)/g],
  ['GitLab token', /\bgl(?:pat|dt|rt|ptt)-[\w-]{20}[\w-]*/g],
  ['Anthropic key', /\bsk-ant-[\w-]{20}[\w-]*/g],
  ['OpenAI key', /\bsk-(?!ant-)(?=[\w-]{0,80}[A-Z\d])[\w-]{20}[\w-]*/g],
  ['Stripe key', /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16}[A-Za-z\d]*/g],
  ['Slack token', /\b(?:xox[abeprs]|xapp)-[\w-]{10}[\w-]*/g],
  [
    'webhook address',
    /:\/\/(?:[\w.-]{0,80}hooks?\.[\w.-]{1,80}\/\w{1,40}|[\w.:-]{1,80}\/(?:\w{1,20}\/){0,3}(?:web)?hooks?)\/((?=[\w@/-]{0,200}\d)(?=[\w@/-]{0,200}[\w-]{20})[\w@/-]+)/g,
  ],
  ['Telegram token', /(?<!\d)\d{8,10}:AA[\w-]{33}/g, /:AA[\w-]{33}/],
  ['Google key', /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{20}[\w-]*|ya29\.[\w.-]{20}[\w.-]*)/g],
  ['npm token', /\bnpm_[A-Za-z\d]{36}\b/g],
  ['Firecrawl key', /\bfc-[\da-f]{32}\b/g],
  ['SendGrid key', /\bSG\.[\w-]{16}[\w-]*\.[\w-]{16}[\w-]*/g],
  [
    'API token',
    /\b(?:hf_|gsk_|xai-|r8_|pplx-|tvly-|lin_api_|ntn_|shp(?:at|ss|ca)_|do[por]_v1_|hvs\.|sbp_|glsa_|figd_|pypi-|dckr_pat_|sntry[su]_|ops_)(?=[\w-]{0,80}[A-Z\d])[\w-]{24}[\w-]*/g,
  ],
  ['JSON web token', /(?<![\w-])eyJ[\w-]{8}[\w-]*\.eyJ[\w-]{8}[\w-]*\.[\w-]*/g],
  // With a slash in it. What follows a port, a drive or a login and its host is a path.
  [
    'password in a URL',
    /:\/\/[^\s:/@[]*:(?<!\/[A-Za-z]:)(?!\d{1,5}[/?#,;\\"']|[$<{*]|port\b|[^\s/]{0,128}@(?:localhost|[\w-]{1,64}[.:][\w.:,-]{1,200})\/)([^\s/"'<>]{0,128}\/(?:(?![?;]\w{1,40}=|:\/\/)[^\s"'<>]){0,128})@(?=[\w[])/g,
    AFTER_LOGIN,
  ],
  ['password in a URL', /:\/\/[^\s:/]*:(?!\d{1,5}\\?["'][,}\]])([^\s/]+)@/g],
  [
    'password in an address',
    new RegExp(String.raw`${LOGIN}:(?!//)(\S{1,256})@(?=(?:tcp[46]?|unix|cloudsql)\(|/\w)`, 'g'),
    /@(?:(?:tcp[46]?|unix|cloudsql)\(|\/\w)/,
  ],
  ...[
    String.raw`(?:jdbc:oracle:\w{1,8}:|\b(?:sqlplus|sqlldr|expdp|impdp) (?:-\w{1,9} ){0,3})[\w$#]{1,64}/(?![$<{])(\S{1,128})(?=@)`,
    String.raw`${LOGIN}/(?![$<{])(\S{1,128})(?=@(?:(?://)?[\w.-]{1,80}:\d{4,5}[/:]\w|\(DESCRIPTION))`,
    String.raw`${NAME_OF_LOGIN.source}\\?["']? ?[=:] ?\\?["']?${NAMED_LOGIN}`,
  ].map((source): Rule => ['password in an address', new RegExp(source, 'gi'), AFTER_LOGIN]),
  ...[
    new RegExp(String.raw`${SQL_STATEMENT}${SQL_KEYWORD} ?[=(]? ?${SQL_TEXT}`, 'gi'),
    new RegExp(String.raw`${SQL_KEYWORD}[ (]${SQL_TEXT}`, 'g'),
    // Oracle's needs no quotes. In a sentence, users are identified by their email.
    new RegExp(String.raw`${SQL_STATEMENT}\bidentified by (?:"|(?=[a-z_$#]{1,40}\d))([^\s"';]{1,200})`, 'gi'),
    /\bUSER \S{1,80} IDENTIFIED BY (?!PASSWORD|RANDOM|VALUES)(\w[\w$#]{0,200})/g,
  ].map((pattern): Rule => ['password in SQL', pattern, SQL_WORDS]),
  ...PASSWORD_FLAGS.map(([program, flag]): Rule => [
    'password of a command',
    new RegExp(String.raw`\b${program}(?= )[^\n|;&]{0,300}?(?<= )${flag}${SHELL_WORD}`, 'g'),
  ]),
  ['password of sshpass', new RegExp(String.raw`\bsshpass (?:-v )?-p ?${SHELL_WORD}`, 'g')],
  [
    'password of htpasswd',
    new RegExp(String.raw`\bhtpasswd (?=[^\n]{0,20}-[A-Za-z]{0,4}b)${HTPASSWD_FILE}[\w.@-]{1,64} ${SHELL_WORD}`, 'g'),
  ],
  ['password of .netrc', /\bmachine\s+\S{1,200}\s+(?:login\s+\S{1,200}\s+)?password\s+([^\s"'$<{][^\s"]*)/g],
  ['password of curl', /\bcurl [^\n]{0,300}?(?<= )(?:-u|--user) ["']?[\w.@-]{1,64}:([^\s"'$<{][^\s"']*)/g],
  ['token in a URL', /:\/\/([\w-]{20}[\w-]*)@/g],
  [
    'bearer token',
    /\b(?:Bearer|Basic) +(?![a-z_]{1,30}=["\\\w])((?=[\w.~+/=-]{0,80}[\d_=-])[\w.~+/=-]{8}[\w.~+/=-]*)/g,
  ],
];

const PRIVATE_KEY = /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,30}-----(?:\s|\\n){0,200})([^]*?)(?=-----|$)/g;
const SHORTEST_PRIVATE_KEY = 16;

const WEB_ADDRESS = /(\bhttps?:\/\/[^\s/?#"'<>]*)(?=[/?])([^\s?#"'<>]*)(\?[^\s#"'<>\\]*)?/g;
const LONG_SEGMENT = /(?<=\/)[\w=-]{24}[\w=-]*(?=\/|$)/g;
const PARAMETER = /[?&](?:([\w.%[\]-]{1,64})=(?!=|&|$))?([^&]+)/g;
/** What a server itself puts in the addresses of its sessions, pages and sign-in. */
const PASSING_PARAMETER = /(id|state|nonce|challenge|cursor|page_?token)$/i;
const MCP_ADDRESS = /[/.]mcp\.|\/(mcp|sse)(\/|$)/;

/** Rules most texts out in one pass. */
export const ANY_SHAPE = new RegExp(
  [...new Set(VALUE_RULES.map(([, pattern, part]) => part ?? pattern)), PRIVATE_KEY, WEB_ADDRESS, INSERT]
    .map(({ source }) => source)
    .join('|'),
);

const FIRST_WORDS = [
  ...PASSWORD_FLAGS.map(([program]) => program),
  'sshpass|htpasswd|curl|machine|bearer|basic|create|alter',
];
/** Whether a key, or a word that a rule begins with, follows an escape. */
const AFTER_ESCAPE = new RegExp(String.raw`\\[nrt](?:[\w.-]{16}|(?:${FIRST_WORDS.join('|')}) )`, 'i');

/** Where a name can begin. In text that quotes JSON, the `n` of `\n` is no part of it. */
export const NAME_START = /(?:(?<![\w.-])(?!(?<=\\)(?:n|t[A-Z]))|(?<=\\n|\\t(?=[A-Z])))/;

const LIBPQ_NAME = '(?:host|port|user|dbname|sslmode)';
/** After `password=` in a connection string, only that driver's own separator ends the value. */
export const DRIVER_PASSWORD = new RegExp(
  `(?<=(?:[Pp]assword|PASSWORD|[Pp]wd|PWD)=)(?!["'{])(?:${[
    String.raw`(?<=\b${LIBPQ_NAME}=[^\s,;]{1,200} password=)[^\s"']{1,200}`,
    String.raw`(?<![;&?]password=)[^\s"']{1,200}(?<![,;])(?= ${LIBPQ_NAME}=)`,
    String.raw`(?<=[\w.]:\d{2,5},(?:\w{1,40}=[^\s,]{1,80},){0,9}password=)[^\s,"']{1,200}`,
    String.raw`(?<=(?:^|["']|: |=[^\s;]{1,200};)\w{3,8}=)[^;"'\r\n&]{1,200}(?=;[A-Za-z][\w ]{1,30}=)`,
  ].join('|')})`,
);

// A setting inside a longer value: a query, a connection string, JSON or command-line options.
const INNER_SETTING = new RegExp(
  String.raw`${NAME_START.source}([\w.-]{2,64})(?:=(?:"([^"]+)"|'([^']+(?:(?<=\\)'[^']+){0,9})'|(${DRIVER_PASSWORD.source})|(?<=;\s?[\w.-]+=)(?:\{([^{}]+(?:\}\}[^{}]*){0,9})\}|([^;=]+))(?=;|$)|([^\s&;#"']+))|"\s*:\s*"([^"\\]*(?:\\.[^"\\]*){0,2000})")`,
  'g',
);

// A flag with its value, or a quoted header, in a command line that is all one text.
const INNER_ARGUMENT =
  /(?<!\S)--?([\w-]{2,64}) +(?:"([^"]+)"|'([^']+)'|([^\s"';&|-][^\s"';&|]*))|["']([\w-]{2,64}): ([^"']+)["']/g;

const ECHOED_WORD = /\b(?:echo|printf) +(?:(?:-n|["']?%s["']?) +)?["']?([\w+/=.~-]+)["']*\s*$/g;

/** Generated keys switch between digits and both cases far more often than names and paths do. */
export function looksRandom(value: string): boolean {
  if (
    !/^[\w+/=.~-]{20}[\w+/=.~-]*$/.test(value) ||
    !/\d/.test(value) ||
    !/[a-z]/.test(value) ||
    !/[A-Z]/.test(value) ||
    /^([/~.]|sha\d+-)/.test(value)
  )
    return false;
  return (value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0) > value.length * 0.3 && /[A-Za-z\d]{12}/.test(value);
}

function findPrivateKeys(text: string): Finding[] {
  return Array.from(text.matchAll(PRIVATE_KEY), ({ 1: opening = '', 2: body = '', index }) => {
    let value = body.trimEnd();
    while (value.endsWith('\\n')) value = value.slice(0, -2).trimEnd();
    return { kind: 'private key', value, at: index + opening.length };
  }).filter(({ value }) => value.length >= SHORTEST_PRIVATE_KEY);
}

const isServersKey = (text: string): boolean =>
  looksRandom(text) || /^([a-z]{2,12}[-_]){0,2}[\da-f]{32}[\da-f]*$/.test(text);

/** A query holds few long names, so less proof will do there than for a variable or a path. */
function isKeyInQuery(value: string): boolean {
  if (isServersKey(value)) return true;
  if (!/^[\w+/=-]{20}[\w+/=-]*$/.test(value)) return false;
  const runs = value.match(/[A-Z]?[a-z]+|[A-Z]+|\d+/g)?.length ?? 0;
  if (!/[a-z]/.test(value) || !/[A-Z]/.test(value)) return /^[a-z\d]+$/i.test(value) && runs >= 6;
  return runs > value.length * (/\d/.test(value) ? 0.28 : 0.34);
}

/** The secrets in a JSON object that is packed into one word, in base64 or with a URL's escapes. */
export function findInPacked(word: string): Finding[] {
  const text = unescape(word);
  const json = text.startsWith('{') ? text : Buffer.from(/^e[wy]/.test(text) ? text : '', 'base64').toString();
  return /^\{\s*"/.test(json) ? findInnerSettings(json) : [];
}

/** The password in the value of an Authorization header. */
export function passwordInBasic(header: string): string | undefined {
  const login = /^Basic +(\S+)$/i.exec(header)?.[1];
  return login && /^[ -9;-~]*:([ -~]+)$/.exec(Buffer.from(login, 'base64').toString())?.[1];
}

/** In most addresses a random part is the id of a page or a commit. In an MCP server's it is the way in. */
function findKeysInAddresses(text: string, isServer: boolean): Finding[] {
  return [...text.matchAll(WEB_ADDRESS)].flatMap(({ 1: origin = '', 2: path = '', 3: query = '', index }) => {
    const ofServer = isServer || MCP_ADDRESS.test(origin + path);
    const inPath = [...path.matchAll(LONG_SEGMENT)]
      .filter(
        ([segment]) =>
          /^[a-z]{2,4}[-_](?=[A-Za-z]*\d)[A-Za-z\d]{32}[A-Za-z\d]*$/.test(segment) ||
          (ofServer && isServersKey(segment)),
      )
      .map((match) => ({ value: match[0], at: match.index }));
    const inQuery = [...(ofServer ? query.matchAll(PARAMETER) : [])]
      .filter(([, name = '', value = '']) => {
        // A name that gives its value away is found as a setting.
        if (!isServer && (kindByName(name, value) || PASSING_PARAMETER.test(name))) return false;
        return isKeyInQuery(unescape(value)) || findInPacked(value).length > 0;
      })
      .map(({ 0: whole, 2: value = '', index: at }) => ({ value, at: path.length + at + whole.length - value.length }));
    return [...inPath, ...inQuery].map(({ value, at }) => ({
      kind: 'key in a URL',
      value,
      at: index + origin.length + at,
    }));
  });
}

const findingOf = (kind: string, match: RegExpExecArray, value: string): Finding => ({
  kind,
  value,
  at: match.index + match[0].lastIndexOf(value),
});

/** Findings of a later list are left out where an earlier one has the same. */
function merged(...lists: Finding[][]): Finding[] {
  const places = new Set<string>();
  return lists.flat().filter(({ at, value }) => places.size < places.add(`${at} ${value.length}`).size);
}

/** What is a secret under any name: a vendor's key, a private key, a password or key in a URL. */
export function findByShape(text: string, name = ''): Finding[] {
  const login = name && text.includes('@') && ENDS_AS_LOGIN.test(name) && WHOLE_LOGIN.exec(text);
  // In text that quotes JSON, a key at the start of a line follows the `n` of `\n`.
  const unescaped = AFTER_ESCAPE.test(text) ? text.replace(/\\[nrt]/g, '  ') : text;
  if (!login && unescaped === text) return findByRules(text);
  return merged(
    findByRules(text),
    unescaped === text
      ? []
      : findByRules(unescaped).filter(({ kind, value, at }) => kind !== 'private key' && text.startsWith(value, at)),
    login ? [findingOf('password in an address', login, login[1] ?? '')] : [],
  );
}

function findByRules(text: string): Finding[] {
  if (text.length < SHORTEST_TELLTALE || !ANY_SHAPE.test(text)) return [];
  const byRule = VALUE_RULES.flatMap(([kind, pattern, part]) =>
    text.search(part ?? pattern) === -1
      ? []
      : Array.from(text.matchAll(pattern), (match) => findingOf(kind, match, match.findLast(Boolean) ?? '')),
  );
  return merged(findPrivateKeys(text), byRule, findInserted(text), findKeysInAddresses(text, false));
}

function findInnerSettings(text: string): Finding[] {
  const findings: Finding[] = [];
  for (const match of text.matchAll(INNER_SETTING)) {
    const [, name = '', ...values] = match;
    const value = values.find(Boolean) ?? '';
    // Among the settings of a connection string, PWD is no folder.
    const kind = kindByName(text[match.index - 1] === ';' && /^pwd$/i.test(name) ? 'password' : name, value);
    if (kind) findings.push({ ...findingOf(`${kind} in a value`, match, value), innerSetting: name });
  }
  return findings;
}

export function findByValue(text: string, name?: string): Finding[] {
  const byShape = findByShape(text, name);
  return /[=:]/.test(text) ? merged(byShape, findInnerSettings(text)) : byShape;
}

/** For the address of an MCP server. */
export function findInEndpoint(endpoint: string): Finding[] {
  return merged(findByValue(endpoint), findKeysInAddresses(endpoint, true));
}

/** The secrets in a named value: a variable, a header, an option. */
export function findSecrets(name: string, value: string): Finding[] {
  const inside = findByValue(value, name);
  const kind = kindByName(name, value);
  if (!kind) return inside;
  const credential = value.replace(/^(Bearer|Basic|Token|Bot|DPoP|ApiKey) +(?=\S)/i, '').trim();
  const whole = { kind: inside[0]?.kind ?? kind, value: credential, at: value.lastIndexOf(credential) };
  return [whole, ...inside.filter((finding) => finding.value !== credential)];
}

/** For a command, or an argument that may be one, as after `sh -c`. */
export function findInCommand(text: string): Finding[] {
  const findings = findByValue(text);
  for (let match; (match = INNER_ARGUMENT.exec(text));) {
    const [name = '', value = ''] = match.slice(1).filter(Boolean);
    const shift = match.index + match[0].lastIndexOf(value);
    const found = value.startsWith('$') || !kindByName(name, value) ? [] : findSecrets(name, value);
    for (const finding of found) findings.push({ ...finding, at: finding.at + shift });
    // A harmless flag's value may itself be a header or a command.
    if (found.length === 0) INNER_ARGUMENT.lastIndex = match.index + name.length;
  }
  return findings;
}

/** What a header command prints is a secret, so a generated word that it only echoes is one too. */
export function findInHeaderCommand(text: string): Finding[] {
  const echoed = Array.from(text.matchAll(ECHOED_WORD), (match) => findingOf('credential', match, match[1] ?? ''));
  return merged(
    findInCommand(text),
    echoed.filter(({ value }) => looksRandom(value)),
  );
}

/** An argument's secrets, and the name it goes by: `--token X`, `--token=X`, `TOKEN=X`, `Authorization: X`. */
export function findInArgument(argument: string, previous: string | undefined): { name: string; findings: Finding[] } {
  const flag = argument.startsWith('-') ? undefined : /^--?([\w.-]{2,})$/.exec(previous ?? '')?.[1];
  const [, name, value] = /^-{0,2}([\w.-]+)(?:=|:(?!\/\/) *)(.+)$/s.exec(argument) ?? [];
  if (flag && kindByName(flag, argument)) return { name: flag, findings: findSecrets(flag, argument) };
  if (!name || !value) return { name: flag ?? 'argument', findings: findInCommand(argument) };
  const shift = argument.length - value.length;
  const findings = findSecrets(name, value).map((finding) => ({ ...finding, at: finding.at + shift }));
  return findings.length > 0 ? { name, findings } : { name: flag ?? 'argument', findings: findInCommand(argument) };
}

/** Rewrites the secret parts of a text. Of overlapping findings, the one that starts first takes in the others. */
export function replaceFindings(text: string, findings: Finding[], replace: (secret: string) => string): string {
  const spans: [number, number][] = [];
  for (const { at, value } of findings.toSorted((a, b) => a.at - b.at)) {
    const last = spans.at(-1);
    if (last && at < last[1]) last[1] = Math.max(last[1], at + value.length);
    else spans.push([at, at + value.length]);
  }
  const pieces = spans.map(
    ([start, end], index) => text.slice(spans[index - 1]?.[1] ?? 0, start) + replace(text.slice(start, end)),
  );
  return pieces.join('') + text.slice(spans.at(-1)?.[1] ?? 0);
}
