import { join } from 'node:path';
import * as z from 'zod';
import { RecordFolder } from './record-folder.ts';

/** The system's keyring. */
export interface Cipher {
  /** False where there is no real keyring, whatever fallback the platform offers. */
  protects(): Promise<boolean>;
  encrypt(text: string): Promise<Buffer>;
  decrypt(bytes: Buffer): Promise<string>;
}

interface Held {
  /** Absent while the keyring cannot open it. The sealed form is kept for when it can. */
  value?: string;
  sealed?: string;
}

const storedSecrets = z.object({ sealed: z.record(z.string(), z.string()) });

/** No reference can name this, because of its braces. */
const TOKENS = '{oauth}';

/** The values behind each profile's `${secret:NAME}` references, and its tokens. Without a keyring they never reach the disk. */
export class SecretStore {
  private readonly records: RecordFolder<z.output<typeof storedSecrets>>;
  private readonly held = new Map<string, Map<string, Held>>();

  constructor(
    dataFolder: string,
    private readonly cipher: Cipher,
    onUnreadable: (message: string) => void,
  ) {
    this.records = new RecordFolder(join(dataFolder, 'secrets'), storedSecrets, onUnreadable);
  }

  async load(): Promise<void> {
    for (const [profileId, { sealed }] of this.records.readAll()) {
      const secrets = new Map<string, Held>();
      for (const [name, text] of Object.entries(sealed)) {
        const value = (await this.cipher.protects())
          ? await this.cipher.decrypt(Buffer.from(text, 'base64')).catch(() => undefined)
          : undefined;
        secrets.set(name, { value, sealed: text });
      }
      this.held.set(profileId, secrets);
    }
  }

  get(profileId: string, name: string): string | undefined {
    return this.held.get(profileId)?.get(name)?.value;
  }

  inMemoryOnly(profileId: string): string[] {
    return [...(this.held.get(profileId) ?? [])]
      .filter(([name, { sealed }]) => !sealed && name !== TOKENS)
      .map(([name]) => name);
  }

  /** Adds new values, and forgets those that the profile no longer refers to. */
  async update(profileId: string, added: ReadonlyMap<string, string>, referenced: ReadonlySet<string>): Promise<void> {
    await this.change(profileId, added, (name) => name === TOKENS || referenced.has(name));
  }

  tokensOf(profileId: string): Held | undefined {
    return this.held.get(profileId)?.get(TOKENS);
  }

  async saveTokens(profileId: string, tokens: string | undefined): Promise<void> {
    await this.change(profileId, new Map(tokens === undefined ? [] : [[TOKENS, tokens]]), (name) => name !== TOKENS);
  }

  async remove(profileId: string): Promise<void> {
    await this.change(profileId, new Map(), () => false);
  }

  private async change(
    profileId: string,
    added: ReadonlyMap<string, string>,
    keeps: (name: string) => boolean,
  ): Promise<void> {
    // Sealed first, so that a refresh and an edit at the same moment cannot undo each other.
    const fresh: [string, Held][] = [];
    for (const [name, value] of added) {
      const sealed = (await this.cipher.protects()) ? (await this.cipher.encrypt(value)).toString('base64') : undefined;
      fresh.push([name, { value, sealed }]);
    }
    const before = this.held.get(profileId) ?? new Map<string, Held>();
    const kept = [...before].filter(([name]) => keeps(name));
    if (fresh.length === 0 && kept.length === before.size) return;
    const secrets = new Map([...kept, ...fresh]);
    this.held.set(profileId, secrets);
    const sealed = [...secrets].flatMap(([name, held]) => (held.sealed ? [[name, held.sealed] as const] : []));
    if (sealed.length > 0) this.records.write(profileId, { sealed: Object.fromEntries(sealed) });
    else this.records.remove(profileId);
  }
}
