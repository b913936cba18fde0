// Where a config's backups are. That of an HTTP tap also holds the address that the tap stands in for.
import { createHash } from 'node:crypto';
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { ConfigServer } from './read-config.ts';

/** A URL's scheme, login, and host with port, where no reference has a part in the last. */
export const ORIGIN = /^(https?:\/\/)([^/?#]*@)?([^/?#$@{}%]+)(?=[/?#]|$)/i;

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 8);
}

/** Beside the config itself, whose secrets it shares, whichever link leads there. Git ignores the folder. */
export function backupPath({ file = '' }: Pick<ConfigServer, 'file'>, label: string): string {
  const real = existsSync(file) ? realpathSync(file) : file;
  return join(dirname(real), '.porthole-backups', `${basename(real)}.${label}`);
}

/** Named by nothing outside the config, which may move. An HTTP tap's port tells it from a local server. */
export function tapBackup(server: ConfigServer, port?: number): string {
  return backupPath(server, `before-tap-${shortHash(server.path.join('\n'))}${port ? `-${port}` : ''}`);
}

export function withOrigin(url: string, scheme: string, authority: string): string {
  return url.replace(ORIGIN, (_, _scheme, login = '') => `${scheme}${String(login)}${authority}`);
}
