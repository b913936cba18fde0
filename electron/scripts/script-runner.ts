// Starts and ends the window's runs of scripts, one at a time.
import { Failure } from '../../shared/failure.ts';
import type { OAuthHooks } from '../../shared/oauth-options.ts';
import { displayName } from '../../shared/profile.ts';
import type { RunState } from '../../shared/scripts.ts';
import { study } from '../capture/exports.ts';
import { parentVariables } from '../environment/machine.ts';
import { AudienceMasker, privateTo } from '../secrets/audience-masker.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import { ModelChoice } from '../workspace/model-choice.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { OpenApp } from './app-steps.ts';
import { lenderOf, lentConfinements, lentSandbox } from './lending.ts';
import { OpenRehearsal } from './open-rehearsal.ts';
import { secretsMaskedIn } from './recorded-secrets.ts';
import type { RecordingFiles } from './recording-files.ts';
import { ScriptConnections, type StoredSecrets } from './script-connections.ts';
import type { ScriptEditor } from './script-editor.ts';
import { type LoadedScript, requireTrust, type ScriptLibrary, verdictsOf } from './script-library.ts';
import { profileOfServer } from './script-plans.ts';
import { ScriptRun, type Source } from './script-run.ts';

/** A browser that opens in the middle of a demo would ruin it, so signing in is left to the saved server. */
function hooksOf(lender: SavedServer | undefined, name: string): OAuthHooks {
  const failure = new Failure('authorization', `${name} needs you to sign in.`, {
    hint: lender
      ? 'Sign in on its page, then try again.'
      : 'Choose "Add its servers to the sidebar", sign in there, then try again.',
  });
  return { ...lender?.authorization.hooks, authorizationCallbackHandler: () => Promise.reject(failure) };
}

const consentKey = ({ id, launches }: LoadedScript, server: string): string => JSON.stringify([id, launches, server]);

export class ScriptRunner {
  run: ScriptRun | undefined;
  private starting: Promise<unknown> = Promise.resolve();
  /** A consent lasts until the app quits, or the script starts something else. */
  private readonly unconfined = new Set<string>();
  /** What the saved servers lent when a step was last run by itself. */
  private confinements = '';

  constructor(
    private readonly workspace: Workspace,
    private readonly library: ScriptLibrary,
    private readonly editor: ScriptEditor,
    private readonly recordings: RecordingFiles,
    private readonly openApp?: OpenApp,
  ) {}

  async rehearse(id: string): Promise<void> {
    const run = await this.start(id, 'rehearsal');
    const { path, header } = run.capture.writer;
    const verdicts = verdictsOf(run.loaded.script, await run.rehearse());
    await this.library.addRehearsal(run.loaded, { path, at: header.startedAt, ...verdicts });
    // What is done in a view afterwards belongs in the recording too.
    if (!Object.values(run.state.outcomes).some((outcome) => outcome?.view)) await run.end();
    await this.recordings.keep(id);
  }

  async check(id: string): Promise<void> {
    const run = await this.start(id, 'check');
    await run.check().finally(() => run.end());
  }

  async present(id: string, live: boolean): Promise<void> {
    const run = await this.start(id, 'presentation', live);
    this.workspace.presenting = true;
    if (live) run.warmUp();
  }

  /** Goes on with the servers that are running, as long as the script still starts the same ones, confined alike. */
  async runStep(id: string, key: string, source: Source): Promise<void> {
    let { run } = this;
    if (!this.workspace.presenting || !run) {
      const loaded = this.loadTrusted(id);
      const confinements = JSON.stringify(await lentConfinements(this.workspace, loaded));
      const goesOn =
        confinements === this.confinements &&
        run?.purpose === 'steps' &&
        !run.isOver &&
        run.loaded.id === id &&
        run.loaded.launches === loaded.launches;
      run = goesOn && run ? run : await this.start(id, 'steps');
      this.confinements = confinements;
      await this.editor.maskerFor(loaded, run.connections.setup.masker);
      run.follow(loaded);
    }
    await run.runStep(key, source);
  }

  allowUnconfined(id: string, key: string): void {
    const { run } = this;
    const refused = run?.loaded.id === id ? run.stepOf(key) : undefined;
    if (!run || !refused?.outcome?.lacksSandbox) throw new Failure('state', 'Run the step again first.');
    this.unconfined.add(consentKey(run.loaded, refused.step.server));
  }

  /** The results on a script's page follow its steps as they are edited. */
  followEdits(id: string): void {
    const { run } = this;
    if (run?.loaded.id !== id || run.state.running || this.workspace.presenting) return;
    const loaded = this.library.load(id);
    if (loaded.launches === run.loaded.launches) return run.follow(loaded);
    // The run keeps the servers that were allowed, so the next step that is sent starts a new one.
    const script = { ...run.loaded.script, steps: loaded.script.steps };
    run.follow({ ...run.loaded, version: loaded.version, script });
  }

  async end(): Promise<void> {
    await this.starting;
    await this.endRun();
  }

