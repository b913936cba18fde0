import { buffer } from 'node:stream/consumers';
import { type ConfigPreview, describeProblem, hostName, type ImportState } from '../../shared/configs.ts';
import { Failure, messageOf } from '../../shared/failure.ts';
import { oneLine, plural, table } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';
import { decodeText } from '../base/user-text.ts';
import { currentMachine, type Machine } from '../environment/machine.ts';
import { type PlannedImport, planImport, previewOf, secretsAtOrigin } from '../hosts/configs/importing.ts';
import { findConfigs } from '../hosts/configs/locations.ts';
import { maskedEntry, writtenEntry } from '../hosts/configs/masked-entry.ts';
import { type Config, readConfig } from '../hosts/configs/read-config.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { newProfile, ProfileStore, withServersLocked } from '../storage/profile-store.ts';
import { liftSecrets } from '../storage/profile-texts.ts';
import { NO_KEYRING, SecretStore } from '../storage/secret-store.ts';
import { idOfOutsideChange, UndoStore } from '../storage/undo-store.ts';
import { namedConfig } from './configured.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

const OUTCOMES: Record<ImportState, [planned: string, done: string]> = {
  new: ['new', 'imported'],
  repeated: ['same as above', 'same as above'],
  changed: ['changed', 'updated'],
  imported: ['already imported', 'already imported'],
};

async function configsNamed(file: string | undefined, named: string | undefined, machine: Machine): Promise<Config[]> {
  if (file === undefined) return findConfigs(machine);
  if (file !== '-') return [await namedConfig(file, named, machine)];
  try {
    return [await readConfig(decodeText(await buffer(process.stdin)))];
  } catch (error) {
    throw new Failure('input', `The input ${messageOf(error)}.`);
  }
}

/** The entry as it is written, without what is absent or empty. */
function asData(plan: PlannedImport, machine: Machine, reveal: boolean): object {
  const entry = reveal ? writtenEntry(plan) : maskedEntry(plan, machine);
  const map = (settings: PlannedImport['server']['headers']): object | undefined => {
    const pairs = settings.flatMap(({ name, value }) => (value === null ? [] : [[name, value] as const]));
    return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
  };
  const { name, transport, transportMode } = plan.server;
  if (transport === 'http')
    return {
      name,
      transport,
      endpoint: entry.endpoint,
      additionalHeaders: map(entry.additionalHeaders),
      transportMode,
      oauth: entry.oauth,
    };
  return {
    name,
    transport,
    command: entry.command,
    arguments: entry.arguments.length > 0 ? entry.arguments : undefined,
    environmentVariables: map(entry.environment.variables),
    workingDirectory: entry.workingDirectory,
  };
}

function asText({ host, file, servers }: ConfigPreview, dryRun: boolean): string {
  const rows = servers.flatMap(({ name, state, launch, disabled, notes, changes }) => [
    [name, OUTCOMES[state][dryRun ? 0 : 1], launch],
    ...[...(disabled ? ['Switched off in its host'] : []), ...notes].map((note) => ['', '', note]),
    ...changes.map(({ setting, before = 'not set', after = 'not set' }) => [
      '',
      '',
      `${setting}: ${before} -> ${after}`,
    ]),
  ]);
  const title = [host && hostName(host), file].filter(Boolean).join(': ') || 'Standard input';
  return `${title}\n${table(rows.map((row) => row.map(oneLine))).replace(/^/gm, '  ')}`;
}

/** So that the window can undo an update. The keyring stays shut: secrets are copied as they are sealed. */
function keepVersion(before: Profile, after: Profile, undo: UndoStore): void {
  undo.add({ id: idOfOutsideChange(before, after), kind: 'version', owner: before.id, profile: before });
}

/** The entry's secrets of which the window has its own copy. It would go on using that, whatever the config says. */
function inKeyring({ isSaved, profile, secrets }: PlannedImport, store: SecretStore): string[] {
  return isSaved ? store.lockedOf(profile.id).filter((name) => secrets.has(name)) : [];
}

export async function importConfigs({ invocation: { operand, flags }, terminal }: Context): Promise<number> {
  const machine = currentMachine();
  const file = operand ?? flags.config;
  if ((file === undefined) === !flags.machine) throw usageError('Name a FILE, - for standard input, or --machine.');
  if (flags.host !== undefined && (file ?? '-') === '-') throw usageError('--host goes with a FILE.');
  const configs = await configsNamed(file, flags.host, machine);
  const problems = configs.flatMap((config) =>
    config.problems.map((problem) => `${config.file ?? 'input'}: ${describeProblem(problem)}`),
  );
  for (const problem of problems) terminal.note(`porthole: ${problem}`);
  const servers = configs.flatMap((config) => config.servers).filter(({ name }) => (flags.server ?? name) === name);
  if (servers.length === 0) {
    if (problems.length > 0) return EXIT.usage;
    const named = flags.server === undefined ? '' : ` named "${flags.server}"`;
    throw new Failure('input', `No server${named} was found ${file ? `in ${file}` : "in any host's config"}.`);
  }

  const folder = dataFolder(machine);
  const note = (message: string): void => terminal.note(message);
  const store = new ProfileStore(folder, note);
  const secrets = new SecretStore(folder, NO_KEYRING, note);
  const dryRun = flags['dry-run'] === true;
  const isToSave = ({ state }: PlannedImport): boolean => !dryRun && (state === 'new' || state === 'changed');
  const planAndSave = async (): Promise<PlannedImport[]> => {
    await secrets.load();
    const planned = await planImport(servers, store.readAll(), machine, (profile) => secretsAtOrigin(profile, machine));
    for (const { state, profile } of planned.filter(isToSave)) {
      const after = liftSecrets(state === 'new' ? newProfile(profile) : profile).profile;
      const before = store.find(after.id);
      if (before) keepVersion(before, after, new UndoStore(folder, secrets, note));
      store.write(after);
    }
    return planned;
  };
  const plans = await (dryRun ? planAndSave() : withServersLocked(folder, planAndSave));

  const previews = configs.map((config) => previewOf(config, plans, machine)).filter((one) => one.servers.length > 0);
  await terminal.write(
    flags.json
      ? JSON.stringify(
          plans.map((plan) => asData(plan, machine, flags.reveal === true)),
          null,
          2,
        )
      : previews.map((preview) => asText(preview, dryRun)).join('\n\n'),
  );
  let unsaved = 0;
  for (const plan of plans) {
    const locked = inKeyring(plan, secrets);
    if (isToSave(plan)) unsaved += plan.secrets.size - locked.length;
    if (locked.length > 0)
      terminal.note(
        `${oneLine(plan.server.name)}: ${locked.join(', ')} could not be compared or updated, because only the app opens the keyring. If the config has a new value, import it in the app, which uses the old one until then.`,
      );
  }
  if (unsaved > 0) {
    terminal.note(
      file === '-'
        ? `${plural(unsaved, 'secret')} could not be kept, because only the app opens the keyring. Paste the text into the app instead.`
        : `${plural(unsaved, 'secret')} will be read from the config at launch. Importing in the app puts secrets in the keyring.`,
    );
  }
  return problems.length > 0 ? EXIT.failed : EXIT.fine;
}
