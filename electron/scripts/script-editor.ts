// Scripts in the window: showing one, changing it, and saving a call into it. No secret is written.
import { homedir } from 'node:os';
import { dirname } from 'node:path';
import type { NamedModel } from '../../shared/chat.ts';
import { Failure, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { Copied } from '../../shared/requests/fields.ts';
import type { ScriptEdit } from '../../shared/requests/scripts.ts';
import { type ShownScript, STEP_METHODS } from '../../shared/scripts.ts';
import { parentVariables } from '../environment/machine.ts';
import { Masker } from '../secrets/masker.ts';
import { passwordsIn } from '../secrets/password-fields.ts';
import { namesIn } from '../secrets/placeholders.ts';
import { maskedName, secretsOfVariables } from '../storage/profile-texts.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NO_SECRET_FOR_APPS } from './app-steps.ts';
import { partsOfCall } from './call-parts.ts';
import { expectationOf } from './expected-answer.ts';
import { escapeReferences } from './references.ts';
import { emptyScript, ScriptDraft } from './script-draft.ts';
import { bestRehearsal, isTrusted, type LoadedScript, rehearsedKeys, type ScriptLibrary } from './script-library.ts';
import { describeLaunches, isTypedOut, secretsTypedIn, valuesNamed } from './script-plans.ts';
import { SecretLifter } from './secret-lifter.ts';
import { isSameServer, writtenServerOf } from './server-settings.ts';

export interface SavedCall extends Copied {
  scriptId?: string;
  title: string;
  method: string;
  params: string;
  /** JSON, without secrets. */
  expect?: string;
}

export function shownSteps(loaded: LoadedScript, masker: Masker): ShownScript['steps'] {
  const rehearsed = rehearsedKeys(loaded);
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
  }));
}

/** The saved server that is a script's server too. It lends its secrets and its sign-in. */
export async function lenderOf(
  workspace: Workspace,
  { script, folder }: LoadedScript,
  name: string,
): Promise<SavedServer | undefined> {
  const settings = script.servers[name];
  const alike = workspace.state.servers.filter(({ profile }) => settings && isSameServer(profile, settings, folder));
  const chosen = alike.find((server) => server.name === name) ?? alike[0];
  return chosen && workspace.server(chosen.profile.id);
}

function unused(stem: string, isTaken: (name: string) => boolean, separator: string): string {
  let name = stem;
  for (let copy = 2; isTaken(name); copy++) name = `${stem}${separator}${copy}`;
  return name;
}

