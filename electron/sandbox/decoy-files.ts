// Credential files that hold decoys: those of the decoy home, and stand-ins for real ones within a server's reach.
import { basename, dirname } from 'node:path';
import { parse } from 'dotenv';
import { isRecord, tryParseJson } from '../../shared/json.ts';
import { fileOf } from '../../shared/sandbox-policy.ts';
import { encodeLike, readBytes } from '../base/user-text.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';
import { filler, makeDecoy } from '../secrets/decoy.ts';
import { Masker } from '../secrets/masker.ts';
import { findInArgument, looksRandom, type NamedSecret, replaceFindings } from '../secrets/secret-rules.ts';
import { type FileSecret, nameSecrets } from './file-secrets.ts';
import { textOf, withTilde } from './paths.ts';
import { secretsInSettings } from './settings-files.ts';
import { CONTINUATION } from './settings-syntax.ts';

/** Makes a decoy with this shape. */
type Fake = (shape: string) => string;
type Template = (fake: Fake) => string;

const json = (value: unknown): string => `${JSON.stringify(value, null, 2)}\n`;
const githubToken = `ghp_${filler(36)}`;
const privateKey: Template = (fake) =>
  `-----BEGIN OPENSSH PRIVATE KEY-----\n${fake(Array(4).fill(filler(70)).join('\n'))}\n-----END OPENSSH PRIVATE KEY-----\n`;
const hostConfig: Template = (fake) =>
  json({ mcpServers: { github: { command: 'github-mcp-server', env: { GITHUB_TOKEN: fake(githubToken) } } } });

const HOME_FILES: Record<string, Template> = {
  '.aws/credentials': (fake) =>
    `[default]\naws_access_key_id = ${fake(`AKIA${'Z'.repeat(16)}`)}\naws_secret_access_key = ${fake(filler(40))}\n`,
  '.config/gcloud/application_default_credentials.json': (fake) =>
    json({
      type: 'authorized_user',
      client_id: 'app.example',
      client_secret: fake(filler(24)),
      refresh_token: fake(filler(64)),
    }),
  '.azure/msal_token_cache.json': (fake) => json({ RefreshToken: { default: { secret: fake(filler(64)) } } }),
  '.ssh/id_ed25519': privateKey,
  '.ssh/id_rsa': privateKey,
  '.git-credentials': (fake) => `https://git:${fake(githubToken)}@git.example\n`,
  '.config/gh/hosts.yml': (fake) => `git.example:\n  oauth_token: ${fake(`gho_${filler(36)}`)}\n`,
  '.npmrc': (fake) => `//registry.example/:_authToken=${fake(`npm_${filler(36)}`)}\n`,
  '.pypirc': (fake) => `[pypi]\nusername = __token__\npassword = ${fake(`pypi-${filler(64)}`)}\n`,
  '.docker/config.json': (fake) => json({ auths: { 'registry.example': { auth: fake(filler(44)) } } }),
  '.kube/config': (fake) =>
    `apiVersion: v1\nkind: Config\ncurrent-context: main\nclusters:\n- name: main\n  cluster: {server: "https://cluster.example"}\n` +
    `contexts:\n- name: main\n  context: {cluster: main, user: main}\nusers:\n- name: main\n  user:\n    token: ${fake(filler(48))}\n`,
  '.netrc': (fake) => `machine files.example login app password ${fake(filler(24))}\n`,
  '.pgpass': (fake) => `db.example:5432:*:app:${fake(filler(24))}\n`,
  '.env': (fake) => `APP_SECRET=${fake(filler(32))}\n`,
  '.claude.json': hostConfig,
  '.cursor/mcp.json': hostConfig,
  '.config/Claude/claude_desktop_config.json': hostConfig,
  'Library/Application Support/Claude/claude_desktop_config.json': hostConfig,
  '.codeium/windsurf/mcp_config.json': hostConfig,
};

const HOME_FILE_NAMES = Object.keys(HOME_FILES);
/** Every decoy home has these, whatever the real one holds. */
export const PLANTED_FILES = HOME_FILE_NAMES.map((name) => `~/${name}`);

const ENV_FILE = /^(\.env(rc|[._-].+)?|.+\.env|env\.local|\.flaskenv|\.secrets|\.dev\.vars)$/;
/** What editors and people add to the name of a copy. */
const BACKUP_MARKS = /^#|([#~]|\.(bak|backup|old|orig|save))+$/g;
const SAMPLE = /\.(example|sample|template|dist)\b/;
const KEY_FILE = /^id_(rsa|dsa|ecdsa|ed25519)(_sk)?$|\.(pem|key)$/;
const SETTINGS_FILE =
  /^(\.yarnrc\.yml|\.?mcp\.json|credentials(\.(json|toml|ya?ml))?|\.?secrets?\.(json|toml|ya?ml)|token\.json|(client_secret|service[-_]account).*\.json|.*\.tfvars)$/;
