// One launch under sandbox-runtime. Real files are refused rather than replaced, and the gateway is a proxy.
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { joinCommandLine } from '../../../shared/command-line.ts';
import { pipesRead } from '../../base/waiting.ts';
import { VariableMap } from '../../environment/machine.ts';
import type { Launch } from '../../process/launch.ts';
import { type RunningProcess, startProcess } from '../../process/launcher.ts';
import type { Confined, Enclosure } from '../enclosure.ts';
import { Gateway } from '../gateway/gateway.ts';
import { isWithin, realPath } from '../paths.ts';
import { SYSTEM_PATH } from '../tools.ts';
import { trustVariables } from '../trust.ts';

/** Where people and their programs keep things. The library can only refuse places, not list the ones to show. */
const PRIVATE_PLACES = [
  ['/Users', '/Volumes', '/private/var/folders', '/private/var/root', '/Library/Keychains'],
  ['/home', '/root', '/mnt', '/media', '/srv', '/run', '/tmp', '/var/tmp', '/etc/ssh'],
].flat();
/** The library's helper that blocks Unix sockets on Linux, where only the tests use it. */
const SOCKET_FILTER = `../node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/${process.arch}/apply-seccomp`;

/** The library reads these characters as a pattern, which would not match the path itself. */
const asPattern = (path: string): string => path.replace(/[*[\]]/g, '?');

/** Sets the server's variables inside the sandbox, so that none acts on the programs outside it. */
function startScript(variables: [string, string][], cwd: string): string {
  const isShellName = ([name]: [string, string]): boolean => /^[a-z_]\w*$/i.test(name);
  const words = (pairs: [string, string][]): string => joinCommandLine(pairs.map((pair) => pair.join('=')));
  const others = words(variables.filter((pair) => !isShellName(pair)));
  return `cd ${joinCommandLine([cwd])}\nexport ${words(variables.filter(isShellName))}\nexec /usr/bin/env ${others} "$@"\n`;
}

export class ProxiedProcess implements Confined {
  private readonly proxy = createServer();
  private gateway: Gateway | undefined;
  private child: RunningProcess | undefined;
  private closing: Promise<void> | undefined;

  constructor(private readonly enclosure: Enclosure) {}

  async start(launch: Launch): Promise<RunningProcess> {
    const { setup, policy, reach, home } = this.enclosure;
    const gateway = (this.gateway = await Gateway.create(policy, setup.machine, setup.observe));
    this.proxy.on('connection', (socket) => gateway.acceptProxied(socket));
    await once(this.proxy.listen(0, '127.0.0.1'), 'listening');

    // The server may read this folder, and write only to its home and its temporary folder.
    const folder = dirname(home);
    const [bundle, script, settings, temporary] = ['authority.pem', 'start.sh', 'settings.json', 'tmp'].map((name) =>
      join(folder, name),
    ) as [string, string, string, string];
    mkdirSync(temporary);
    writeFileSync(bundle, gateway.authority);
    // The gateway decides about loopback and private addresses too.
    const added = { ...trustVariables(bundle), TMPDIR: temporary, NODE_USE_ENV_PROXY: '1', NO_PROXY: '', no_proxy: '' };
    const cwd = realPath(launch.cwd) ?? launch.cwd;
    const isNeeded = reach.content.some((path) => isWithin(path, cwd) || isWithin(cwd, path));
    writeFileSync(script, startScript([...launch.environment, ...Object.entries(added)], isNeeded ? cwd : home));
    writeFileSync(settings, JSON.stringify(this.settings(folder, temporary)));

    const worker = join(setup.programFolder, 'sandbox-runtime-worker.cjs');
    const variables = { PATH: SYSTEM_PATH, HOME: home, TMPDIR: folder, ELECTRON_RUN_AS_NODE: '1' };
    const outer = {
      executable: process.execPath,
      arguments: [worker, settings, script, launch.executable, ...launch.arguments],
      cwd: folder,
      environment: VariableMap.from(variables, setup.machine.platform),
    };
    return (this.child = await startProcess(outer, setup.machine));
  }

  async settle(): Promise<void> {
    await pipesRead();
    await this.gateway?.settle();
  }

  close(): Promise<void> {
    return (this.closing ??= this.release());
  }

  private settings(folder: string, temporary: string): unknown {
    const { setup, reach, home, cache } = this.enclosure;
    const { port } = this.proxy.address() as AddressInfo;
    const applyPath = realPath(join(setup.programFolder, SOCKET_FILTER));
    const writable = [home, temporary, cache, ...(setup.shared ?? [])];
    const places = PRIVATE_PLACES.flatMap((path) => realPath(path) ?? []);
    const named = [...reach.runtime, ...reach.content].filter((path) => !reach.credentials.includes(path));
    return {
      network: { allowedDomains: [], deniedDomains: [], httpProxyPort: port, socksProxyPort: port },
      filesystem: {
        denyRead: [...places, ...reach.hidden, ...reach.credentials].map(asPattern),
        allowRead: [folder, ...writable, ...named, ...(applyPath ? [applyPath] : [])].map(asPattern),
        allowWrite: writable,
        denyWrite: [],
      },
      seccomp: applyPath && { applyPath },
    };
  }

  private async release(): Promise<void> {
    await this.child?.end(0);
    await pipesRead();
    this.proxy.close();
    await this.gateway?.close();
  }
}
