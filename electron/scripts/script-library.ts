// The scripts that the window knows: where each file is, what the user has agreed to, and its rehearsals.
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, realpathSync, rmSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { Failure } from '../../shared/failure.ts';
import { type Script, standingOfStep, type StepOutcome } from '../../shared/scripts.ts';
import { orNothing } from '../base/or-nothing.ts';
import { replaceFile } from '../base/whole-files.ts';
import { readHeader } from '../capture/capture.ts';
import { OpenRehearsal, viewRequestsIn } from './open-rehearsal.ts';
import { parseScript, readScriptText } from './script-file.ts';
import { describeLaunches } from './script-plans.ts';
import type { Rehearsal, ScriptRecord, ScriptRecords } from './script-records.ts';
import { cannotWrite } from '../base/write-failure.ts';

const KEPT_REHEARSALS = 5;

export interface LoadedScript {
  id: string;
  record: ScriptRecord;
  text: string;
  version: string;
  script: Script;
  folder: string;
  /** The digest of what it would start and be given. */
  launches: string;
  /** It has no file or stored record yet. */
  isUnwritten?: boolean;
}

function digest(text: string): string {
  return createHash('sha256').update(text).digest('hex');
}

type Content = Omit<LoadedScript, 'id' | 'record'>;

/** `name` is what a refusal calls it. */
function contentOf(path: string, text: string, name = basename(path)): Content {
  const [script, folder] = [parseScript(text, name), dirname(path)];
  const launches = digest(JSON.stringify(describeLaunches(script, folder)));
  return { text, version: digest(text), script, folder, launches };
}

export function isTrusted({ record, launches }: LoadedScript): boolean {
  return record.trusted === launches;
}

export function requireTrust(loaded: LoadedScript): void {
  if (!isTrusted(loaded)) throw new Failure('state', 'Look at what this script would start, and allow it first.');
}

const digestOfSteps = ({ steps }: Script): string =>
  digest(JSON.stringify(steps.map(({ key, expect }) => [key, expect])));

/** What a rehearsal's record says of these outcomes, which are by step key. */
export function verdictsOf(script: Script, outcomes: Map<string, StepOutcome>): Omit<Rehearsal, 'path' | 'at'> {
  const standings = Array.from(outcomes, ([key, outcome]) => [key, standingOfStep(outcome)] as const);
  return {
    passed: standings.flatMap(([key, { status }]) => (status === 'failed' ? [] : key)),
    standings: Object.fromEntries(standings),
    judgedFor: digestOfSteps(script),
  };
}

async function judged({ path, at }: Pick<Rehearsal, 'path' | 'at'>, script: Script): Promise<Rehearsal> {
  const opened = await OpenRehearsal.open({ path, at });
  try {
    // No failure's words are kept, so nothing needs masking.
    return { path, at, ...verdictsOf(script, opened.outcomesFor(script.steps, String)) };
  } finally {
    opened.capture.close();
  }
}

const hasAnswers = ({ standings = {} }: Rehearsal): boolean =>
  Object.values(standings).some(({ isAnswered }) => isAnswered);

/** The newest of those that passed the most steps, so that a rehearsal without network spoils nothing. */
export function bestRehearsal({ record, script }: LoadedScript): Rehearsal | undefined {
  const keys = new Set(script.steps.map(({ key }) => key));
  const score = ({ passed }: Rehearsal): number => passed.filter((key) => keys.has(key)).length;
  return record.rehearsals
    .filter((rehearsal) => (score(rehearsal) > 0 || hasAnswers(rehearsal)) && existsSync(rehearsal.path))
    .toSorted((a, b) => score(a) - score(b))
    .at(-1);
}

/** Those of `old`, at most as many again, that hold a click in a view which no later rehearsal repeats. */
async function withOwnClicks(old: Rehearsal[], recent: Rehearsal[]): Promise<Rehearsal[]> {
  const kept: Rehearsal[] = [];
  let repeated: Set<string> | undefined;
  for (const rehearsal of old.toReversed()) {
    const asked = await viewRequestsIn(rehearsal);
    if (asked.length === 0) continue;
    repeated ??= new Set((await Promise.all(recent.map(viewRequestsIn))).flat());
    const known = repeated.size;
    for (const request of asked) repeated.add(request);
    if (repeated.size > known) kept.push(rehearsal);
  }
  return kept.slice(0, KEPT_REHEARSALS);
}

export class ScriptLibrary {
  private readonly parsed = new Map<string, Content>();
  private readonly rehearsalFolder: string;

  constructor(
    readonly records: ScriptRecords,
    private readonly onDeleting: (capturePath: string) => void,
  ) {
    this.rehearsalFolder = join(records.folder, 'rehearsals');
  }

  isOwn({ path }: ScriptRecord): boolean {
    return dirname(path) === this.records.folder;
  }

  /** The file is the truth, so it is read each time. */
  load(id: string): LoadedScript {
    const record = this.records.get(id);
    return { id, record, ...this.read(record.path, readScriptText(record.path)) };
  }