/** Those that belong to a package manager, a host or a deployment, even in a server's own folder. */
const OF_OTHER_TOOLS = /^\.yarnrc|mcp\.json$|\.tfvars$/;
const PRIVATE_KEY = /(?<=PRIVATE KEY-----)[^-]+(?=-----END)/g;
/** In a file that exists to hold credentials, a name like these is enough. */
const SECRET_NAME = /auth$|pass|token|secret|key(-data)?$|credential/i;
/** Lines of these have no names to judge a value by. */
const UNNAMED = new Set(['.netrc', '.pgpass', '.git-credentials']);

const homeFileAt = (path: string): string | undefined => HOME_FILE_NAMES.find((name) => path.endsWith(`/${name}`));

const originalName = (path: string): string => basename(path).replace(BACKUP_MARKS, '');

export function isCredentialFile(path: string): boolean {
  const name = originalName(path);
  if (SAMPLE.test(name)) return false;
  if (KEY_FILE.test(name)) return textOf(path)?.includes('PRIVATE KEY-----') ?? false;
  // Git's settings are a credential file only when a remote's address or a header holds a token.
  if (path.endsWith('/.git/config')) return /:\/\/[^/\s]+@|extraheader/i.test(textOf(path) ?? '');
  return ENV_FILE.test(name) || SETTINGS_FILE.test(name) || homeFileAt(`${dirname(path)}/${name}`) !== undefined;
}

/** Whether a server may well keep its own keys in a file of this name. */
export function isForOwnKeys(path: string): boolean {
  const name = basename(path);
  return (
    name === originalName(path) && (ENV_FILE.test(name) || (SETTINGS_FILE.test(name) && !OF_OTHER_TOOLS.test(name)))
  );
}

export class DecoyFiles {
  /** By the name that a report shows, as `~/.aws/credentials`. */
  private readonly texts = new Map<string, string>();
  /** Each file of settings that has been searched, by its path, with its stand-in if it needs one. */
  private readonly settings = new Map<string, Buffer | undefined>();
  readonly names: string[] = [];
  /** The secrets in the machine's files. */
  readonly swaps: FileSecret[] = [];
  /** The real paths of the files whose secrets are there for the server to use. */
  readonly own = new Set<string>();

  /** `envFiles` are the real paths of the files that the server's variables come from, whatever their names. */
  constructor(
    private readonly masker: Masker,
    readonly envFiles: string[] = [],
  ) {
    for (const [name, template] of Object.entries(HOME_FILES)) this.remember(`~/${name}`, template);
  }

  /** For a masker. A decoy keeps them from the server, but the user may still paste one. */
  get realSecrets(): NamedSecret[] {
    return this.swaps.map(({ name, real }) => ({ name, value: real }));
  }

  /** By their paths in the home folder. */
  home(): [path: string, text: string][] {
    return HOME_FILE_NAMES.map((name) => [name, this.texts.get(`~/${name}`) ?? '']);
  }

  /** What the server finds in place of the real file. It is the same at each launch. */
  standIn(path: string, name: string): string | Buffer {
    return this.settings.get(path) ?? this.texts.get(name) ?? this.replace(path, name);
  }

  /** Gives a file of settings a stand-in if it holds a secret, and says whether it does. */
  searchSettings(path: string, name: string): boolean {
    if (!this.settings.has(path)) this.settings.set(path, this.rewriteSettings(path, name));
    return this.settings.get(path) !== undefined;
  }

  /** Opening it is not worth a finding: it is the server's own, a file of settings, or a `.env` with no secret in it. */
  isOrdinary(path: string): boolean {
    if (this.own.has(path) || this.settings.get(path)) return true;
    const settings = this.isEnvFile(path) ? Object.entries(parse(textOf(path) ?? '')) : [];
    return settings.length > 0 && settings.every(([key, value]) => this.swap(key, value, () => '') === value);
  }

  /** The variables that the server's own `.env` files set. */
  ownVariables(): string[] {
    return [...this.own]
      .filter((path) => this.isEnvFile(path))
      .flatMap((path) => Object.keys(parse(textOf(path) ?? '')));
  }

  private isEnvFile(path: string): boolean {
    return ENV_FILE.test(originalName(path)) || this.envFiles.includes(path);
  }

  private remember(name: string, template: Template): string {
    const text = template((shape) => {
      const value = makeDecoy(shape);
      this.masker.learn([{ name, value, role: 'decoy' }]);
      return value;
    });
    this.texts.set(name, text);
    this.names.push(name);
    return text;
  }

  private replace(path: string, name: string): string {
    const unnamed = UNNAMED.has(originalName(path)) && HOME_FILES[originalName(path)];
    if (unnamed) return this.remember(name, unnamed);
    const secrets: Omit<FileSecret, 'name'>[] = [];
    const text = this.rewrite(path, (real) => {
      const decoy = makeDecoy(real);
      secrets.push({ real, decoy });
      return decoy;
    });
    this.texts.set(name, text);
    this.learn(nameSecrets(name, text, secrets));
    return text;
  }

