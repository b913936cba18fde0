// Judges what is a secret, by name and by value. Nothing in the judged text can switch a rule off.

/** The secret part of a text, which may be all of it. */
export interface Finding {
  kind: string;
  value: string;
  at: number;
}

export interface NamedSecret {
  name: string;
  value: string;
  /** A `quiet` secret is masked, but a server may repeat it. A `harmless` one is no secret after all. */
  role?: 'decoy' | 'quiet' | 'harmless';
}

const SHORTEST_TELLTALE = 8;

// The first group, where there is one, is the secret part.
const VALUE_RULES: [kind: string, pattern: RegExp][] = [
  [
    'private key',
    /-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:\s|\\n)*((?:[^-]|-(?!----)){16,}?)(?:\s|\\n)*(?:-----|$)/g,
  ],
  ['AWS access key', /\b(?:AKIA|ASIA)[A-Z\d]{16}\b/g],
  ['GitHub token', /\b(?:gh[pousr]_[A-Za-z\d]{20,}|github_pat_\w{22,})/g],
  ['GitLab token', /\bgl(?:pat|dt|rt|ptt)-[\w-]{20,}/g],
  ['Anthropic key', /\bsk-ant-[\w-]{20,}/g],
  ['OpenAI key', /\bsk-(?!ant-)(?=[\w-]{0,80}[A-Z\d])[\w-]{20,}/g],
  ['Stripe key', /\b(?:[sr]k_(?:live|test)|whsec)_[A-Za-z\d]{16,}/g],
  ['Slack token', /\b(?:xox[abeprs]|xapp)-[\w-]{10,}/g],
  [
    'webhook address',
    /:\/\/(?:[\w.-]{0,80}hooks?\.[\w.-]{1,80}\/\w{1,40}|[\w.:-]{1,80}\/(?:\w{1,20}\/){0,3}(?:web)?hooks?)\/((?=[\w@/-]{0,200}\d)(?=[\w@/-]{0,200}[\w-]{20})[\w@/-]+)/g,
  ],
  ['Telegram token', /(?<!\d)\d{8,10}:AA[\w-]{33}/g],
  ['Google key', /\b(?:AIza[\w-]{35}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,})/g],
  ['npm token', /\bnpm_[A-Za-z\d]{36}\b/g],
  ['SendGrid key', /\bSG\.[\w-]{16,}\.[\w-]{16,}/g],
  [
    'API token',
    /\b(?:hf_|gsk_|xai-|r8_|pplx-|tvly-|lin_api_|ntn_|shp(?:at|ss|ca)_|do[por]_v1_|hvs\.|sbp_|glsa_|figd_|pypi-|dckr_pat_|sntry[su]_|ops_)(?=[\w-]{0,80}[A-Z\d])[\w-]{24,}/g,
  ],
  ['JSON web token', /\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]*/g],
  ['password in a URL', /:\/\/[^\s:/@]*:([^\s/]+)@/g],
  ['password in an address', /^[\w.-]+:(\S+)@(?:tcp|unix)\(/g],
  ['token in a URL', /:\/\/([\w-]{20,})@/g],
  ['bearer token', /\b(?:Bearer|Basic) +((?=[\w.~+/=-]{0,80}[\d_=-])[\w.~+/=-]{8,})/g],
];

// A setting inside a longer value: a query, a connection string, JSON or command-line options.
const INNER_SETTING =
  /(?<![\w.-])([\w.-]{2,64})(?:=(?:"([^"]+)"|'([^']+)'|(?<=;\s?[\w.-]+=)([^;=]+)(?=;|$)|([^\s&;#"']+))|"\s*:\s*"((?:[^"\\]|\\.)+)")/g;

// A flag with its value, or a quoted header, in a command line that is all one text.
const INNER_ARGUMENT =
  /(?<!\S)--?([\w-]{2,64}) +(?:"([^"]+)"|'([^']+)'|([^\s"';&|-][^\s"';&|]*))|["']([\w-]{2,64}): ([^"']+)["']/g;

// Words are often run together, as in PGPASS, so the everyday ones that end alike are listed instead.
const PASSWORD_WORD =
  /^(?!\w*((BY|COM|ASK|OVER|UNDER|SUR|MULTI|LOW|HIGH|BAND)PASS|OLDPWD)$)(\w*(PASS(WORD|WD|PHRASE|CODE)?|PWD)|PW|PIN)$/;
const SECRET_WORD =
  /^(\w*(SECRET|TOKEN|(API|APP|AUTH|ACCESS|ACCOUNT|ADMIN|CLIENT|ENCRYPTION|LICENSE|MASTER|PRIVATE|SECRET|SESSION|SHARED|SIGNING)KEY)|KEYS?|SECRETS|CREDENTIALS?|CREDS|AUTH|AUTHORIZATION|COOKIE|PAT|JWT|BEARER|SALT|PEPPER|SIG|SIGNATURE|MNEMONIC)$/;
