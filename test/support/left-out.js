// The tests that a system cannot run, and why. Linux runs all but those in test/windows.
const system = process.env.WINELOADER && process.platform === 'win32' ? 'wine' : process.platform;

const NOT_LINUX = ['darwin', 'win32', 'wine'];
const WINDOWS = ['win32', 'wine'];

/** A rule names files, by part of their path, and in each either all tests or those whose title has one of these parts. */
const ALL = [''];
const RULES = [
  {
    on: NOT_LINUX,
    reason: "needs Linux's sandbox: bubblewrap, strace and namespaces",
    tests: {
      'integration/sandbox-': ALL,
      'audit-sandbox': ALL,
      'audit-many': ALL,
      confined: ALL,
      'e2e/audit': ALL,
      'unit/sandbox': ALL,
    },
  },
  {
    on: NOT_LINUX,
    reason: 'reads processes from /proc',
    tests: {
      'e2e/surviving': ALL,
      'e2e/security': ['opens no port'],
      'stdio-environment': [
        'the verdict names what differs',
        "the app's secret stays behind",
        'the environment shown is the environment given',
      ],
    },
  },
  {
    on: NOT_LINUX,
    reason: "needs a program or a layout of Linux's",
    tests: {
      'e2e/packaged': ALL,
      'integration/start.': ALL,
      'feature-commands': ['at a terminal'],
      'integration/cli.': ['output that cannot be written'],
      'unit/capture': ['a full disk'],
      'config-import': ["every host's config on the machine"],
    },
  },
  {
    on: WINDOWS,
    reason: 'needs POSIX signals and process groups',
    tests: {
      'stdio-spawning': ['a grandchild that ignores', 'before SIGTERM'],
      'integration/tap.': ['a signal reaches', 'SIGHUP', 'SIGINT', 'SIGTERM'],
      'audit-reports': ['an interrupt'],
      'integration/cli.': ['an interrupt'],
      'integration/scripts': ['an interrupted run'],
      'feature-commands': ['a task outlives'],
      'oauth-cli': ['Ctrl+C'],
      'unit/platforms': ['macOS finds descendants'],
    },
  },
  {
    on: WINDOWS,
    reason: 'needs a POSIX shell, #! lines or file modes',
    tests: {
      'stdio-environment': ['another launcher'],
      'stdio-spawning': ["login shell's PATH", 'not executable'],
      'audit-tracing': ['behind npx', 'starting a subprocess', 'a virtual environment'],
      'config-changes': ['add-tap shows its diff'],
      'e2e/hostile-text': ['a copied command'],
      'integration/captures': ['a capture that cannot grow', 'a copied curl command'],
      'integration/cli.': ['secrets are withheld by default'],
      'integration/why': ALL,
      'machine-audit': ALL,
      'shared-files': ['six taps'],
      'integration/containers': ['tell the container from its client'],
      'command-files': ['file as its own'],
      'unit/host-settings': ['the header command of'],
      'unit/remote-export': ['prints the same once'],
      'unit/layers': ALL,
      'unit/typed-text': ['that sh gives'],
      'unit/profiles': ['format 1 opens whole'],
    },
  },
  {
    on: WINDOWS,
    reason: 'needs symbolic links, which Windows allows only some users',
    tests: {
      'stdio-spawning': ['start of a relative command', 'a bare command'],
      'config-changes': ['through a link'],
      'shared-files': ["a killed tap's capture"],
    },
  },
  {
    on: WINDOWS,
    reason: "expects POSIX's default variables; test/windows has those of Windows",
    tests: { 'audit-reports': ["a host's base"] },
  },
  {
    on: WINDOWS,
    reason: 'makes a certificate with openssl',
    tests: { 'audit-tracing': ['caught on the network'] },
  },
  {
    on: WINDOWS,
    reason: 'needs a server that closes its stdout, which Node cannot do on Windows',
    tests: { 'stdio-spawning': ['closes its stdout and stays'] },
  },
  {
    on: WINDOWS,
    reason: 'is written with POSIX paths',
    tests: {
      'http-gateways': ['is the socket'],
      'unit/stack-traces': ['a path stays a path'],
      'unit/configs': ['folders and env files start from'],
      'unit/host-settings': ['what the host supplies to /p/'],
      'unit/typed-text': ["paths start from the server's folder"],
    },
  },
  {
    on: ['wine'],
    reason: "needs a pipe that passes its data in pieces, which Wine's does not",
    tests: { 'stdio-framing': ['10 MB on stderr'] },
  },
  {
    on: ['wine'],
    reason: "needs Microsoft's cmd.exe: Wine's misreads %%cd:~,%, which is how a percent sign is escaped",
    tests: { 'windows/windows': ['a percent sign'] },
  },
  {
    on: ['wine'],
    reason: 'lists processes with PowerShell, which Wine lacks',
    tests: { 'windows/windows': ['the server behind a launcher ends'] },
  },
  {
    on: ['wine'],
    reason: 'needs an HTTP client, whose connections all fail in Wine 8',
    tests: {
      'integration/tap.': ['over HTTP'],
      'audit-reports': ['an HTTP server'],
      'unit/host-settings': ['are used to sign in'],
      'unit/oauth': ['serves two sign-ins'],
    },
  },
];

export function whyLeftOut(path, title) {
  const names = ([file, titles]) => path.includes(file) && titles.some((part) => title.includes(part));
  return RULES.find(({ on, tests }) => on.includes(system) && Object.entries(tests).some(names))?.reason;
}
