// The file system that a server sees. Its root is a folder in the scratch space, with parts of the machine mounted on it.
import { lstatSync, mkdirSync, readlinkSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import type { DecoyFiles } from '../decoy-files.ts';
import { entriesOf, isFolder, isWithin, realPath, withTilde } from '../paths.ts';
import { isShown, type Reach, SYSTEM_FOLDERS, unseenEnvFile } from '../reach.ts';
import { javaTrustStore } from '../trust.ts';

export const BUNDLE = '/etc/ssl/certs/ca-certificates.crt';
/** Where the sandbox's own package cache appears. */
export const CACHE = '/var/cache/packages';
const OTHER_BUNDLES = ['/etc/ssl/cert.pem', '/etc/pki/tls/certs/ca-bundle.crt', '/etc/pki/tls/cert.pem'];
const JAVA_STORES = [
  '/etc/ssl/certs/java/cacerts',
  '/etc/pki/java/cacerts',
  '/etc/pki/ca-trust/extracted/java/cacerts',
];
/** The rest of /etc stays out: it holds keys and passwords, which root could read. */
const SETTINGS =
  /^(alternatives|ld\.so\..*|localtime|timezone|os-release|debian_version|alpine-release|services|protocols|mime\.types|fonts|terminfo|locale\.alias|crypto-policies|java.*|python[\d.]*|perl|php|mono|chromium.*)$/;
const SYSTEM_PARTS = ['/etc/ssl/openssl.cnf', '/sys/devices/system/cpu', '/sys/kernel/mm/transparent_hugepage'];
const SYSTEM_SECRETS = ['/usr/etc', '/usr/local/etc'];
/** A server takes these for granted, and what it would write there is seen only if they exist. */
const USUAL_FOLDERS = [
  '.cache',
  '.config',
  '.local/share',
  '.local/state',
  'Desktop',
  'Documents',
  'Downloads',
  '/var/log',
  '/var/tmp',
];

export interface Plan {
  reach: Reach;
  home: string;
  cwd: string;
  /** Folders of the machine that the server really writes to. */
  shared: string[];
  cache: string;
  decoys: DecoyFiles;
  authority: string;
  /** The folders of `reach.content` that have an overlay, each with its place in the scratch space. */
  overlays: Map<string, string>;
}

/** Trust stores that take no notice of any variable. */
function ownTrustStores({ runtime, content }: Reach): string[] {
  const managed = runtime.flatMap((root) =>
    entriesOf(join(root, 'versions')).map(({ name }) => join(root, 'versions', name)),
  );
  const installations = ['/usr', '/usr/local', ...managed, ...content.map((folder) => join(folder, '.venv'))];
  const libraries = [...runtime, ...installations.map((folder) => join(folder, 'lib'))];
  return libraries
    .flatMap((library) => [
      join(library, 'security/cacerts'),
      ...entriesOf(library)
        .filter(({ name }) => name.startsWith('python3'))
        .flatMap(({ name }) =>
          ['site', 'dist'].map((kind) => join(library, name, `${kind}-packages/certifi/cacert.pem`)),
        ),
    ])
    .filter((path) => realPath(path) === path);
}

export class Layout {
  /** The paths at which the server finds decoys. */
  readonly decoyPaths = new Set<string>();
  private readonly mounts = new Map<string, string[]>();
  /** Where what is written under a path ends up, as Porthole reaches it. */
  private readonly stores = new Map<string, string>();

  /** The supervisor has the scratch space at `scratch`, and Porthole at `access`. */
  constructor(
    private readonly plan: Plan,
    private readonly scratch: string,
    private readonly access: string,
  ) {
    this.addSystem();
    this.addReach();
    this.addDecoys();
    this.addTrust();
    this.addUsualFolders();
    this.addLinks();
  }

  /** For bubblewrap: a folder comes before what is mounted in it. */
  arguments(): string[] {
    return [...this.mounts].toSorted(([a], [b]) => a.length - b.length).flatMap(([, args]) => args);
  }

  /** Where Porthole finds a file that the server wrote: a folder that it trusts, and a path in it that it does not. */
  locate(path: string): { store: string; rest: string } | undefined {
    const at = [...this.mounts.keys()]
      .filter((folder) => isWithin(path, folder))
      .toSorted((a, b) => b.length - a.length)[0];
    const store = at && this.stores.get(at);
    return store ? { store, rest: path.slice(at.length) } : undefined;
  }

  private addSystem(): void {
    const { home, cwd, cache, shared } = this.plan;
    for (const folder of ['/', '/dev/shm', home]) this.mountScratch(folder);
    for (const folder of ['/tmp', '/run', realPath(cwd) ?? cwd]) this.makeFolder(folder);
    this.mounts.set('/proc', ['--proc', '/proc']).set('/dev', ['--dev', '/dev']);
    for (const folder of SYSTEM_FOLDERS.filter(isFolder)) {
      if (lstatSync(folder).isSymbolicLink()) this.plan.reach.links.set(folder, readlinkSync(folder));
      else this.mountReadOnly(folder);
    }
    const settings = entriesOf('/etc').flatMap(({ name }) => (SETTINGS.test(name) ? `/etc/${name}` : []));
    for (const path of [...settings, ...SYSTEM_PARTS]) if (realPath(path)) this.mountReadOnly(path);
    const [uid, gid] = [process.getuid?.(), process.getgid?.()];
    this.write('/etc/passwd', `user:x:${uid}:${gid}::${home}:/bin/sh\n`);
    this.write('/etc/group', `user:x:${gid}:\n`);
    this.write('/etc/hosts', '127.0.0.1 localhost sandbox\n::1 ip6-localhost\n');
    this.write('/etc/resolv.conf', 'nameserver 127.0.0.1\n');
    this.write('/etc/nsswitch.conf', 'passwd: files\ngroup: files\nhosts: files dns\n');
    // A file that is itself a mount cannot be replaced by a link or a pipe, for Porthole to read.
    const sharedFiles = shared.flatMap((folder) => entriesOf(folder).map(({ name }) => join(folder, name)));
    for (const path of [...shared, ...sharedFiles.filter((file) => realPath(file) === file)])
      this.mounts.set(path, ['--bind', path, path]);
    this.mounts.set(CACHE, ['--bind', cache, CACHE]);
    this.stores.set(CACHE, cache);
  }

  private addReach(): void {
    const { reach, overlays } = this.plan;
    const isInContent = (path: string): boolean => isShown(path, { ...reach, runtime: [] });
    for (const path of reach.runtime) if (!isInContent(path)) this.mountReadOnly(path);
    for (const path of reach.content) {
      const place = overlays.get(path);
      if (!place) this.mountReadOnly(path);
      else {
        this.mounts.set(path, ['--bind', join(this.scratch, place, 'merged'), path]);
        this.stores.set(path, join(this.access, place, 'upper'));
      }
    }
    for (const folder of [...reach.hidden, ...SYSTEM_SECRETS.filter(isFolder)])
      if (isShown(dirname(folder), reach)) this.mountScratch(folder);
    for (const socket of reach.sockets) this.cover(socket, '');
  }

  private addDecoys(): void {
    const { reach, home, cwd, decoys } = this.plan;
    for (const [name, text] of decoys.home()) {
      this.write(join(home, name), text);
      this.decoyPaths.add(join(home, name));
    }
    for (const path of [...reach.credentials, ...unseenEnvFile(cwd, reach)]) {
      this.cover(path, decoys.standIn(path, withTilde(path, home)));
      if (!decoys.isOrdinary(path)) this.decoyPaths.add(path);
    }
  }

  private addTrust(): void {
    const { authority, reach } = this.plan;
    const javaStore = javaTrustStore(authority);
    for (const path of [BUNDLE, ...OTHER_BUNDLES]) this.write(path, authority);
    for (const path of JAVA_STORES) this.write(path, javaStore);
    for (const path of ownTrustStores(reach)) this.cover(path, path.endsWith('.pem') ? authority : javaStore);
  }

  /** One that is a link on the way to what the server sees stays a link. */
  private addUsualFolders(): void {
    const { home, reach } = this.plan;
    for (const folder of USUAL_FOLDERS.map((name) => resolve(home, name)))
      if (![...reach.links.keys()].some((link) => isWithin(folder, link))) this.makeFolder(folder);
  }

  /** Last, so that nothing of ours is written through one. */
  private addLinks(): void {
    for (const [path, target] of this.plan.reach.links) {
      const place = join(this.access, 'root', path);
      if (!this.locate(path) || lstatSync(place, { throwIfNoEntry: false })) continue;
      this.makeFolder(dirname(path));
      symlinkSync(target, place);
    }
  }

  private makeFolder(path: string): void {
    mkdirSync(join(this.access, 'root', path), { recursive: true });
  }

  private write(path: string, content: string | Buffer): void {
    this.makeFolder(dirname(path));
    writeFileSync(join(this.access, 'root', path), content, { mode: 0o600 });
  }

  private cover(path: string, content: string | Buffer): void {
    this.write(path, content);
    this.bindScratch(path);
  }

  private mountScratch(folder: string): void {
    this.makeFolder(folder);
    this.bindScratch(folder);
  }

  private bindScratch(path: string): void {
    this.mounts.set(path, ['--bind', join(this.scratch, 'root', path), path]);
    this.stores.set(path, join(this.access, 'root', path));
  }

  private mountReadOnly(path: string): void {
    this.mounts.set(path, ['--ro-bind', path, path]);
  }
}