  /** Lists a file, and trusts nothing in it. */
  open(file: string): string {
    const path = resolve(file);
    const known = this.records.idOf(path);
    if (known === undefined) this.read(path, readScriptText(path));
    return known ?? this.records.add(path);
  }

  /** A script in Porthole's own folder, which is trusted. */
  create(text: string, id = this.records.newId()): string {
    const path = this.ownPath(id);
    const trusted = this.writeFile(path, text);
    this.records.update(this.records.add(path, id), { trusted });
    return id;
  }

  /** What `create` would make of this text. */
  unwritten(text: string): LoadedScript {
    const id = this.records.newId();
    const record = { path: this.ownPath(id), rehearsals: [], secrets: [] };
    return { id, record, isUnwritten: true, ...contentOf(record.path, text) };
  }

  /** What `write` would make of this text. */
  withText(loaded: LoadedScript, text: string): LoadedScript {
    return { ...loaded, ...contentOf(loaded.record.path, text, 'The changed script') };
  }

  /** Writes nothing that would not be read back. The user's own edit keeps a script as trusted as it was. */
  write(loaded: LoadedScript, text: string, path = loaded.record.path): void {
    const launches = this.writeFile(path, text);
    this.records.update(loaded.id, { path, trusted: isTrusted(loaded) ? launches : loaded.record.trusted });
    if (realpathSync.native(path) !== realpathSync.native(loaded.record.path)) rmSync(loaded.record.path);
  }

  newRehearsalPath(id: string): string {
    return join(this.rehearsalFolder, `${id}-${Date.now()}.jsonl`);
  }

  async addRehearsal(loaded: LoadedScript, rehearsal: Rehearsal): Promise<void> {
    const record = this.records.get(loaded.id);
    const all = [...record.rehearsals.filter(({ path }) => path !== rehearsal.path), rehearsal];
    const best = bestRehearsal({ ...loaded, record: { ...record, rehearsals: all } });
    const recent = all.slice(-KEPT_REHEARSALS);
    const clicked = await withOwnClicks(all.slice(0, -KEPT_REHEARSALS), recent);
    const rehearsals = all.filter((made) => made === best || recent.includes(made) || clicked.includes(made));
    this.records.update(loaded.id, { rehearsals });
    this.deleteRehearsals(all.filter((made) => !rehearsals.includes(made)));
  }

  /** Takes a capture of a run that was made elsewhere. `name` is what a refusal calls it. */
  async adoptRehearsal(loaded: LoadedScript, path: string, name = path): Promise<void> {
    const rehearsal = await judged({ path, at: readHeader(path).startedAt }, loaded.script);
    if (!hasAnswers(rehearsal))
      throw new Failure('input', `${name} is no rehearsal of this script: none of its steps passed there.`);
    await this.addRehearsal(loaded, rehearsal);
  }

  /** Brings each rehearsal's verdicts up to the script as it is now. An unreadable file says so where it is used. */
  async judgeRehearsals(id: string): Promise<void> {
    const loaded = this.records.get(id).rehearsals.length > 0 ? orNothing(() => this.load(id)) : undefined;
    if (!loaded) return;
    const now = digestOfSteps(loaded.script);
    const outdated = loaded.record.rehearsals.filter(({ judgedFor }) => judgedFor !== now);
    const fresh = (await Promise.all(outdated.map((old) => judged(old, loaded.script).catch(() => [])))).flat();
    const latest = this.records.byId.get(id)?.rehearsals;
    if (latest && fresh.length > 0)
      this.records.update(id, { rehearsals: latest.map((old) => fresh.find(({ path }) => path === old.path) ?? old) });
  }

  /** All that Porthole's own folder holds of a script. */
  ownFiles(id: string): string[] {
    const record = this.records.get(id);
    return [
      join(this.records.folder, `${id}.json`),
      ...(this.isOwn(record) ? [record.path] : []),
      ...record.rehearsals.map(({ path }) => path).filter((path) => dirname(path) === this.rehearsalFolder),
    ];
  }

  /** A file that the user keeps elsewhere stays there. */
  remove(id: string): void {
    const record = this.records.get(id);
    this.records.remove(id);
    this.deleteRehearsals(record.rehearsals);
    if (this.isOwn(record)) rmSync(record.path, { force: true });
  }

  private deleteRehearsals(rehearsals: Rehearsal[]): void {
    for (const { path } of rehearsals) {
      if (dirname(path) !== this.rehearsalFolder) continue;
      this.onDeleting(path);
      rmSync(path, { force: true });
    }
  }

  private ownPath(id: string): string {
    return join(this.records.folder, `${id}.porthole.yaml`);
  }

  private read(path: string, text: string): Content {
    const known = this.parsed.get(path);
    if (known?.text === text) return known;
    const fresh = contentOf(path, text);
    this.parsed.set(path, fresh);
    return fresh;
  }

  private writeFile(path: string, text: string): string {
    const { launches } = this.read(path, text);
    try {
      mkdirSync(this.records.folder, { recursive: true, mode: 0o700 });
      replaceFile(path, text);
    } catch (error) {
      throw cannotWrite(path, error);
    }
    return launches;
  }
}
