// The window's model, and a key for each address that was given one.
import { join } from 'node:path';
import * as z from 'zod';
import { type ChatState, KEY_REFERENCE, type ModelSettings } from '../../shared/chat.ts';
import { Failure } from '../../shared/failure.ts';
import { modelSettings } from '../../shared/requests/chat.ts';
import { checkedSettings, type Endpoint, endpointOf, keySecret } from '../models/endpoint.ts';
import { Masker } from '../secrets/masker.ts';
import { RecordFolder } from '../storage/record-folder.ts';
import type { Workspace } from './workspace.ts';

const RECORD = 'chat';
/** In the secret store, where each key is named after its origin. */
const OWNER = 'models';
const stored = z.object({ model: modelSettings, references: z.record(z.string(), z.string().regex(KEY_REFERENCE)) });
type Stored = z.output<typeof stored>;

export class ModelChoice {
  private readonly records: RecordFolder<Stored>;
  private record: Stored | undefined;

  constructor(private readonly workspace: Workspace) {
    const folder = join(workspace.services.dataFolder, 'models');
    this.records = new RecordFolder(folder, stored, (message) => workspace.notify(message));
    this.record = this.records.find(RECORD);
  }

  get state(): Pick<ChatState, 'model' | 'keys'> {
    const { secrets } = this.workspace.services;
    const inMemory = secrets.inMemoryOnly(OWNER);
    const typed = Array.from(secrets.valuesOf(OWNER).keys(), (origin): [string, string] => [
      origin,
      inMemory.includes(origin) ? 'kept until Porthole quits, since there is no keyring' : 'kept in the secret store',
    ]);
    return { model: this.record?.model, keys: { ...Object.fromEntries(typed), ...this.record?.references } };
  }

  async set(settings: ModelSettings, typedKey: string | undefined): Promise<void> {
    const { secrets } = this.workspace.services;
    const model = checkedSettings(settings);
    const { origin } = new URL(model.url);
    const references = { ...this.record?.references };
    if (typedKey !== undefined) {
      const key = typedKey.trim();
      const isReference = KEY_REFERENCE.test(key);
      if (!isReference && key.includes('${'))
        throw new Failure('input', 'A reference to a key is written as ${env:NAME}.');
      const added = new Map(key && !isReference ? [[origin, keySecret('', key).value]] : []);
      const others = [...secrets.valuesOf(OWNER).keys(), ...secrets.lockedOf(OWNER)].filter((one) => one !== origin);
      await secrets.update(OWNER, added, new Set([...others, ...added.keys()]));
      if (added.size > 0 && secrets.inMemoryOnly(OWNER).includes(origin))
        this.workspace.notify("This system has no keyring, so the model's key is kept only until Porthole quits.");
      if (isReference) references[origin] = key;
      else delete references[origin];
    }
    this.records.write(RECORD, { model, references });
    this.record = { model, references };
  }

  async endpoint(): Promise<Endpoint> {
    if (!this.record) throw new Failure('state', 'No model is chosen.', { hint: 'Choose one on the Chat page.' });
    return this.withKey(checkedSettings(this.record.model));
  }

  /** Adds the key that its address was given, if any. */
  async withKey(model: ModelSettings): Promise<Endpoint> {
    const { workspace, record } = this;
    const { origin } = new URL(model.url);
    const endpoint = endpointOf({ ...model, key: record?.references[origin] }, await workspace.parent);
    const typed = workspace.services.secrets.valuesOf(OWNER);
    const keys = new Map(Array.from(typed, ([owner, value]) => [owner, keySecret('MODEL_KEY', value)]));
    const key = endpoint.key ?? keys.get(origin);
    workspace.keepSecrets(new Masker([...(key ? [key] : []), ...keys.values()]));
    return { ...endpoint, key };
  }
}
