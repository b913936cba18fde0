// Scripts in the window: showing one, changing it, and saving a call into it. No secret is written.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import { asFailure, Failure, toProblem } from '../../shared/failure.ts';
import { JsonNode, jsonObjectProblem } from '../../shared/json.ts';
import type { ScriptEdit } from '../../shared/requests/scripts.ts';
import { type ShownScript, STEP_METHODS } from '../../shared/scripts.ts';
import { parentVariables } from '../environment/machine.ts';
import { Masker } from '../secrets/masker.ts';
import { passwordsIn } from '../secrets/password-fields.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { expectationOf } from './expected-answer.ts';
import { describeConfinement, lenderOf, lentConfinements, lifterFor } from './lending.ts';
import { ScriptDraft } from './script-draft.ts';
import { bestRehearsal, isTrusted, type LoadedScript, type ScriptLibrary } from './script-library.ts';
import { describeLaunches, isTypedOut, secretsTypedIn, valuesNamed } from './script-plans.ts';
import { newScriptFor, type SavedCall, UnsavedScript } from './unsaved-script.ts';

export function shownSteps(loaded: LoadedScript, masker: Masker): ShownScript['steps'] {
  const { passed, standings } = bestRehearsal(loaded) ?? {};
  const rehearsed = new Set(passed);
  const json = (text: string): string => masker.maskJson(text);
  return loaded.script.steps.map(({ title, note, speakerNotes, server, subject, expect, ...step }) => ({
    ...step,
    title: masker.mask(title),
    note: note && masker.mask(note),
    speakerNotes: speakerNotes && masker.mask(speakerNotes),
    server: masker.mask(server),
    subject: masker.mask(subject),
    tool: step.tool && masker.mask(step.tool),
    arguments: json(step.arguments),
    meta: step.meta && json(step.meta),
    answers: step.answers.map(json),
    expect: {
      ...expect,
      error: typeof expect.error === 'string' ? masker.mask(expect.error) : expect.error,
      contains: expect.contains?.map(masker.mask),
      values:
        expect.values && Object.fromEntries(Object.entries(expect.values).map(([path, value]) => [path, json(value)])),
    },
    rehearsed: rehearsed.has(step.key),
    standing: standings?.[step.key],
  }));
}

