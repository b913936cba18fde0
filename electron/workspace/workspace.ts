// Everything that the window shows and acts on. It knows nothing of Electron.
import { join } from 'node:path';
import { Failure, messageOf, toProblem } from '../../shared/failure.ts';
import type { Announce } from '../../shared/ipc.ts';
import { type Profile, profileSchema, type ProfileSettings } from '../../shared/profile.ts';
import type { AppState } from '../../shared/servers.ts';
import { CaptureLibrary } from '../capture/capture-library.ts';
import { workerScanner } from '../capture/worker-scanner.ts';
import { DemoLauncher } from '../connections/demo-launcher.ts';
import type { ConversationSecrets } from '../models/conversation-secrets.ts';
import { Masker } from '../secrets/masker.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import { captureNotes } from '../storage/capture-notes.ts';
import { DetachedSessions } from '../storage/detached-sessions.ts';
import { newProfile, ProfileStore } from '../storage/profile-store.ts';
import { liftSecrets, maskedName } from '../storage/profile-texts.ts';
import { type Cipher, SecretStore } from '../storage/secret-store.ts';
import { followLimits, keptSizeNow, loadLimits } from '../storage/stored-limits.ts';
import { idOfOutsideChange, UndoStore } from '../storage/undo-store.ts';
import { Removals } from './removals.ts';
import { type Parent, SavedServer, type Services } from './saved-server.ts';
import { inPlaceOf, namedApart, targetOf } from './twins.ts';
import { Versions } from './versions.ts';

