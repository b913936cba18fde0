// Judges whether a name makes its value a secret.

// Words are often run together, as in PGPASS, so the everyday ones that end alike are listed instead.
const PASSWORD_WORD =
  /^(?!\w*((BY|COM|ASK|OVER|UNDER|SUR|MULTI|LOW|HIGH|BAND)PASS|OLDPWD)$)(\w*(PASS(WORD|WD|PHRASE|CODE)?|PWD)|PW|PIN)$/;
const SECRET_WORD =
  /^(\w*(SECRET|TOKEN|(API|APP|AUTH|ACCESS|ACCOUNT|ADMIN|CLIENT|ENCRYPTION|LICENSE|MASTER|PRIVATE|SECRET|SESSION|SHARED|SIGNING)KEY)|KEYS?|SECRETS|CREDENTIALS?|CREDS|(MASTER)?AUTH|AUTHORIZATION|COOKIE|PAT|JWT|BEARER|SALT|PEPPER|SIG|SIGNATURE|MNEMONIC)$/;
// After the secret word, these make the name one about the secret: TOKEN_URL, PASSWORD_MIN_LENGTH.
const DESCRIBING_WORD =
  /^(FILE|FILES|PATH|DIR|URL|URI|ENDPOINT|HOST|PORT|DOMAIN|ID|IDS|NAME|USER|USERNAME|EMAIL|TYPE|MODE|METHOD|PROVIDER|SCHEME|HEADER|PREFIX|LENGTH|SIZE|LIMIT|COUNT|TTL|TIMEOUT|EXPIRY|EXPIRES|EXPIRATION|LIFETIME|ENABLED|DISABLED|REQUIRED|SOCK|SOCKET|ISSUER|AUDIENCE|ALGORITHM|ARN|REGION|VERSION|ROUNDS|POLICY|BACKEND|STORE|HELPER|COMMAND|CMD|SCOPES?|FORMAT|STRATEGY|LOCATION|BUDGET|DELAY|INTERVAL|STATUS|STRENGTH|ATTEMPTS)$/;
// Before it, these make a key or a token something harmless: PUBLIC_KEY, PAGE_TOKEN.
const HARMLESS_PAIR =
  /^((PUBLIC|PUBLISHABLE|PUB|SITE|SORT|PARTITION|PRIMARY|FOREIGN|CACHE|ROUTING|IDEMPOTENCY|PROJECT|ISSUE|OBJECT|GPG) KEYS?|(FIRST|SECOND|THIRD|FINAL|SINGLE|RENDER|COMPILER|OPTIMI[SZ]ATION|BOARDING) PASS|(PUBLIC|PAGE|NEXT|PROGRESS|CONTINUATION) TOKEN|(MAX|MIN|NUM|USE|NO|SKIP|ENABLE|DISABLE|REQUIRE) \w+)$/;
const SWITCH_VALUE =
  /^(true|false|yes|no|on|off|none|null|undefined|auto|enabled|disabled|required|optional|-?\d{1,3})$/i;
const FILE_PATH = /^(~|\.{1,2}|[A-Za-z]:)[\\/]|^\/[a-z.][a-z\d_.-]*\/[\w./ -]*$|^\/(Users|Library|Volumes)\//;
const DATE = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.,]{0,13}(?:Z|[+-][\d:]{2,5})?)?$/;
/** Authorization is also what a payment or a request waits for. */
const STATE_OF_APPROVAL = /^(pending|approved|granted|denied|declined|rejected|revoked|expired|authorized)$/i;
const FOLDER = /^([/\\~]|[A-Za-z]:[\\/])/;
/** A pin is also a contact of a chip, or a place on a map or a board. */
const OTHER_PIN = /^((GPIO|GP|BCM|IO|ADC|PWM|P[A-K]|[ADP])[_ -]?\d{1,2}([._]\d\d?)?|\D+)$/i;

/** Not a version of Erlang's OTP. */
const ONE_TIME_CODE = /^(?=.*\d{3})[\w -]{4,64}$/;
const ABOUT_A_COIN = /\bTOKEN (\w+ )?(ADDRESS(ES)?|ADDR|MINTS?|CONTRACT|SYMBOL|AMOUNT|BALANCE)$/;
const SIDE_OF_TRADE =
  /^((FROM|TO|INPUT|OUTPUT|SELL|BUY|BASE|QUOTE|SRC|DST|SOURCE|DEST|REWARD|COLLATERAL) TOKEN|TOKEN (IN|OUT|FROM|TO|A|B))$/;

/** A token is also a coin, which goes by an Ethereum or a Solana address. */
function isCoin(name: string, value: string): boolean {
  if (ABOUT_A_COIN.test(name)) return true;
  return /^0x[\da-f]{40}$/i.test(value)
    ? name === 'TOKEN' || SIDE_OF_TRADE.test(name)
    : SIDE_OF_TRADE.test(name) && /^[1-9A-HJ-NP-Za-km-z]{43,44}$/.test(value);
}

/** PWD is the shell's folder, and ODBC's password. */
export function isWorkingFolder(name: string, value: string): boolean {
  return name === 'PWD'
    ? FOLDER.test(value)
    : /^pwd$/i.test(name) && (FILE_PATH.test(value) || /^(\/[a-z]*|[.~])$/.test(value));
}

export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z])([A-Z])/g, '$1_$2')
    .toUpperCase()
    .replace(/(OTP|MFA|2FA|WALLET)_SEED|(SEED|RECOVERY)_PHRASE/, 'SECRET')
    .split(/[^A-Z]+/)
    .filter(Boolean);
}

export function kindByName(name: string, value: string): string | undefined {
  // Vault's is a password. Other stores' is a secret's name.
  if (/SECRET_?ID$/i.test(name) && /^[\da-f-]{36}$/.test(value)) return 'credential';
  const words = wordsOf(name);
  const spaced = words.join(' ');
  if (/\bT?OTP( CODE)?$/.test(spaced) && ONE_TIME_CODE.test(value)) return 'password';
  const at = words.findLastIndex((word) => PASSWORD_WORD.test(word) || SECRET_WORD.test(word));
  const word = words[at];
  if (!word || isWorkingFolder(name, value) || value.trim() === '') return undefined;
  if (word === 'PIN' && value.length <= 12 && OTHER_PIN.test(value)) return undefined;
  if (word === 'TOKEN' && isCoin(spaced, value)) return undefined;
  // The modes of `fetch`.
  if (word === 'CREDENTIALS' && /^(include|omit|same-origin)$/.test(value)) return undefined;
  if (SWITCH_VALUE.test(value) && !(/PASS(WOR|W)D$/i.test(name) && /^\d\d/.test(value))) return undefined;
  if (
    words.slice(at + 1).some((after) => DESCRIBING_WORD.test(after)) ||
    HARMLESS_PAIR.test(`${words[at - 1]} ${word}`)
  )
    return undefined;
  // `password_changed_at`. A date under `password` alone may be a weak one.
  if (at < words.length - 1 && DATE.test(value)) return undefined;
  if (word === 'AUTHORIZATION' && STATE_OF_APPROVAL.test(value)) return undefined;
  if (PASSWORD_WORD.test(word)) return 'password';
  if (FILE_PATH.test(value) || /^https?:\/\//.test(value)) return undefined;
  // "key" and "auth" alone also name lookups and modes, so their value has to look the part.
  if (words.length === 1 && /^(KEYS?|AUTH|SIG)$/.test(word) && !/^(?=.*[\dA-Z])\S{8}\S*$/.test(value)) return undefined;
  return word.endsWith('TOKEN') ? 'token' : word.includes('KEY') ? 'key' : 'credential';
}