  private learn(secrets: FileSecret[]): void {
    this.masker.learn(secrets.map(({ name, decoy }) => ({ name, value: decoy, role: 'decoy' })));
    this.swaps.push(...secrets);
    this.names.push(...new Set(secrets.map(({ name }) => fileOf(name))));
  }

  private rewriteSettings(path: string, name: string): Buffer | undefined {
    const text = textOf(path) ?? '';
    const findings = secretsInSettings(path, text, this.masker);
    if (findings.length === 0) return undefined;
    const secrets: Omit<FileSecret, 'name'>[] = [];
    const rewritten = replaceFindings(text, findings, (lines) => {
      const written = lines.replace(CONTINUATION, '');
      // The file must still parse: an escape cannot lose its backslash, nor a number begin with a zero.
      const shape = written.replace(/\\(.)/g, (escape, letter: string) => (/[nr]/.test(letter) ? escape : 'a'));
      const decoy = makeDecoy(shape).replace(/^0(?=\d+$)/, '1');
      const unescaped = /\.json.?$/.test(path) && tryParseJson(`"${written}"`);
      secrets.push({ decoy, real: typeof unescaped === 'string' ? unescaped : written });
      return decoy;
    });
    this.learn(nameSecrets(name, rewritten, secrets));
    this.own.add(path);
    return encodeLike(readBytes(path), rewritten);
  }

  /** Only what is understood is carried over. Comments are not, as old keys are often kept in them. */
  private rewrite(path: string, fake: Fake): string {
    const name = originalName(path);
    const text = textOf(path) ?? '';
    if (this.isEnvFile(path)) {
      const line = ([key, value]: [string, string]): string => `${key}=${quoted(this.swap(key, value, fake))}\n`;
      return Object.entries(parse(text)).map(line).join('');
    }
    if (KEY_FILE.test(name)) {
      const body = text.match(PRIVATE_KEY)?.[0].trim() ?? filler(64);
      return `-----BEGIN PRIVATE KEY-----\n${fake(body)}\n-----END PRIVATE KEY-----\n`;
    }
    const swap = (key: string, value: string): string =>
      SECRET_NAME.test(key) && !/^(true|false|)$/.test(value) ? fake(value) : this.swap(key, value, fake);
    const value = tryParseJson(text);
    if (typeof value === 'object') return json(mapStrings(value, '', swap));
    return text
      .split(/\r?\n/)
      .flatMap((line) => {
        if (/^\s*\[[\w ."/-]+\]\s*$/.test(line)) return `${line}\n`;
        const setting = /^(\s*)([^\s#;=]+)(\s*=\s*)(["']?)(.*?)\4\s*$/.exec(line) ?? YAML_SETTING.exec(line);
        if (!setting || looksRandom(setting[2]?.split(':').at(-1) ?? '')) return [];
        const [, indent, key = '', separator, quote, held = ''] = setting;
        const secret = /extraheader/i.test(key) ? fake(held) : swap(key, held);
        return `${indent}${key}${separator}${quote}${secret}${quote}\n`;
      })
      .join('');
  }

  private swap(name: string, value: string, fake: Fake): string {
    const findings = [secretsInVariable(name, value, undefined), findInArgument(value, name).findings].find(
      (found) => found.length > 0,
    );
    const rest = replaceFindings(value, findings ?? [], () => ' ');
    if (looksRandom(rest) || this.masker.mask(rest) !== rest) return fake(value);
    return replaceFindings(value, findings ?? [], fake);
  }
}

/** The secrets that these files hold now, each file given by its real path. */
export function secretsInFiles(paths: string[], home: string): NamedSecret[] {
  const decoys = new DecoyFiles(new Masker());
  for (const path of paths)
    if (isCredentialFile(path)) decoys.standIn(path, withTilde(path, home));
    else decoys.searchSettings(path, withTilde(path, home));
  return decoys.realSecrets;
}

const YAML_SETTING = /^(\s*(?:- )?)([\w.-]+)(:(?: +|$))(["']?)(.*?)\4\s*$/;

function quoted(value: string): string {
  if (/^[\w./:@+=,-]*$/.test(value)) return value;
  const quote = ["'", '"', '`'].find((mark) => !value.includes(mark)) ?? '';
  return quote + value + quote;
}

/** An item of a list goes by the one before it, as an argument goes by its flag. */
function mapStrings(value: unknown, name: string, map: (name: string, text: string) => string): unknown {
  if (typeof value === 'string') return map(name, value);
  if (Array.isArray(value))
    return value.map((item, at) =>
      mapStrings(item, /^--?\w/.test(String(value[at - 1])) ? String(value[at - 1]) : name, map),
    );
  if (!isRecord(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapStrings(item, key, map)]));
}