const EXPIRY_INTERVAL = 3_600_000;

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
  readonly versions: Versions;
  readonly removals: Removals;
  /** What the placeholders on the Chat page stand for. */
  chatSecrets: ConversationSecrets | undefined;
  /** While an audience is watching, no secret can be revealed. */
  presenting = false;
  private readonly servers = new Map<string, SavedServer>();
  private readonly profiles: ProfileStore;
  private readonly undo: UndoStore;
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
  /** Removed servers that are still stopping, or having their tokens revoked. */
  private ending: Promise<unknown> = Promise.resolve();

  constructor(private readonly setup: WorkspaceSetup) {
    const { dataFolder, programFolder, cipher } = setup;
    const notify = (message: string): void => this.notify(message);
    loadLimits(dataFolder, notify);
    this.profiles = new ProfileStore(dataFolder, notify);
    const notes = captureNotes(dataFolder, notify);
    this.services = {
      captures: new CaptureLibrary(
        join(dataFolder, 'captures'),
        workerScanner(join(programFolder, 'search-worker.cjs')),
        setup.onTraffic,
        notes,
        () => keptSizeNow(dataFolder),
      ),
      secrets: new SecretStore(dataFolder, cipher, notify),
      placeholders: new Set(),
      detached: new DetachedSessions(dataFolder, notify),
      demo: new DemoLauncher(programFolder, dataFolder),
      dataFolder,
      programFolder,
      changed: setup.onState,
      announce: setup.announce,
    };
    this.undo = new UndoStore(dataFolder, this.services.secrets, notify, () => setup.announce('undoChanged'));
    this.versions = new Versions(this.undo, this.services.secrets);
    this.removals = new Removals({
      store: this.undo,
      versions: this.versions,
      services: this.services,
      notes,
      notify,
      isSaved: (id) => this.servers.has(id),
      saveServer: (profile) => {
        this.write(profile);
        this.servers.set(profile.id, new SavedServer(profile, setup.parent, this.services));
      },
    });
    for (const profile of this.profiles.readAll())
      this.servers.set(profile.id, new SavedServer(profile, setup.parent, this.services));
    this.saving = this.services.secrets.load();
    const expire = (): void => this.inBackground(() => this.removals.expire());
    const expiring = setInterval(expire, EXPIRY_INTERVAL).unref();
    this.onClose(() => clearInterval(expiring));
    expire();
    try {
      this.onClose(this.profiles.watch((id) => this.inBackground(() => this.adopt(id))));
      this.onClose(followLimits(dataFolder));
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
    return this.requireServer(id);
  }

  /** Adding the same settings twice, with the same secrets, gives the server that exists. Any other gets a name of its own. */
  async add(settings: ProfileSettings, parent = this.setup.parent): Promise<SavedServer> {
    const typed = newProfile(settings);
    const lifted = liftSecrets(typed);
    const shape = (profile: Profile): string => canonical({ ...liftSecrets(profile).profile, id: 'any' });
    await this.saving;
    const agrees = (id: string): boolean =>
      [...lifted.added].every(([name, value]) => (this.services.secrets.get(id, name) ?? value) === value);
    const saved = Array.from(this.servers.values(), ({ profile }) => profile);
    const twin = saved
      .filter((profile) => targetOf(profile) === targetOf(typed))
      .find((profile) => shape(profile) === shape(inPlaceOf(profile, typed)) && agrees(profile.id));
    // The name comes from the profile without its secrets, since it may be made of the address.
    const added = twin ? inPlaceOf(twin, typed) : { ...typed, name: namedApart(lifted.profile, saved).name };
    const server = this.servers.get(added.id) ?? new SavedServer(liftSecrets(added).profile, parent, this.services);
    server.parent = parent;
    this.servers.set(server.profile.id, server);
    await this.save(added);
    return server;
  }

  /** The one way to change a server. What it was stays as an earlier version. `given` has secrets that it refers to. */
  save(typed: Profile, given: ReadonlyMap<string, string> = new Map()): Promise<Profile> {
    return this.inTurn(() => this.change(typed, given));
  }

  restoreVersion(id: string): Promise<void> {
    return this.inTurn(async () => {
      const version = this.undo.get(id);
      if (!version.profile) throw new Failure('state', 'This is no version of a server.');
      await this.change(version.profile, this.services.secrets.valuesOf(id), id);
      await this.undo.delete(id);
    });
  }

  /** Ends a server and revokes its tokens. All else can be restored, and its captures stay. */
  async remove(id: string): Promise<void> {
    const server = await this.inTurn(async () => {
      const removed = this.requireServer(id);
      await this.keepRemoved(removed);
      this.profiles.remove(id);
      this.drop(removed);
      this.setup.onState();
      return removed;
    });
    const ended = this.end(server);
    this.ending = Promise.allSettled([this.ending, ended]);
    await ended;
  }

  async restoreRemoved(id: string): Promise<void> {
    await this.ending;
    const restored = await this.inTurn(() => this.removals.restore(id));
    this.show(restored.kind, restored.id);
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
    return new OutboundMasker(await this.knownSecrets());
  }

  /** For text from a capture, which was masked with what was known when it came. It guesses at nothing. */
  async currentMasker(): Promise<Masker> {
    return new Masker(await this.knownSecrets());
  }

  private async knownSecrets(): Promise<NamedSecret[]> {
    await this.saving;
    const servers = [...this.servers.values()];
    for (const server of servers) server.masker.learn((await server.plan(server.profile)).secrets);
    return [
      ...servers.flatMap(({ masker }) => masker.known()),
      ...(this.scriptMasker?.known() ?? []),
      ...this.pastSecrets.values(),
    ];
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
    await Promise.all([this.ending, ...Array.from(this.servers.values(), (server) => server.dispose())]);
    await this.services.demo.stop();
  }

  private requireServer(id: string): SavedServer {
    const server = this.servers.get(id);
    if (!server) throw new Failure('state', 'This server has been removed.');
    return server;
  }

  private inTurn<Value>(work: () => Promise<Value>): Promise<Value> {
    const done = this.saving.then(work);
    this.saving = done.catch(() => {});
    return done;
  }

  private inBackground(work: () => Promise<void>): void {
    this.inTurn(work).catch((error: unknown) => this.notifyOf(error));
  }

  private async change(typed: Profile, given: ReadonlyMap<string, string>, versionId?: string): Promise<Profile> {
    const { secrets } = this.services;
    const server = this.requireServer(typed.id);
    const { profile, added, referenced } = liftSecrets(typed);
    const fresh = new Map([...given, ...added].filter(([name]) => referenced.has(name)));
    const changes = this.versions.preview(server.profile, typed, given);
    this.versions.keep(server.profile, changes);
    if (versionId) secrets.copy(versionId, profile.id);
    await secrets.update(profile.id, fresh, referenced);
    await server.update(profile);
    this.setup.onState();
    this.write(profile);
    await this.versions.hideSecrets(profile, [...added.values()]);
    await this.versions.trim(profile.id);
    return profile;
  }

  private write(profile: Profile): void {
    this.profiles.write(profile);
    this.written.set(profile.id, canonical(profile));
  }

  private keepRemoved({ profile, masker }: SavedServer): Promise<void> {
    return this.removals.keep({ kind: 'server', name: maskedName(profile, masker), owner: profile.id, profile });
  }

  private async end(server: SavedServer): Promise<void> {
    const { secrets } = this.services;
    const { profile, masker } = server;
    try {
      if (secrets.tokensOf(profile.id)) await (await import('./signing-in.ts')).signOutForGood(server);
    } catch (error) {
      const { message } = toProblem(error, masker.mask);
      this.notify(
        `${maskedName(profile, masker)} was removed, but its tokens may still be valid. ${message} Revoke them in your account at the authorization server.`,
      );
    }
    await server.dispose();
    server.history.close();
    this.keepSecrets(masker);
    await secrets.remove(profile.id);
    this.setup.onState();
  }

  /** Every outbound masker will know these. */
  keepSecrets(masker: Masker | undefined): void {
    for (const secret of masker?.known() ?? []) this.pastSecrets.set(secret.value, secret);
  }

  private drop({ masker, profile }: SavedServer): void {
    this.keepSecrets(masker);
    this.servers.delete(profile.id);
  }

  /** Takes over what the command line, or an editor, did to a saved server. */
  private async adopt(id: string): Promise<void> {
    const server = this.servers.get(id);
    const profile = this.profiles.find(id);
    if (profile && !server) {
      this.servers.set(id, new SavedServer(profile, this.setup.parent, this.services));
      // Some editors save a file by deleting it and writing it again.
      for (const entry of this.undo.list())
        if (entry.kind === 'server' && entry.owner === id) {
          this.services.secrets.copy(entry.id, id);
          this.undo.write({ ...entry, kind: 'version' });
        }
    } else if (profile && server && this.written.get(id) !== canonical(profile)) {
      const changes = this.versions.preview(server.profile, profile);
      this.versions.keep(server.profile, changes, idOfOutsideChange(server.profile, profile));
      await server.update(profile);
      await this.versions.trim(id);
    } else if (!this.profiles.has(id) && server && !server.connection) {
      await this.keepRemoved(server);
      this.drop(server);
    } else return;
    if (profile) this.written.set(id, canonical(profile));
    this.setup.onState();
  }

  notify(message: string): void {
    this.notices = [...this.notices, message];
    this.setup.onState();
  }
}
