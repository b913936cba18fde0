import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { invalidOptions, messageOf } from '../../../../shared/failure.ts';
import type { Machine } from '../../../environment/machine.ts';

const ALGORITHMS: Partial<Record<string, string>> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

/** The algorithm follows from the key. */
export function readSigningKey(file: string, machine: Machine): { privateKey: string; alg: string } {
  try {
    const key = createPrivateKey(readFileSync(resolve(machine.cwd, file)));
    const alg = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
    if (!alg) throw new Error(`it holds an ${key.asymmetricKeyType} key`);
    return { privateKey: key.export({ type: 'pkcs8', format: 'pem' }).toString(), alg };
  } catch (error) {
    const message = `must be a PEM file with an unencrypted RSA or EC private key (${messageOf(error)})`;
    throw invalidOptions([{ field: 'oauth.privateKeyFile', message }]);
  }
}