  /** Ends the run, and lets go of its results too. */
  async discard(): Promise<void> {
    await this.end();
    if (this.run) this.workspace.services.captures.finish(this.run.capture.id);
    this.run = undefined;
    this.workspace.services.announce('scriptRunChanged');
  }

  private async endRun(): Promise<void> {
    const { run } = this;
    const mayHaveClicks = run?.purpose === 'rehearsal' && !run.isOver;
    this.workspace.presenting = false;
    await run?.end();
    if (mayHaveClicks) await this.recordings.keep(run.loaded.id);
  }

  private notePasswordFields(id: string, names: string[]): void {
    const { passwordFields = [] } = this.library.records.get(id);
    if (names.some((name) => !passwordFields.includes(name)))
      this.library.records.update(id, { passwordFields: [...new Set([...passwordFields, ...names])] });
    this.run?.maskAgain();
  }

  private loadTrusted(id: string): LoadedScript {
    const loaded = this.library.load(id);
    requireTrust(loaded);
    if (loaded.script.steps.length === 0) throw new Failure('state', 'This script has no steps yet.');
    return loaded;
  }

  private start(id: string, purpose: RunState['purpose'], live = true): Promise<ScriptRun> {
    const starting = this.starting.then(async () => {
      await this.library.judgeRehearsals(id);
      // A recording starts nothing, so it needs no consent.
      const loaded = live ? this.loadTrusted(id) : this.library.load(id);
      await this.endRun();
      const earlier = this.run;
      this.run = await this.create(loaded, purpose);
      if (earlier) this.workspace.services.captures.finish(earlier.capture.id);
      this.workspace.services.changed();
      this.workspace.services.announce('scriptRunChanged');
      return this.run;
    });
    this.starting = starting.catch(() => {});
    return starting;
  }

  private async audienceMasker(loaded: LoadedScript): Promise<AudienceMasker> {
    const { script, record } = loaded;
    const masker = new AudienceMasker(privateTo(parentVariables(await this.workspace.parent), script.hide));
    await this.editor.maskerFor(loaded, masker);
    const rehearsals = await OpenRehearsal.openAll(record.rehearsals);
    try {
      for (const rehearsal of rehearsals) masker.learn(secretsMaskedIn(rehearsal, script.steps));
      // A step is on screen before it is sent, and may hold a value that only an answer shows to be a credential.
      for (const { capture } of rehearsals) await study(capture, masker);
    } finally {
      for (const { capture } of rehearsals) capture.close();
    }
    return masker;
  }

  /** The lender is looked for each time, since the user may add it in answer to a failed step. */
  private async storedSecrets(loaded: LoadedScript, server: string): Promise<StoredSecrets> {
    const lender = await lenderOf(this.workspace, loaded, server);
    const lent = await lender?.secretLookup();
    return {
      get: (name) => lent?.(name) ?? this.workspace.services.secrets.get(loaded.id, name),
      sandbox: lentSandbox(lender),
      refused: lender?.refused,
      howToAdd: lender
        ? `open ${displayName(lender.profile)} under Servers and type the value in place of the reference`
        : 'choose "Add its servers to the sidebar" and type the value there in place of the reference',
    };
  }

  private async create(loaded: LoadedScript, purpose: RunState['purpose']): Promise<ScriptRun> {
    const { workspace, library } = this;
    const { captures, demo, programFolder, announce } = workspace.services;
    const { id, script, folder } = loaded;
    const masker = await (purpose === 'presentation' ? this.audienceMasker(loaded) : this.editor.maskerFor(loaded));
    workspace.noteScriptMasker(masker);
    const lenders = new Map<string, SavedServer | undefined>();
    for (const name of Object.keys(script.servers)) lenders.set(name, await lenderOf(workspace, loaded, name));
    const capture = await captures.create(
      `${masker.mask(script.title)} (${purpose})`,
      purpose === 'rehearsal' ? library.newRehearsalPath(id) : undefined,
    );
    const connections = new ScriptConnections({
      masker,
      programFolder,
      demo,
      sink: capture.writer,
      model: script.model,
      withStoredKey: (model) => new ModelChoice(workspace).withKey(model),
      outboundMasker: () => workspace.outboundMasker(),
      isUnconfined: (server) => this.unconfined.has(consentKey(loaded, server)),
      onPasswordFields: (names) => this.notePasswordFields(id, names),
      profiles: new Map(
        Object.entries(script.servers).map(([name, settings]) => [name, profileOfServer(name, settings, folder)]),
      ),
      machine: (name) => (lenders.get(name) ?? workspace).parent,
      oauthHooks: (name) => hooksOf(lenders.get(name), name),
      storedSecrets: (name) => this.storedSecrets(loaded, name),
    });
    const indexed = await captures.capture(capture.id);
    return new ScriptRun(
      loaded,
      purpose,
      connections,
      capture,
      (entry) => indexed.positionOf(entry),
      () => announce('scriptRunChanged'),
      this.openApp,
    );
  }
}
