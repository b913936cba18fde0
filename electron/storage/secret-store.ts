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

const refuse = (): Promise<never> => Promise.reject(new Error('Only the app opens the keyring.'));
export const NO_KEYRING: Cipher = { protects: () => Promise.resolve(false), encrypt: refuse, decrypt: refuse };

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

  /** All that can be read, without the tokens. */
  valuesOf(profileId: string): Map<string, string> {
    return new Map(
      this.typedOf(profileId).flatMap(([name, { value }]) => (value === undefined ? [] : [[name, value]])),
    );
  }

  wouldReplace(profileId: string, name: string, value: string | undefined): boolean {
    const held = this.held.get(profileId)?.get(name);
    return held !== undefined && value !== undefined && held.value !== value;
  }

  /** Copies all but the tokens. They go as they are sealed, so the keyring need not be open. */
  copy(fromId: string, toId: string): void {
    const copied = this.typedOf(fromId);
    if (copied.length > 0) this.store(toId, new Map([...(this.held.get(toId) ?? []), ...copied]));
  }

  /** Those that are kept, but that the keyring has not opened. */
  lockedOf(profileId: string): string[] {
    return this.typedOf(profileId).flatMap(([name, { value }]) => (value === undefined ? name : []));
  }

  inMemoryOnly(profileId: string): string[] {
    return this.typedOf(profileId).flatMap(([name, { sealed }]) => (sealed ? [] : name));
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
    this.store(profileId, new Map([...kept, ...fresh]));
  }

  private typedOf(profileId: string): [string, Held][] {
    return [...(this.held.get(profileId) ?? [])].filter(([name]) => name !== TOKENS);
  }

  private store(profileId: string, secrets: Map<string, Held>): void {
    this.held.set(profileId, secrets);
    const sealed = [...secrets].flatMap(([name, held]) => (held.sealed ? [[name, held.sealed] as const] : []));
    if (sealed.length > 0) this.records.write(profileId, { sealed: Object.fromEntries(sealed) });
    else this.records.remove(profileId);
  }
}
