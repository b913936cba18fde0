// What kind of thing a variable is: a secret, a way in, a way to change what runs, or none of these.
import type { Risk } from '../../shared/environment.ts';
import type { EnvironmentPolicy } from '../../shared/profile.ts';
import { findHeldInJson } from '../secrets/held-values.ts';
import { type Finding, findSecrets, looksRandom } from '../secrets/secret-rules.ts';

const RISKS: [names: RegExp, kind: Risk['kind'], label: string][] = [
  [
    /^(SSH_AUTH_SOCK|GPG_AGENT_INFO|GNUPGHOME|KRB5CCNAME|SSH_ASKPASS|GIT_ASKPASS|SUDO_ASKPASS|VSCODE_GIT_IPC_HANDLE)$/,
    'access',
    'access to keys',
  ],
  [/^(DOCKER_HOST|DOCKER_CERT_PATH|DOCKER_CONFIG|CONTAINER_HOST)$/, 'access', 'access to containers'],
  [/^(KUBECONFIG|KUBERNETES_SERVICE_HOST)$/, 'access', 'access to a cluster'],
  [
    /^(AWS_(PROFILE|SHARED_CREDENTIALS_FILE|WEB_IDENTITY_TOKEN_FILE|CONTAINER_CREDENTIALS_\w+)|GOOGLE_APPLICATION_CREDENTIALS|AZURE_FEDERATED_TOKEN_FILE|PGPASSFILE|NETRC)$/,
    'access',
    'points at credentials',
  ],
  [/^(DBUS_SESSION_BUS_ADDRESS|XAUTHORITY|TMUX)$/, 'access', 'access to your desktop'],
  [
    /^(LD_(PRELOAD|AUDIT|LIBRARY_PATH)|DYLD_\w+|NODE_(OPTIONS|PATH)|PYTHON(PATH|HOME|STARTUP)|_?JAVA_(TOOL_)?OPTIONS|JDK_JAVA_OPTIONS|DOTNET_STARTUP_HOOKS|RUBY(OPT|LIB)|PERL5(OPT|LIB)|BASH_ENV|BASH_FUNC_.*|GIT_SSH(_COMMAND)?)$/,
    'code',
    'changes what runs',
  ],
];

const PUBLIC_NAME =
  /PUBLIC|PUBLISHABLE|PUBKEY|SITE_?KEY|(^|_)(ID|SID|SHA\d*|HASH|DIGEST|CHECKSUM|FINGERPRINT|THUMBPRINT|ETAG|COMMIT|CERT|CERTIFICATE|TOKEN_(MINT|ADDRESS))($|_)/i;
const MOST_CACHED = 20_000;

export function riskOf(name: string): Risk | undefined {
  const [, kind, label = ''] = RISKS.find(([names]) => names.test(name.toUpperCase())) ?? [];
  return kind && { kind, label };
}

// The whole environment is judged again at each keystroke in its editor.
const judged = new Map<string, Finding[]>();

function judge(name: string, value: string): Finding[] {
  const findings = [...findSecrets(name, value), ...findHeldInJson(value)];
  return findings.length === 0 && looksRandom(value) && !PUBLIC_NAME.test(name)
    ? [{ kind: 'looks like a key', value, at: 0 }]
    : findings;
}

export function secretsInVariable(
  name: string,
  value: string,
  corrections: EnvironmentPolicy['corrections'],
): Finding[] {
  const correction = corrections?.findLast((candidate) => candidate.name === name);
  if (correction) return correction.secret && value !== '' ? [{ kind: 'secret, you said', value, at: 0 }] : [];
  if (judged.size > MOST_CACHED) judged.clear();
  const key = `${name}=${value}`;
  const findings = judged.get(key) ?? judge(name, value);
  judged.set(key, findings);
  return findings;
}
