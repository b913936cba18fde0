// Safe defaults withhold what many servers need. One that fails for it may name the variable, or only hint at it.
import { Failure } from '../../shared/failure.ts';
import { programOf } from '../environment/container-command.ts';
import { type Container, isForClient, namesAskedFor } from '../environment/container.ts';
import type { PlacedVariable } from '../environment/policy.ts';
import { secretsInVariable } from '../environment/variable-rules.ts';

export interface FailedLaunch {
  /** The server's name, command and arguments. */
  words: string[];
  variables: PlacedVariable[];
  container?: Container;
}

/** What an error says, and the variables that would mend it, the likeliest first. */
const SYMPTOMS: [said: RegExp, names: string, about: string][] = [
  [
    /docker daemon|docker\.sock|docker_engine|connect to (the )?(docker|podman)|podman\.sock/i,
    'DOCKER_HOST DOCKER_CONTEXT CONTAINER_HOST CONTAINER_CONNECTION DOCKER_CONFIG XDG_RUNTIME_DIR',
    'it could not reach the container engine',
  ],
  [
    /HTTP request to an HTTPS server|malformed HTTP response|tls: (bad certificate|certificate required)/i,
    'DOCKER_TLS_VERIFY DOCKER_CERT_PATH',
    'the container engine expects TLS',
  ],
  [
    /self.signed cert|unable to (get local issuer|verify the first)|UNABLE_TO_(GET_ISSUER|VERIFY)|certificate.verify.failed|unknown ?(authority|issuer)|PKIX path/i,
    'NODE_EXTRA_CA_CERTS SSL_CERT_FILE REQUESTS_CA_BUNDLE SSL_CERT_DIR CURL_CA_BUNDLE NPM_CONFIG_CAFILE PIP_CERT UV_NATIVE_TLS JAVA_TOOL_OPTIONS',
    'it did not trust a certificate',
  ],
  [
    /ENOTFOUND|EAI_AGAIN|ETIMEDOUT|E(NET|HOST)UNREACH|ECONN(RESET|REFUSED)(?! (127\.|::1))|getaddrinfo|fetch failed|failed to (fetch|download|resolve)|could not resolve|name resolution|no such host|network is unreachable|dns error|connect(ion)? timed? ?out|i\/o timeout|UnknownHost/i,
    'HTTPS_PROXY HTTP_PROXY ALL_PROXY NPM_CONFIG_REGISTRY UV_DEFAULT_INDEX UV_INDEX_URL PIP_INDEX_URL',
    'it could not reach the network',
  ],
  [
    /java runtime|\bjava\b.{0,20}not found|(find|locate|no) (a )?(java|jdk|jvm)\b|UnsupportedClassVersion/i,
    'JAVA_HOME',
    'it found no fitting Java',
  ],
  [/install (or update )?\.NET|hostfxr/i, 'DOTNET_ROOT', 'it did not find .NET'],
  [/No module named/, 'PYTHONPATH VIRTUAL_ENV CONDA_PREFIX', 'Python did not find a module'],
  [/Cannot find module '[^./\\:]+'/, 'NODE_PATH', 'Node did not find a package'],
  [/loading shared libraries|Library not loaded/, 'LD_LIBRARY_PATH DYLD_LIBRARY_PATH', 'a library was not found'],
  [/open display|missing X server|no display/i, 'DISPLAY WAYLAND_DISPLAY XAUTHORITY', 'it found no display'],
  [/denied \(publickey|authentication agent/i, 'SSH_AUTH_SOCK', 'SSH had no key'],
  [/kubeconfig|no configuration has been provided|localhost:8080 was refused/i, 'KUBECONFIG', 'it found no cluster'],
  [/unable to locate credentials|load credentials from any/i, 'AWS_PROFILE AWS_ACCESS_KEY_ID', 'AWS had no login'],
  [/specify a region|region is missing/i, 'AWS_REGION AWS_DEFAULT_REGION AWS_PROFILE', 'AWS had no region'],
  [/default ?credentials/i, 'GOOGLE_APPLICATION_CREDENTIALS', 'it found no default credentials'],
];
const LACKS_CREDENTIAL =
  /api.?key|\btoken\b(?<!unexpected token)|credential|secret|password|unauthori[sz]ed|authenticat|\b401\b/i;
/** Words of a variable's name that do not tell whose it is. */
const GENERIC =
  /^(api|key|token|secret|access|auth|password|pass|personal|private|client|bot|app|mcp|server|url|uri|id|the|node|npm|run|env|bin|usr|home|user|session|service|.{1,2})$/;

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];

/** A wrong guess would hand a secret to a stranger, so only the server's own name and program count. */
function secretOfNamesake({ words }: FailedLaunch, withheld: PlacedVariable[]): string | undefined {
  const own = new Set(words.flatMap((word) => wordsIn(word.startsWith('@') ? word : programOf(word))));
  const shared = ({ name }: PlacedVariable): number =>
    wordsIn(name).filter((word) => !GENERIC.test(word) && own.has(word)).length;
  return withheld
    .filter((variable) => shared(variable) > 0)
    .filter(({ name, value }) => secretsInVariable(name, value ?? '', undefined).length > 0)
    .toSorted((a, b) => shared(b) - shared(a))[0]?.name;
}

function guess(said: string, launch: FailedLaunch, withheld: PlacedVariable[]): [string, string] | undefined {
  const byUpperCase = new Map(withheld.toReversed().map(({ name }) => [name.toUpperCase(), name]));
  for (const [symptom, names, about] of SYMPTOMS) {
    const name = symptom.test(said) && names.split(' ').flatMap((one) => byUpperCase.get(one) ?? [])[0];
    if (name) return [name, about];
  }
  const asked = launch.container && namesAskedFor(launch.container).find((name) => byUpperCase.has(name));
  if (asked) return [asked, 'its command hands on a variable that is not there'];
  const namesake = LACKS_CREDENTIAL.test(said) && secretOfNamesake(launch, withheld);
  return namesake ? [namesake, 'it seems to lack a credential'] : undefined;
}

export function withWithheldHint(failure: Failure, describe: () => FailedLaunch): Failure {
  if (failure.code !== 'exited' && failure.code !== 'timeout') return failure;
  const launch = describe();
  const said = failure.details.evidence ?? '';
  const explained = (hint: string, withheld?: string): Failure =>
    new Failure(failure.code, failure.message, { ...failure.details, hint, withheld });
  // One-word names such as LANG or USER turn up in ordinary text.
  const words = new Set(said.match(/\w+/g)?.filter((word) => /^[A-Z\d]+_/.test(word)));
  const withheld = launch.variables.filter(({ origin, passed }) => origin === 'inherited' && !passed);
  const named = withheld.find(({ name }) => words.has(name))?.name;
  const stopped = launch.variables.find(
    ({ name, passed, container }) => passed && container === 'stops' && words.has(name),
  )?.name;
  if (stopped && !named) {
    const where = `stops at the ${launch.container?.engine} client`;
    return explained(`It names ${stopped}, which ${where}. To hand it on, put -e ${stopped} before the image.`);
  }
  const [name, about] = named ? [named] : (guess(said, launch, withheld) ?? []);
  if (!name) return failure;
  const isUnasked = withheld.some((one) => one.name === name && one.container === 'stops') && !isForClient(name);
  const step = `set the variable to \${env:${name}}${isUnasked ? `, and put -e ${name} before the image` : ''}`;
  const cause = about
    ? `A guess: ${about}, and you have ${name} but did not give it.`
    : `It names ${name}, which you have but did not give it.`;
  return explained(`${cause} If you trust it with that, ${step}.`, name);
}