export class ScriptEditor {
  /** What the last edit replaced, while the file is still as that edit left it. */
  private undoable: { id: string; before: string; after: string } | undefined;
  /** The versions that our own edits have replaced, up to the one that the last of them left. */
  private lineage: { id: string; replaced: Set<string>; latest: string } | undefined;
  private editing: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly workspace: Workspace,
    private readonly library: ScriptLibrary,
  ) {}

  /** Teaches `masker` every secret that this script could bring into view. */
  async maskerFor(loaded: LoadedScript, masker = new Masker()): Promise<Masker> {
    const { workspace } = this;
    const { secrets } = workspace.services;
    masker.learn(
      loaded.record.secrets.flatMap((name) => {
        const value = secrets.get(loaded.id, name);
        return value === undefined ? [] : { name, value, role: 'quiet' as const };
      }),
    );
    for (const name of Object.keys(loaded.script.servers)) {
      const lender = await lenderOf(workspace, loaded, name);
      if (lender) masker.learn((await lender.plan(lender.profile)).secrets);
    }
    masker.learn([
      ...secretsTypedIn(loaded.script, loaded.record.passwordFields),
      ...secretsOfVariables([...parentVariables(await workspace.parent)]),
    ]);
    return masker;
  }

  async show(id: string): Promise<ShownScript> {
    const { library, workspace } = this;
    const record = library.records.get(id);
    const known = { id, path: record.path, own: library.isOwn(record), rehearsals: record.rehearsals.length };
    let loaded: LoadedScript;
    try {
      loaded = library.load(id);
    } catch (error) {
      const problem = toProblem(error, (text) => workspace.mask(text));
      return {
        ...known,
        problem,
        title: record.title ?? '',
        version: '',
        trusted: false,
        launches: [],
        confinements: [],
        hide: [],
        steps: [],
        canUndo: false,
      };
    }
    const { script, folder, version, text } = loaded;
    const masker = await this.maskerFor(loaded);
    const confinements = await lentConfinements(workspace, loaded);
    const title = masker.mask(script.title);
    if (title !== record.title) library.records.update(id, { title });
    return {
      ...known,
      title,
      version,
      trusted: isTrusted(loaded),
      launches: describeLaunches(script, folder, masker).map((section) => ({
        title: masker.mask(section.title),
        lines: section.rows?.flat().some((cell) => masker.mask(cell).includes('[masked:'))
          ? ['The file holds what look like secrets, masked here. If it is not yours, read them in the file first.']
          : [],
        rows: section.rows?.map((row) => row.map(masker.mask)),
      })),
      confinements: confinements.map(describeConfinement).map(masker.mask),
      hide: script.hide.map(masker.mask),
      steps: shownSteps(loaded, masker),
      rehearsedAt: bestRehearsal(loaded)?.at,
      canUndo: this.undoable?.id === id && this.undoable.after === text,
    };
  }

  trust(id: string, version: string): void {
    this.library.records.update(id, { trusted: this.loadVersion(id, version).launches });
  }

  /** Edits are made in turn. A window that is closing cannot wait to learn which version the last one left. */
  edit(id: string, seen: string, edit: ScriptEdit): Promise<void> {
    const done = this.editing.then(async () => {
      const known = this.lineage?.id === id ? this.lineage : undefined;
      const version = known?.replaced.has(seen) && this.library.load(id).version === known.latest ? known.latest : seen;
      await this.apply(id, version, edit);
      const replaced = known?.latest === version ? known.replaced : new Set<string>();
      this.lineage = { id, replaced: replaced.add(version), latest: this.library.load(id).version };
    });
    this.editing = done.catch(() => {});
    return done;
  }

  async editsSaved(): Promise<void> {
    await this.editing;
  }

  private async apply(id: string, version: string, edit: ScriptEdit): Promise<void> {
    const masker = await this.maskerFor(this.loadVersion(id, version));
    const loaded = this.loadVersion(id, version);
    if (edit.action === 'undo') {
      if (this.undoable?.id === id && this.undoable.after === loaded.text)
        this.library.write(loaded, this.undoable.before);
      return;
    }
    const draft = new ScriptDraft(loaded.text);
    const step = 'index' in edit ? loaded.script.steps[edit.index] : undefined;
    const lifter = await lifterFor(this.workspace, loaded, step?.server ?? '', masker);
    const text = (typed: string): string | null => (typed.trim() === '' ? null : JSON.stringify(masker.mask(typed)));
    if (edit.action === 'describe') {
      draft.set('title', text(edit.title));
      draft.set('hide', edit.hide.length > 0 ? masker.maskJson(JSON.stringify(edit.hide)) : null);
    } else if (edit.action === 'add slide') draft.addStep('{"slide":"Untitled slide"}', edit.index);
    else if (!step) throw new Failure('state', 'The script has no such step.');
    else if (edit.action !== 'change') draft.moveStep(edit.index, edit.action === 'move' ? edit.to : undefined);
    else {
      const object = (label: string, json: string): string | null => {
        const fault = json.trim() === '' ? undefined : jsonObjectProblem(json);
        if (fault) throw new Failure('input', `The ${label} ${fault}.`);
        return JsonNode.of(json).members.size === 0 ? null : lifter.lift(json);
      };
      const { title, note, speakerNotes, id: name, subject, arguments: json, meta, expect } = edit.changes;
      const set = (key: string, value: string | null): void => draft.setInStep(edit.index, key, value);
      if (step.kind === 'slide' && title?.trim() === '') throw new Failure('input', 'A slide needs a title.');
      if (subject !== undefined) set(step.kind, lifter.lift(JSON.stringify(subject)));
      if (json !== undefined && !jsonObjectProblem(json)) {
        const lender = await lenderOf(this.workspace, loaded, step.server);
        const schemas = lender?.toolbox.schemasFor(subject ?? step.subject) ?? [];
        const passwords = [
          ...schemas.flatMap((schema) => passwordsIn(JsonNode.of(json), schema)),
          ...valuesNamed(json, loaded.record.passwordFields),
        ];
        masker.learn(passwords.filter(isTypedOut));
      }
      if (json !== undefined) set('arguments', object('input', json));
      if (meta !== undefined) set('meta', object('_meta', meta));
      if (expect !== undefined) set('expect', object('expectation', expect));
      for (const [key, typed] of Object.entries({
        [step.kind === 'slide' ? 'slide' : 'title']: title,
        note,
        speakerNotes,
        id: name,
      }))
        if (typed !== undefined) set(key, text(typed));
    }
    const written = draft.text;
    this.library.write(this.loadVersion(id, version), written);
    await this.noteWritten(loaded, written, lifter.added);
  }

  /** Gives the script's id. */
  async saveCall(server: SavedServer, { scriptId, ...call }: SavedCall & { scriptId?: string }): Promise<string> {
    if (call.method === STEP_METHODS.app && scriptId === undefined)
      throw new Failure('input', "A call of an App's tool cannot begin a script.", {
        hint: 'Save the call that shows the App first, and then this one into the same script.',
      });
    const loaded = scriptId === undefined ? newScriptFor(server, this.library) : this.library.load(scriptId);
    return this.saveInto(loaded, (unsaved) => unsaved.addCall(server, call));
  }

  /** Makes a script of all the calls, or none at all. A model is offered the tools of `others` too. Gives its id. */
  async saveCalls(calls: [SavedServer, SavedCall][], others: SavedServer[] = []): Promise<string> {
    if (!calls[0]) throw new Failure('state', 'There is no call to save.');
    return this.saveInto(newScriptFor(calls[0][0], this.library), async (unsaved) => {
      for (const [index, [server, call]] of calls.entries())
        await unsaved.addCall(server, call).catch((error: unknown) => {
          const { code, message, details } = asFailure(error);
          const culprit = `call ${index + 1}, ${server.masker.mask(call.title)}`;
          throw new Failure(code, `No script was made, because of ${culprit}. ${message}`, {
            hint: 'Leave that call out, and try again.',
            ...details,
          });
        });
      for (const server of others) await unsaved.addServer(server);
    });
  }

  /** Makes a script of the calls that are run again on save, which expects their present results. Gives its id. */
  async saveReruns(server: SavedServer): Promise<string> {
    const outbound = await this.workspace.outboundMasker();
    const { settled } = server.reloading.reruns;
    if (settled.length === 0) throw new Failure('state', 'No call is marked to be run on save.');
    return this.saveCalls(
      settled.map(({ title, params, answer, failed, ignored }) => {
        const expect = expectationOf(answer && outbound.maskJson(answer), failed, ignored);
        return [server, { title, method: 'tools/call', params, expect }];
      }),
    );
  }

  /** Nothing is written until all of `change` has worked. */
  private async saveInto(loaded: LoadedScript, change: (unsaved: UnsavedScript) => Promise<void>): Promise<string> {
    const { id } = loaded;
    const unsaved = new UnsavedScript(this.workspace, this.library, loaded);
    await change(unsaved);
    if (loaded.isUnwritten) this.library.create(unsaved.loaded.text, id);
    else this.library.write(this.loadVersion(id, loaded.version), unsaved.loaded.text);
    this.library.records.update(id, { savedIntoAt: Date.now() });
    await this.noteWritten(loaded, unsaved.loaded.text, unsaved.secrets);
    await this.show(id);
    return id;
  }

  /** Its paths go on leading to the same places. */
  move(id: string, path: string): void {
    const loaded = this.library.load(id);
    const draft = new ScriptDraft(loaded.text);
    draft.relocate({ from: loaded.folder, to: dirname(path), home: homedir() });
    // The text before the last edit has paths for the old folder.
    this.undoable = undefined;
    const replaced = this.library.records.idOf(path);
    this.library.write(loaded, draft.text, path);
    if (replaced !== undefined && replaced !== id) this.library.records.remove(replaced);
  }

  private async noteWritten(loaded: LoadedScript, text: string, added: ReadonlyMap<string, string>): Promise<void> {
    const { id, record } = loaded;
    this.undoable = { id, before: loaded.text, after: text };
    if (added.size === 0) return;
    const names = new Set([...record.secrets, ...added.keys()]);
    this.library.records.update(id, { secrets: [...names] });
    await this.workspace.services.secrets.update(id, added, names);
  }

  private loadVersion(id: string, version: string): LoadedScript {
    const loaded = this.library.load(id);
    if (loaded.version === version) return loaded;
    throw new Failure('storage', 'The script has changed on disk, so nothing was done.', {
      hint: 'Look at it, and try again.',
    });
  }
}
