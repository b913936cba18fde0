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

/** The values behind each profile's `${secret:NAME}` references. Without a keyring they never reach the disk. */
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
    return [...(this.held.get(profileId) ?? [])].filter(([, { sealed }]) => !sealed).map(([name]) => name);
  }

  /** Adds new values, and forgets those that the profile no longer refers to. */
  async update(profileId: string, added: ReadonlyMap<string, string>, referenced: ReadonlySet<string>): Promise<void> {
    const before = this.held.get(profileId) ?? new Map<string, Held>();
    const secrets = new Map([...before].filter(([name]) => referenced.has(name)));
    if (added.size === 0 && secrets.size === before.size) return;
    for (const [name, value] of added) {
      secrets.set(name, {
        value,
        sealed: (await this.cipher.protects()) ? (await this.cipher.encrypt(value)).toString('base64') : undefined,
      });
    }
    this.held.set(profileId, secrets);
    const sealed = [...secrets].flatMap(([name, held]) => (held.sealed ? [[name, held.sealed] as const] : []));
    if (sealed.length > 0) this.records.write(profileId, { sealed: Object.fromEntries(sealed) });
    else this.records.remove(profileId);
  }
}
