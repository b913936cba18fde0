// The certificate authorities that this machine trusts, which is where a company puts its own.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { delimiter, join, win32 } from 'node:path';
import tls from 'node:tls';
import { type Machine, parentVariables } from '../../environment/machine.ts';

const CERTIFICATE = /-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g;
/** Debian and Arch, Fedora, SUSE, Alpine and the BSDs. */
const BUNDLES = [
  '/etc/ssl/certs/ca-certificates.crt',
  '/etc/pki/tls/certs/ca-bundle.crt',
  '/etc/ssl/ca-bundle.pem',
  '/etc/ssl/cert.pem',
];
const LIST_WINDOWS_ROOTS =
  "Get-ChildItem Cert:\\CurrentUser\\Root | ForEach-Object { '-----BEGIN CERTIFICATE-----'; " +
  "[Convert]::ToBase64String($_.RawData, 'InsertLineBreaks'); '-----END CERTIFICATE-----' }";

let inStore: string[] | undefined;

/** A source that is missing or unreadable adds no trust. */
function orNone(read: () => string[]): string[] {
  try {
    return read();
  } catch {
    return [];
  }
}

const inFile = (path: string): string[] => orNone(() => readFileSync(path, 'utf8').match(CERTIFICATE) ?? []);
const inFolder = (path: string): string[] =>
  orNone(() => readdirSync(path).flatMap((name) => inFile(join(path, name))));
const run = (program: string, args: string[], input?: string): string =>
  execFileSync(program, args, { input, encoding: 'utf8', stdio: 'pipe', timeout: 10_000, windowsHide: true });

/** A keychain also holds certificates that nobody has trusted, so each is put to the system. */
function inKeychains(): string[] {
  const found = run('/usr/bin/security', ['find-certificate', '-a', '-p']).match(CERTIFICATE) ?? [];
  return found.flatMap((pem) =>
    orNone(() => {
      run('/usr/bin/security', ['verify-cert', '-c', '/dev/stdin', '-p', 'basic', '-l', '-L', '-q'], pem);
      return [pem];
    }),
  );
}

function readStore(): string[] {
  if (process.platform !== 'darwin' && process.platform !== 'win32') return BUNDLES.flatMap(inFile);
  // Node has this from 22.15 on, and so has Electron.
  const { getCACertificates } = tls as { getCACertificates?: (store: 'system') => string[] };
  if (getCACertificates) return getCACertificates('system');
  if (process.platform === 'darwin') return inKeychains();
  const shell = win32.join(process.env.SYSTEMROOT ?? 'C:\\Windows', 'System32/WindowsPowerShell/v1.0/powershell.exe');
  return run(shell, ['-NoProfile', '-NonInteractive', '-Command', LIST_WINDOWS_ROOTS]).match(CERTIFICATE) ?? [];
}

/** Node's own authorities, the system's, and those that the usual variables name. */
export function trustedAuthorities(machine: Machine): string[] {
  const variables = parentVariables(machine);
  const files = ['NODE_EXTRA_CA_CERTS', 'SSL_CERT_FILE'].flatMap((name) => variables.get(name) ?? []);
  const folders = variables.get('SSL_CERT_DIR')?.split(delimiter) ?? [];
  inStore ??= orNone(readStore);
  const all = [...tls.rootCertificates, ...inStore, ...files.flatMap(inFile), ...folders.flatMap(inFolder)];
  // Most are in several of these, and each takes time to parse.
  return [...new Map(all.map((pem) => [pem.replace(/\s/g, ''), pem])).values()];
}