const labelOf = ({ profile, masker }: SavedServer): string => clip(maskedName(profile, masker), 80);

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
        hide: [],
        steps: [],
        canUndo: false,
      };
    }
    const { script, folder, version, text } = loaded;
    const masker = await this.maskerFor(loaded);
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
    const lifter = await this.lifterFor(loaded, step?.server ?? '', masker);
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
    await this.commit(loaded, draft, lifter);
  }

  /** Gives the script's id. */
  async saveCall(
    server: SavedServer,
    {
      scriptId,
      title,
      method,
      params: given,
      expect,
      asking,
      ...copied
    }: SavedCall & { asking?: { prompt: string; model: NamedModel; answers: string[] } },
  ): Promise<string> {
    const { profile, masker } = server;
    const fault = jsonObjectProblem(given);
    if (fault) throw new Failure('input', `The input ${fault}.`);
    if (method === STEP_METHODS.app && scriptId === undefined)
      throw new Failure('input', "A call of an App's tool cannot begin a script.", {
        hint: 'Save the call that shows the App first, and then this one into the same script.',
      });
    masker.learn((await server.plan(profile)).secrets);
    if (method === STEP_METHODS.app && namesIn(masker.maskJson(given)).length > 0)
      throw new Failure('input', 'Nothing was saved: the arguments hold a secret.', { hint: NO_SECRET_FOR_APPS });
    // A chat has placeholders of its own.
    const chat = asking && this.workspace.chatSecrets;
    if (chat) masker.learn(chat.behind(given));
    const params = server.admit(
      chat?.resolve({ id: profile.id, tools: [] }, given) ?? given,
      server.provenanceOf(copied),
    );
    const answers =
      asking?.answers.map((answer) => server.admit(answer, { origin: 'this capture' })) ??
      server.answersTo(method, params);
    const id = scriptId ?? this.library.create(emptyScript(this.unusedTitle(labelOf(server))));
    const loaded = this.library.load(id);
    const { servers, steps } = loaded.script;
    const draft = new ScriptDraft(loaded.text);
    const lifter = await this.lifterFor(loaded, server, masker);
    const name = await this.listServer(server, loaded, draft, lifter);

    const { kind, subject, json, meta } = partsOfCall(method, JsonNode.of(escapeReferences(params)));
    const [liftedArguments, liftedSubject] = [lifter.lift(json), lifter.lift(JSON.stringify(subject))];
    const prompt =
      asking &&
      lifter.liftMasked(
        JSON.parse(escapeReferences(JSON.stringify(asking.prompt))) as string,
        chat?.behind(asking.prompt) ?? [],
      );
    const stem =
      kind === 'read'
        ? 'resource'
        : masker
            .mask(subject)
            .replace(/[^\w-]+/g, '_')
            .slice(0, 40);
    const members: [string, string | false][] = [
      ['title', JSON.stringify(masker.mask(title.trim() || subject))],
      ['id', JSON.stringify(unused(stem, (taken) => steps.some((step) => step.id === taken), '-'))],
      ['server', Object.keys(servers).some((other) => other !== name) && JSON.stringify(name)],
      ['ask', prompt !== undefined && JSON.stringify(prompt)],
      [asking ? 'tool' : kind, liftedSubject],
      ['arguments', JsonNode.of(json).members.size > 0 && liftedArguments],
      ['meta', meta !== undefined && lifter.lift(meta)],
      ['answers', answers.length > 0 && lifter.lift(escapeReferences(`[${answers.join(',')}]`))],
      ['expect', expect !== undefined && expect !== '{}' && expect],
    ];
    if (asking) draft.set('model', JSON.stringify(asking.model));
    draft.addStep(jsonObject(members.filter((member): member is [string, string] => member[1] !== false)));
    await this.commit(loaded, draft, lifter);
    await this.show(id);
    return id;
  }

  /** For a server that no step calls, whose tools a model is offered all the same. */
  async addServer(id: string, server: SavedServer): Promise<void> {
    server.masker.learn((await server.plan(server.profile)).secrets);
    const loaded = this.library.load(id);
    const draft = new ScriptDraft(loaded.text);
    const lifter = await this.lifterFor(loaded, server, server.masker);
    await this.listServer(server, loaded, draft, lifter);
    await this.commit(loaded, draft, lifter);
  }

  /** Makes a script of the calls that are run again on save, which expects their present results. Gives its id. */
  async saveReruns(server: SavedServer): Promise<string> {
    const outbound = await this.workspace.outboundMasker();
    let scriptId: string | undefined;
    for (const { title, params, answer, failed, ignored } of server.reloading.reruns.settled) {
      const expect = expectationOf(answer && outbound.maskJson(answer), failed, ignored);
      scriptId = await this.saveCall(server, { scriptId, title, method: 'tools/call', params, expect });
    }
    if (scriptId === undefined) throw new Failure('state', 'No call is marked to be run on save.');
    return scriptId;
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

  /** Gives the server's name in the script, and adds it to the draft if it has none. */
  private async listServer(
    server: SavedServer,
    loaded: LoadedScript,
    draft: ScriptDraft,
    lifter: SecretLifter,
  ): Promise<string> {
    const { profile } = server;
    const {
      script: { servers },
      folder,
      record,
    } = loaded;
    const [label, names] = [labelOf(server), Object.keys(servers)];
    const listed = [label, ...names].find(
      (name) => Object.hasOwn(servers, name) && isSameServer(profile, servers[name] ?? profile, folder),
    );
    if (listed !== undefined) return listed;
    const name = unused(label, (taken) => names.includes(taken), ' ');
    const { cwd } = await server.parent;
    draft.addServer(name, lifter.liftKnown(writtenServerOf(profile, cwd)));
    draft.relocate({ from: cwd, to: this.library.isOwn(record) ? undefined : folder, home: homedir() }, name);
    return name;
  }

  private unusedTitle(stem: string): string {
    const titles = new Set(Array.from(this.library.records.byId.values(), ({ title }) => title));
    return unused(stem, (title) => titles.has(title), ' ');
  }

  private async lifterFor(loaded: LoadedScript, server: SavedServer | string, masker: Masker): Promise<SecretLifter> {
    const { workspace } = this;
    const { secrets } = workspace.services;
    const lender = typeof server === 'string' ? await lenderOf(workspace, loaded, server) : server;
    const variables = parentVariables(await (lender ?? workspace).parent);
    return new SecretLifter(
      masker,
      (name) => (lender && secrets.get(lender.profile.id, name)) ?? secrets.get(loaded.id, name) ?? variables.get(name),
      new Set(Array.from(loaded.text.matchAll(/\$\{secret:([^{}:]+)/g), ([, name = '']) => name)),
    );
  }

  private async commit(loaded: LoadedScript, draft: ScriptDraft, { added }: SecretLifter): Promise<void> {
    const { id, record, version } = loaded;
    const { text } = draft;
    this.library.write(this.loadVersion(id, version), text);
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
