// A pasted `node work/server.js` is named "work", and a local URL by its address, only until the server has said what it is called.
import { isDeepStrictEqual } from 'node:util';
import { hasStandInName } from '../../shared/command-line.ts';
import type { ProfileSettings } from '../../shared/profile.ts';
import type { SavedServer } from './saved-server.ts';
import type { Workspace } from './workspace.ts';

const PLAIN_NAME = /^[\p{L}\p{N}][\p{L}\p{N} _.-]{0,59}$/u;

const targetOf = ({ transport, endpoint, command, arguments: args }: ProfileSettings): unknown =>
  transport === 'http' ? endpoint : [command, args];

export class AnnouncedNames {
  /** The name that each was given. Only servers added since the app started: scripts may know an older one by its name. */
  private readonly unnamed = new Map<string, string | undefined>();

  constructor(private readonly workspace: Workspace) {}

  async add(settings: ProfileSettings): Promise<SavedServer> {
    const { workspace } = this;
    if (!hasStandInName(settings)) return workspace.add(settings);
    const earlier = workspace.state.servers.find(({ profile }) =>
      isDeepStrictEqual(targetOf(profile), targetOf(settings)),
    );
    const server = await workspace.add({ ...settings, name: earlier?.name ?? settings.name });
    if (!earlier) this.unnamed.set(server.profile.id, server.profile.name);
    return server;
  }

  /** A name that the user has typed stays, and no server can take the name of another. */
  async adopt({ profile, connection, masker }: SavedServer): Promise<void> {
    const announced = connection?.session?.details.serverInfo.name;
    const given = this.unnamed.get(profile.id);
    if (typeof announced !== 'string' || !this.unnamed.delete(profile.id) || profile.name !== given) return;
    // As in io.github.shop/orders.
    const name = announced.slice(announced.lastIndexOf('/') + 1);
    const taken = this.workspace.state.servers.some((other) => other.name === name);
    if (!taken && PLAIN_NAME.test(name) && masker.mask(announced) === announced)
      await this.workspace.save({ ...profile, name });
  }
}
