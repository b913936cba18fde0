// Reload on save, for one saved server: from its first start with the switch on, until it is disconnected.
import { isDeepStrictEqual } from 'node:util';
import { Failure, toProblem } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import type { ReloadState } from '../../shared/reload.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { unlessAborted } from '../base/waiting.ts';
import { sourcesOf } from '../reload/project.ts';
import type { Cause, ReloadLoop } from '../reload/reload-loop.ts';
import { buildDigest, type ReloadRecord, reloadRecords } from '../storage/reload-records.ts';
import { Reruns } from './reruns.ts';
import type { SavedServer, Services } from './saved-server.ts';
import type { ToolCall } from './toolbox.ts';

export class Reloading {
  /** Settles once the reload under way has a server again, or has failed. */
  underWay: Promise<unknown> | undefined;
  private loop: ReloadLoop | undefined;
  /** The user has asked for the server to run. */
  private wanted = false;
  private syncing: Promise<void> = Promise.resolve();
  private news: Pick<ReloadState, 'phase' | 'last' | 'problem' | 'ownFiles' | 'newTools'> = {
    phase: 'off',
    ownFiles: [],
    newTools: [],
  };
  private stored: ReloadRecord | undefined;
  private knownReruns: Reruns | undefined;
  /** The process on which a tool that is not read-only was called. It may have something to write as it exits. */
  private dirtyInstance: string | undefined;
  private readonly records;

  constructor(
    private readonly server: SavedServer,
    private readonly services: Services,
  ) {
    this.records = reloadRecords(services.dataFolder, (message) => this.complain(new Failure('storage', message)));
  }

  get reruns(): Reruns {
    return (this.knownReruns ??= new Reruns(this.server, this.record, {
      changed: () => this.tell({}),
      store: (change) => this.store(change),
    }));
  }

  async state(): Promise<ReloadState> {
    const { server } = this;
    const plan = await server.plan(server.profile);
    server.masker.learn(plan.secrets);
    const sources = this.loop?.sources ?? sourcesOf(plan.profile, plan.machine);
    return {
      ...this.news,
      offered: sources !== undefined,
      folder: sources && server.masker.mask(sources.folder),
      unallowedBuild: this.unallowedBuild,
      reruns: server.profile.reload ? this.reruns.shown : [],
    };
  }

  allowBuild(build: string): void {
    this.store({ allowedBuild: buildDigest(build) });
    this.tell({ problem: undefined });
  }

  /** Follows the saved settings. */
  sync(): Promise<void> {
    return (this.syncing = this.syncing.then(() => this.watch()).catch((error: unknown) => this.complain(error)));
  }

  /** The user starts the server. With the switch on, it is watched from now on, and built first. */
  async start(launch: () => Promise<void>): Promise<void> {
    this.wanted = true;
    if (this.server.profile.reload) await this.sync();
    const { loop } = this;
    if (!loop) return launch();
    this.tell({ last: undefined });
    await loop.enqueue((signal) => this.restart(loop, undefined, launch, signal));
  }

  stop(): Promise<void> {
    this.wanted = false;
    return this.sync();
  }

  async rerun(): Promise<void> {
    await this.underWay;
    this.server.connected();
    await (this.loop?.enqueue((signal) => this.reruns.runAll(signal)) ??
      this.reruns.runAll(new AbortController().signal));
  }

  /** What the server writes during a call is no save. */
  async during({ name }: ToolCall, send: () => Promise<CallOutcome>): Promise<CallOutcome> {
    if (!this.server.toolbox.isReadOnly(name)) this.dirtyInstance = this.server.connection?.instance;
    return send().finally(this.loop?.authorship.begin('server'));
  }

  private get record(): ReloadRecord {
    return (this.stored ??= this.records.find(this.server.profile.id) ?? { calls: [], ignored: [] });
  }

  private get unallowedBuild(): string | undefined {
    const build = this.server.profile.reloadBuild?.trim();
    return build && buildDigest(build) !== this.record.allowedBuild ? build : undefined;
  }

  private store(change: Partial<ReloadRecord>): void {
    this.records.write(this.server.profile.id, (this.stored = { ...this.record, ...change }));
  }

