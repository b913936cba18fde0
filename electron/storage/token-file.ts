// The command line has no keyring, so it keeps a server's tokens only when given a key to seal them with.
import { createCipheriv, createDecipheriv, createHash, randomBytes, scryptSync } from 'node:crypto';
import { join } from 'node:path';
import * as z from 'zod';
import type { TokenCache } from '../../shared/oauth-options.ts';
import { RecordFolder } from './record-folder.ts';

export const TOKEN_KEY_VARIABLE = 'PORTHOLE_TOKEN_KEY';
const CIPHER = 'aes-256-gcm';

interface Sealed {
  salt: string;
  iv: string;
  tag: string;
  data: string;
}

export function tokenFile(
  dataFolder: string,
  endpoint: string,
  passphrase: string,
  warn: (message: string) => void,
): TokenCache {
  const schema = z.object({ salt: z.hex(), iv: z.hex(), tag: z.hex(), data: z.hex() });
  let lastWarning: string | undefined;
  const records = new RecordFolder<Sealed>(join(dataFolder, 'tokens'), schema, (message) => {
    if (message !== lastWarning) warn((lastWarning = message));
  });
  const id = createHash('sha256').update(endpoint).digest('hex').slice(0, 32);
  // Deriving a key is slow on purpose, so it is done once.
  let derived: { salt: string; key: Buffer } | undefined;
  const derive = (salt: string): { salt: string; key: Buffer } =>
    (derived = derived?.salt === salt ? derived : { salt, key: scryptSync(passphrase, salt, 32) });

  function open(sealed: Sealed): string | undefined {
    try {
      const decipher = createDecipheriv(CIPHER, derive(sealed.salt).key, Buffer.from(sealed.iv, 'hex'), {
        authTagLength: 16,
      });
      decipher.setAuthTag(Buffer.from(sealed.tag, 'hex'));
      return decipher.update(sealed.data, 'hex', 'utf8') + decipher.final('utf8');
    } catch {
      warn(`${TOKEN_KEY_VARIABLE} does not open the tokens kept for this server. A new sign-in will replace them.`);
      return undefined;
    }
  }

  let held: { iv: string; text: string | undefined } | undefined;
  return {
    load() {
      // Another command may have refreshed since, and so used up the refresh token that is held here.
      const sealed = records.find(id);
      if (held?.iv !== sealed?.iv) held = sealed && { iv: sealed.iv, text: open(sealed) };
      return held?.text;
    },
    save(text) {
      if (text === undefined) return records.remove(id);
      const { salt, key } = derive(derived?.salt ?? randomBytes(16).toString('hex'));
      const iv = randomBytes(12);
      const cipher = createCipheriv(CIPHER, key, iv);
      const data = cipher.update(text, 'utf8', 'hex') + cipher.final('hex');
      records.write(id, { salt, iv: iv.toString('hex'), tag: cipher.getAuthTag().toString('hex'), data });
    },
  };
}