// After the secret word, these make the name one about the secret: TOKEN_URL, PASSWORD_MIN_LENGTH.
const DESCRIBING_WORD =
  /^(FILE|FILES|PATH|DIR|URL|URI|ENDPOINT|HOST|PORT|DOMAIN|ID|IDS|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|SCHEME|HEADER|PREFIX|LENGTH|SIZE|LIMIT|COUNT|TTL|TIMEOUT|EXPIRY|EXPIRES|EXPIRATION|LIFETIME|ENABLED|DISABLED|REQUIRED|SOCK|SOCKET|ISSUER|AUDIENCE|ALGORITHM|ARN|REGION|VERSION|ROUNDS|POLICY|BACKEND|STORE|HELPER|COMMAND|CMD|SCOPES?|FORMAT|STRATEGY|LOCATION|BUDGET|DELAY|INTERVAL)$/;
// Before it, these make a key or a token something harmless: PUBLIC_KEY, PAGE_TOKEN.
const HARMLESS_PAIR =
  /^((PUBLIC|PUBLISHABLE|PUB|SITE|SORT|PARTITION|PRIMARY|FOREIGN|CACHE|ROUTING|IDEMPOTENCY|PROJECT|ISSUE|OBJECT|GPG) KEYS?|(PUBLIC|PAGE|NEXT|PROGRESS|CONTINUATION) TOKEN|(MAX|MIN|NUM|USE|NO|SKIP|ENABLE|DISABLE|REQUIRE) \w+)$/;
const SWITCH_VALUE =
  /^(true|false|yes|no|on|off|none|null|undefined|auto|enabled|disabled|required|optional|-?\d{1,3})$/i;
const FILE_PATH = /^(~|\.{1,2}|[A-Za-z]:)[\\/]|^\/[a-z.][a-z\d_.-]*\/[\w./ -]*$|^\/(Users|Library|Volumes)\//;

function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .replace(/(OTP|MFA|2FA|WALLET)_SEED|(SEED|RECOVERY)_PHRASE/, 'SECRET')
    .split(/[^A-Z]+/)
    .filter(Boolean);
}

function kindByName(name: string, value: string): string | undefined {
  // Vault's is a password. Other stores' is a secret's name.
  if (/SECRET_?ID$/i.test(name) && /^[\da-f-]{36}$/.test(value)) return 'credential';
  const words = wordsOf(name);
  const at = words.findLastIndex((word) => PASSWORD_WORD.test(word) || SECRET_WORD.test(word));
  const word = words[at];
  if (!word || name === 'PWD' || value.trim() === '' || SWITCH_VALUE.test(value)) return undefined;
  if (
    words.slice(at + 1).some((after) => DESCRIBING_WORD.test(after)) ||
    HARMLESS_PAIR.test(`${words[at - 1]} ${word}`)
  )
    return undefined;
  if (PASSWORD_WORD.test(word)) return 'password';
  if (FILE_PATH.test(value) || /^https?:\/\//.test(value)) return undefined;
  // "key" and "auth" alone also name lookups and modes, so their value has to look the part.
  if (words.length === 1 && /^(KEYS?|AUTH|SIG)$/.test(word) && !/^(?=.*[\dA-Z])\S{8,}$/.test(value)) return undefined;
  return word.endsWith('TOKEN') ? 'token' : word.includes('KEY') ? 'key' : 'credential';
}

export function findByValue(text: string): Finding[] {
  const findings: Finding[] = [];
  const add = (kind: string, match: RegExpExecArray, value: string): void => {
    findings.push({ kind, value, at: match.index + match[0].lastIndexOf(value) });
  };
  for (const [kind, pattern] of text.length < SHORTEST_TELLTALE ? [] : VALUE_RULES) {
    if (text.search(pattern) !== -1) for (const match of text.matchAll(pattern)) add(kind, match, match[1] ?? match[0]);
  }
  for (const match of /[=:]/.test(text) ? text.matchAll(INNER_SETTING) : []) {
    const value = match.slice(2).find(Boolean) ?? '';
    const kind = kindByName(match[1] ?? '', value);
    if (kind && !findings.some((finding) => finding.value === value)) add(`${kind} in a value`, match, value);
  }
  return findings;
}

/** The secrets in a named value: a variable, a header, an option. */
export function findSecrets(name: string, value: string): Finding[] {
  const inside = findByValue(value);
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
    findings.push(...found.map((finding) => ({ ...finding, at: finding.at + shift })));
    // A harmless flag's value may itself be a header or a command.
    if (found.length === 0) INNER_ARGUMENT.lastIndex = match.index + name.length;
  }
  return findings;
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
