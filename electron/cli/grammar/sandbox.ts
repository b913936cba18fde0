// The flags of a TARGET that set its sandbox policy. Each of them confines the server.
import { resolve } from 'node:path';
import { confinedTo } from '../../../shared/profile-edits.ts';
import { HOST_FORMS, parseHost } from '../../base/host-rules.ts';
import { usageError } from './command.ts';
import { toggle, values } from './flag.ts';
import { splitPair } from './settings.ts';

function checked(host: string, flag: string): string {
  if (!parseHost(host)) throw usageError(`--${flag} takes ${HOST_FORMS}.`);
  return host;
}

function secretHost(pair: string): { name: string; host: string } {
  const complaint = '--secret-host takes NAME=HOST, such as GITHUB_TOKEN=api.github.com.';
  const { name, value } = splitPair(pair, '=', complaint);
  if (name === '') throw usageError(complaint);
  return { name, host: checked(value, 'secret-host') };
}

export const SANDBOX_FLAGS = {
  confine: toggle('run the server in the sandbox; the next three flags imply it', {
    sets: { apply: (profile) => confinedTo(profile, {}) },
  }),
  'allow-host': values('HOST[:PORT]', 'requests to HOST are really sent', {
    sets: {
      option: 'allowHosts',
      apply: (profile, hosts, { flag }) =>
        confinedTo(profile, { allowHosts: hosts.map((host) => checked(host, flag)) }),
    },
  }),
  'secret-host': values('NAME=HOST', 'the secret NAME is expected to go to HOST; the server holds only a decoy', {
    sets: {
      option: 'secretHosts',
      apply: (profile, pairs) => confinedTo(profile, { secretHosts: pairs.map(secretHost) }),
    },
  }),
  mount: values('PATH', 'the server may read PATH', {
    sets: {
      option: 'mounts',
      apply(profile, paths, { cwd }) {
        if (paths.includes('')) throw usageError('--mount needs a path.');
        return confinedTo(profile, { mounts: paths.map((path) => resolve(cwd, path)) });
      },
    },
  }),
};
