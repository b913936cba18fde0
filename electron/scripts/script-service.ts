// Everything about scripts that the window loads on first use.
import { existsSync, unwatchFile, watchFile } from 'node:fs';
import { basename } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import type { Comparison } from '../../shared/requests/scripts.ts';
import type { ShownScript } from '../../shared/scripts.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { OpenApp } from './app-steps.ts';
import { compareCaptures } from './comparison.ts';
import { lenderOf } from './lending.ts';
import { RecordingFiles, type RecordingWriter } from './recording-files.ts';
import { ScriptEditor } from './script-editor.ts';
import { requireTrust, ScriptLibrary } from './script-library.ts';
import { profileOfServer } from './script-plans.ts';
import { ScriptRunner } from './script-runner.ts';
import type { ScriptRecords } from './script-records.ts';
import TOUR from './tour.porthole.yaml?raw';

const TOUR_ID = 'tour';
/** The versions of the tour that earlier releases wrote. */
const EARLIER_TOURS = new Set(['515448fca8cb8e277c2742b250d3ef8cfe38e0e1aae636879c9e4637b67e3ad1']);

export class ScriptService {
  readonly library: ScriptLibrary;
  readonly editor: ScriptEditor;
  readonly runner: ScriptRunner;
  private readonly recordings: RecordingFiles;
  private watched: string | undefined;

  constructor(
    private readonly workspace: Workspace,
    private readonly records: ScriptRecords,
    writeRecording: RecordingWriter,
    openApp?: OpenApp,
  ) {
    const { captures, changed } = workspace.services;
    this.library = new ScriptLibrary(records, (path) => {
      for (const { id } of captures.list()) if (captures.describe(id).path === path) captures.remove(id);
      changed();
    });
    this.editor = new ScriptEditor(workspace, this.library);
    this.recordings = new RecordingFiles(workspace, this.library, writeRecording);
    this.runner = new ScriptRunner(workspace, this.library, this.editor, this.recordings, openApp);
    workspace.onClose(() => this.editor.editsSaved());
    workspace.onClose(() => this.runner.discard());
  }

  /** The script in view follows what an editor, or git, does to its file. */
  async show(id: string): Promise<ShownScript> {
    const { path } = this.records.get(id);
    if (path !== this.watched) {
      if (this.watched !== undefined) unwatchFile(this.watched);
      watchFile(path, { persistent: false, interval: 300 }, () => this.workspace.services.announce('scriptsChanged'));
      this.watched = path;
    }
    await this.library.judgeRehearsals(id);
    const shown = await this.editor.show(id);
    if (shown.problem) return shown;
    if (id === TOUR_ID && shown.own && EARLIER_TOURS.has(shown.version))
      return this.show(this.library.create(TOUR, id));
    this.runner.followEdits(id);
    // The page hears of a new rehearsal as of any other change.
    void this.recordings.follow(id);
    return shown;
  }

  openTour(): string {
    return existsSync(this.records.byId.get(TOUR_ID)?.path ?? '') ? TOUR_ID : this.library.create(TOUR, TOUR_ID);
  }

  async move(id: string, path: string): Promise<void> {
    const from = this.records.get(id).path;
    await this.recordings.follow(id);
    this.editor.move(id, path);
    await this.recordings.keep(id, from);
  }

  async adoptRehearsal(id: string, path: string): Promise<void> {
    await this.library.adoptRehearsal(this.library.load(id), path);
    await this.recordings.keep(id);
  }

  async remove(id: string): Promise<void> {
    if (this.runner.run?.loaded.id === id) await this.runner.discard();
    const { title, path } = this.records.get(id);
    const name = title ?? basename(path);
    await this.workspace.removals.keep({ kind: 'script', name, owner: id, files: this.library.ownFiles(id) });
    this.library.remove(id);
    await this.workspace.services.secrets.remove(id);
  }

  /** Saved servers have the place to type a secret and to sign in. Nothing is started. */
  async addServers(id: string): Promise<void> {
    const loaded = this.library.load(id);
    requireTrust(loaded);
    for (const [name, settings] of Object.entries(loaded.script.servers)) {
      const lender = await lenderOf(this.workspace, loaded, name);
      const server = lender ?? (await this.workspace.add(profileOfServer(name, settings, loaded.folder)));
      this.workspace.show('server', server.profile.id);
    }
  }

  compareRehearsals(id: string): Promise<Comparison> {
    const [before, after] = this.records.get(id).rehearsals.slice(-2);
    if (!before || !after) throw new Failure('state', 'Rehearse twice, and there is something to compare.');
    return this.compare(before.path, after.path);
  }

  async compare(before: string, after: string): Promise<Comparison> {
    const { verdict, sections } = await compareCaptures(before, after);
    return { verdict, sections };
  }
}