  private tell(news: Partial<typeof this.news>): void {
    this.news = { ...this.news, ...news };
    this.services.announce('reloadChanged', { serverId: this.server.profile.id });
  }

  private complain(error: unknown): void {
    this.tell({ problem: toProblem(error, this.server.masker.mask) });
  }

  private async watch(): Promise<void> {
    const { server } = this;
    const plan = this.wanted && server.profile.reload ? await server.plan(server.profile) : undefined;
    const sources = plan && sourcesOf(plan.profile, plan.machine);
    if (plan) this.reruns.compareAll();
    if (sources ? isDeepStrictEqual(sources, this.loop?.sources) : !plan && !this.loop && !this.news.problem) return;
    const old = this.loop;
    this.loop = undefined;
    await old?.close();
    this.tell({ phase: 'off', problem: undefined, last: undefined, ownFiles: [], newTools: [] });
    if (!plan) return;
    if (!sources)
      throw new Failure('input', 'There is nothing to watch: the command names no local project.', {
        hint: 'Name the files or folders in the reload options.',
      });
    const { ReloadLoop } = await import('../reload/reload-loop.ts');
    const loop: ReloadLoop = (this.loop = new ReloadLoop(sources, {
      reload: (cause, signal) => this.reload(loop, cause, signal),
      onTrouble: (error) => this.complain(error),
      onOwnFile: (name) => this.tell({ ownFiles: [...new Set([...this.news.ownFiles, server.masker.mask(name)])] }),
    }));
    await loop.ready;
    this.tell({ phase: 'watching' });
  }

  private async restart(
    loop: ReloadLoop,
    cause: Cause | undefined,
    launch: () => Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    const { server } = this;
    try {
      const { machine, target, secrets } = await server.plan(server.profile);
      server.masker.learn(secrets);
      if (this.unallowedBuild)
        throw new Failure('state', 'The build command has not been allowed, so nothing was run.');
      this.tell({ phase: loop.sources.build ? 'building' : 'starting', problem: undefined });
      await loop.prepare(cause, { machine, target }, signal);
      this.tell({ phase: 'starting' });
      const listed = launch().then(() => server.catalog.toolsListed);
      await unlessAborted(listed, signal).finally(loop.authorship.begin('server'));
    } finally {
      this.tell({ phase: 'watching' });
    }
  }

  private async reload(loop: ReloadLoop, cause: Cause, signal: AbortSignal): Promise<void> {
    const { server } = this;
    const { timeline, connection } = (await server.recordTo()).run;
    const { tools } = server.catalog.lists;
    const before = tools.items;
    const row = timeline.report({ kind: 'event', title: 'reload', text: cause.sentence, opensFold: true });
    const end = (title: string, text: string, level?: 'error'): void =>
      void timeline.report({ kind: 'event', title, text, level, closesFold: row });
    const last = { cause: server.masker.mask(cause.subject), at: cause.at };
    const launch = (): Promise<void> =>
      server.launch(undefined, { overlaps: this.dirtyInstance !== connection.instance });
    try {
      await (this.underWay = this.restart(loop, cause, launch, signal));
    } catch (error) {
      if (signal.aborted) return end('reload given up', 'given up for a later one');
      const { message, evidence } = toProblem(error, String);
      end('reload failed', [message, evidence].filter(Boolean).join('\n'), 'error');
      this.tell({ last });
      throw error;
    } finally {
      this.underWay = undefined;
    }
    // With invalid options the old process is kept, which is no reload.
    if (!connection.session || connection.since < cause.at) {
      end('reload failed', connection.failure?.message ?? connection.notice ?? 'The server did not start.', 'error');
      return this.tell({ last });
    }
    const added = [...tools.items.keys()].filter((name) => !before.has(name));
    const removed = [...before.keys()].filter((name) => !tools.items.has(name));
    const changes = [
      added.length > 0 && plural(added.length, 'new tool'),
      removed.length > 0 && `${plural(removed.length, 'tool')} removed`,
    ];
    end('reloaded', changes.filter(Boolean).join(', ') || plural(tools.items.size, 'tool'));
    this.tell({ last: { ...last, took: Date.now() - cause.at }, newTools: before.size > 0 ? added : [] });
    await this.reruns.runAll(signal);
  }
}
