// The server that `--server` names, where a host's config has a say in it.
import type { Profile } from '../../shared/profile.ts';
import type { Host } from '../environment/host.ts';
import type { Invocation } from './arguments.ts';
import type { Terminal } from './terminal.ts';

export async function configuredServer(
  _invocation: Invocation,
  _host: Host,
  _terminal?: Terminal,
): Promise<Profile | undefined> {
  return undefined;
}
