// Everything that the window shows and acts on. It knows nothing of Electron.
import { join } from 'node:path';
import { Failure, messageOf, toProblem } from '../../shared/failure.ts';
import type { Announce } from '../../shared/ipc.ts';
import { type Profile, profileSchema, type ProfileSettings } from '../../shared/profile.ts';
import type { AppState } from '../../shared/servers.ts';
import { CaptureLibrary } from '../capture/capture-library.ts';
import { workerScanner } from '../capture/worker-scanner.ts';
import { DemoLauncher } from '../connections/demo-launcher.ts';
import type { Masker } from '../secrets/masker.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { captureNotes } from '../storage/capture-notes.ts';
import { DetachedSessions } from '../storage/detached-sessions.ts';
import { newProfile, ProfileStore } from '../storage/profile-store.ts';
import { liftSecrets } from '../storage/profile-texts.ts';
import { type Cipher, SecretStore } from '../storage/secret-store.ts';
import { loadLimits } from '../storage/stored-limits.ts';
import { snapshotRecords } from '../storage/tool-snapshots.ts';
import { type Parent, SavedServer, type Services } from './saved-server.ts';

export interface WorkspaceSetup {
  dataFolder: string;
  /** Where the built scripts are. */
  programFolder: string;
  parent: Promise<Parent>;
  cipher: Cipher;
  onState: () => void;
  onTraffic: (captureId: string) => void;
  announce: Announce;
}

/** Parsing puts the keys in one order. */
function canonical(profile: Profile): string {
  return JSON.stringify(profileSchema.parse(profile));
}

export class Workspace {
  readonly services: Services;
  /** While an audience is watching, no secret can be revealed. */
  presenting = false;
  private readonly servers = new Map<string, SavedServer>();
  private readonly profiles: ProfileStore;
  /** What each server's file was last known to hold, to tell another process's write from our own. */
  private readonly written = new Map<string, string>();
  private readonly closers: (() => unknown)[] = [];
  /** What removed servers and earlier runs of scripts knew, by value. Their captures outlive them. */
  private readonly pastSecrets = new Map<string, NamedSecret>();
  private scriptMasker: Masker | undefined;
  private notices: string[] = [];
  private spotlight: AppState['spotlight'];
  /** Saves run in order, and a launch waits for them. */
  private saving: Promise<unknown> = Promise.resolve();

  constructor(private readonly setup: WorkspaceSetup) {
    const { dataFolder, programFolder, cipher } = setup;
    const notify = (message: string): void => this.notify(message);
    loadLimits(dataFolder, notify);
    this.profiles = new ProfileStore(dataFolder, notify);
    this.services = {
      captures: new CaptureLibrary(
        join(dataFolder, 'captures'),
        workerScanner(join(programFolder, 'search-worker.cjs')),
        setup.onTraffic,
        captureNotes(dataFolder, notify),
      ),
      secrets: new SecretStore(dataFolder, cipher, notify),
      detached: new DetachedSessions(dataFolder, notify),
      demo: new DemoLauncher(programFolder, dataFolder),
      dataFolder,
      programFolder,
      changed: setup.onState,
      announce: setup.announce,
    };
    for (const profile of this.profiles.readAll())
      this.servers.set(profile.id, new SavedServer(profile, setup.parent, this.services));
    this.saving = this.services.secrets.load();
    try {
      this.onClose(this.profiles.watch((id, profile) => this.adopt(id, profile)));
    } catch (error) {
      this.notify(`Servers that are saved from the command line will show after a restart: ${messageOf(error)}`);
    }
  }

  get state(): AppState {
    const servers = Array.from(this.servers.values(), (server) => server.state);
    // A resumed session stays on disk until it ends, in case the app is killed meanwhile.
    const inUse = new Set(servers.map(({ session }) => session?.sessionId));
    const detached = this.services.detached
      .list()
      .filter(({ serverId, sessionId }) => this.servers.has(serverId) && !inUse.has(sessionId));
    return {
      servers,
      detached: detached.map(({ serverId, sessionId, detachedAt }) => ({ serverId, sessionId, detachedAt })),
      captures: this.services.captures.list(),
      notices: this.notices,
      spotlight: this.spotlight,
    };
  }

  get parent(): Promise<Parent> {
    return this.setup.parent;
  }

  /** Once every edit made so far has been applied. */
  async server(id: string): Promise<SavedServer> {
    await this.saving;
    const server = this.servers.get(id);
    if (!server) throw new Failure('state', 'This server has been removed.');
    return server;
  }

