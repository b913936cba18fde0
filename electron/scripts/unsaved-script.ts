// Adds calls to a script in memory, so that a failure leaves nothing half written.
import { homedir } from 'node:os';
import type { NamedModel } from '../../shared/chat.ts';
import { Failure } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { Copied } from '../../shared/requests/fields.ts';
import { STEP_METHODS } from '../../shared/scripts.ts';
import { namesIn } from '../secrets/placeholders.ts';
import { maskedName } from '../storage/profile-texts.ts';
import { expandTemplate } from '../../shared/uri-template.ts';
import type { Masker } from '../secrets/masker.ts';
import { expandMasked } from '../secrets/template-secrets.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { NO_SECRET_FOR_APPS } from './app-steps.ts';
import { partsOfCall } from './call-parts.ts';
import { lifterFor } from './lending.ts';
import { escapeReferences } from './references.ts';
import { emptyScript, ScriptDraft } from './script-draft.ts';
import type { LoadedScript, ScriptLibrary } from './script-library.ts';
import type { SecretLifter } from './secret-lifter.ts';
import { isSameServer, writtenServerOf } from './server-settings.ts';

export interface SavedCall extends Copied {
  title: string;
  method: string;
  params: string;
  /** With these, the `uri` in `params` is a template. */
  variables?: [string, string][];
  /** JSON, without secrets. */
  expect?: string;
  asking?: { prompt: string; model: NamedModel; answers: string[] };
}

function unused(stem: string, isTaken: (name: string) => boolean, separator: string): string {
  let name = stem;
  for (let copy = 2; isTaken(name); copy++) name = `${stem}${separator}${copy}`;
  return name;
}

const labelOf = ({ profile, masker }: SavedServer): string => clip(maskedName(profile, masker), 80);

export function newScriptFor(server: SavedServer, library: ScriptLibrary): LoadedScript {
  const titles = new Set(Array.from(library.records.byId.values(), ({ title }) => title));
  return library.unwritten(emptyScript(unused(labelOf(server), (title) => titles.has(title), ' ')));
}

/** The params that read a template: as they are sent, and with placeholders for its secret variables. */
function fillIn(params: string, variables: string, masker: Masker): { sent: string; params: string } {
  const template = JsonNode.of(params).get('uri')?.string ?? '';
  const values = new Map(Object.entries(JSON.parse(variables) as Record<string, string>));
  return {
    sent: JSON.stringify({ uri: expandTemplate(template, values) }),
    params: JSON.stringify({ uri: expandMasked(template, values, masker) }),
  };
}

export class UnsavedScript {
  /** Those that were taken out of the calls, and have yet to be stored. */
  readonly secrets = new Map<string, string>();

  constructor(
    private readonly workspace: Workspace,
    private readonly library: ScriptLibrary,
    public loaded: LoadedScript,
  ) {}

  async addCall(
    server: SavedServer,
    { title, method, params: given, variables, expect, asking, ...copied }: SavedCall,
  ): Promise<void> {
    const { profile, masker } = server;
    const fault = jsonObjectProblem(given);
    if (fault) throw new Failure('input', `The input ${fault}.`);
    masker.learn((await server.plan(profile)).secrets);
    if (method === STEP_METHODS.app && namesIn(masker.maskJson(given)).length > 0)
      throw new Failure('input', 'Nothing was saved: the arguments hold a secret.', { hint: NO_SECRET_FOR_APPS });
    // A chat has placeholders of its own.
    const chat = asking && this.workspace.chatSecrets;
    if (chat) masker.learn(chat.behind(given));
    const admit = (json: string): string => server.admit(json, server.provenanceOf(copied));
    const admitted = admit(chat?.resolve({ id: profile.id, tools: [] }, given) ?? given);
    const { sent, params } = variables
      ? fillIn(admitted, admit(JSON.stringify(Object.fromEntries(variables))), masker)
      : { sent: admitted, params: admitted };
    const answers =
      asking?.answers.map((answer) => server.admit(answer, { origin: 'this capture' })) ??
      server.answersTo(method, sent);
    const { loaded } = this;
    const { servers, steps } = loaded.script;
    const draft = new ScriptDraft(loaded.text);
    const lifter = await lifterFor(this.workspace, loaded, server, masker, this.secrets);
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
    this.take(draft, lifter);
  }

  /** For a server that no step calls, whose tools a model is offered all the same. */
  async addServer(server: SavedServer): Promise<void> {
    server.masker.learn((await server.plan(server.profile)).secrets);
    const { loaded, secrets } = this;
    const draft = new ScriptDraft(loaded.text);
    const lifter = await lifterFor(this.workspace, loaded, server, server.masker, secrets);
    await this.listServer(server, loaded, draft, lifter);
    this.take(draft, lifter);
  }

  private take(draft: ScriptDraft, { added }: SecretLifter): void {
    this.loaded = this.library.withText(this.loaded, draft.text);
    for (const [name, value] of added) this.secrets.set(name, value);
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
}