  /** Adding the same settings twice, with the same secrets, gives the server that exists. */
  async add(settings: ProfileSettings, parent = this.setup.parent): Promise<SavedServer> {
    const typed = newProfile(settings);
    const lifted = liftSecrets(typed);
    const shape = (profile: Profile): string => canonical({ ...liftSecrets(profile).profile, id: 'any' });
    await this.saving;
    const agrees = (id: string): boolean =>
      [...lifted.added].every(([name, value]) => (this.services.secrets.get(id, name) ?? value) === value);
    const twin = [...this.servers.values()].find(
      ({ profile }) => profile.name === lifted.profile.name && shape(profile) === shape(typed) && agrees(profile.id),
    );
    const server = twin ?? new SavedServer(lifted.profile, parent, this.services);
    server.parent = parent;
    this.servers.set(server.profile.id, server);
    await this.save({ ...typed, id: server.profile.id });
    return server;
  }

  save(typed: Profile): Promise<Profile> {
    const saved = this.server(typed.id).then(async (server) => {
      const { profile, added, referenced } = liftSecrets(typed);
      await this.services.secrets.update(profile.id, added, referenced);
      await server.update(profile);
      this.setup.onState();
      this.profiles.write(profile);
      this.written.set(profile.id, canonical(profile));
      return profile;
    });
    this.saving = saved.catch(() => {});
    return saved;
  }

  /** Ends a server and deletes all that is stored under its id. Its captures stay. */
  async remove(id: string): Promise<void> {
    const server = await this.server(id);
    await server.dispose();
    server.history.remove();
    snapshotRecords(this.setup.dataFolder, (message) => this.notify(message)).remove(id);
    this.drop(server);
    this.profiles.remove(id);
    await this.services.secrets.remove(id);
    for (const { serverId, sessionId } of this.services.detached.list())
      if (serverId === id) this.services.detached.forget(sessionId);
    this.setup.onState();
  }

  forgetSession(sessionId: string): void {
    this.services.detached.forget(sessionId);
    this.setup.onState();
  }

  /** Asks the window to show something. */
  show(kind: string, id: string): void {
    this.spotlight = { kind, id, turn: (this.spotlight?.turn ?? 0) + 1 };
    this.setup.onState();
  }

  /** Masks with what every server knows, for errors that belong to none. */
  mask(text: string): string {
    return [...this.servers.values()].reduce((masked, { masker }) => masker.mask(masked), text);
  }

  /** Scripts run one at a time, so the run before has nothing more to learn. */
  noteScriptMasker(masker: Masker): void {
    this.keepSecrets(this.scriptMasker);
    this.scriptMasker = masker;
  }

  /** Knows all that any server or script has learned by now, and the saved secrets of servers that have not run. */
  async outboundMasker(): Promise<OutboundMasker> {
    await this.saving;
    const servers = [...this.servers.values()];
    for (const server of servers) server.masker.learn((await server.plan(server.profile)).secrets);
    return new OutboundMasker([
      ...servers.flatMap(({ masker }) => masker.known()),
      ...(this.scriptMasker?.known() ?? []),
      ...this.pastSecrets.values(),
    ]);
  }

  notifyOf(error: unknown): void {
    this.notify(toProblem(error, (text) => this.mask(text)).message);
  }

  dismissNotices(): void {
    this.notices = [];
    this.setup.onState();
  }

  /** Quitting waits for this. */
  onClose(close: () => unknown): void {
    this.closers.push(close);
  }

  /** A second call cuts the wait for servers short. */
  async close(): Promise<void> {
    await this.saving;
    await Promise.allSettled(this.closers.splice(0).map(async (close) => close()));
    await Promise.all(Array.from(this.servers.values(), (server) => server.dispose()));
    await this.services.demo.stop();
  }

  private keepSecrets(masker: Masker | undefined): void {
    for (const secret of masker?.known() ?? []) this.pastSecrets.set(secret.value, secret);
  }

  private drop({ masker, profile }: SavedServer): void {
    this.keepSecrets(masker);
    this.servers.delete(profile.id);
  }

  /** Takes over what the command line, or an editor, did to a saved server. */
  private adopt(id: string, profile: Profile | undefined): void {
    const server = this.servers.get(id);
    if (profile && !server) this.servers.set(id, new SavedServer(profile, this.setup.parent, this.services));
    else if (profile && server && this.written.get(id) !== canonical(profile))
      void server.update(profile).then(this.setup.onState);
    else if (!profile && server && !server.connection) this.drop(server);
    else return;
    if (profile) this.written.set(id, canonical(profile));
    this.setup.onState();
  }

  notify(message: string): void {
    this.notices = [...this.notices, message];
    this.setup.onState();
  }
}
