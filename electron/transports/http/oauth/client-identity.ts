// How a client proves who it is at the token and revocation endpoints.
import { createPrivateKey } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { type AddClientAuthentication, createPrivateKeyJwtAuth } from '@modelcontextprotocol/client';
import { invalidOptions, messageOf } from '../../../../shared/failure.ts';
import type { FlowSetting } from './flow-log.ts';

const ALGORITHMS: Partial<Record<string, string>> = {
  rsa: 'RS256',
  prime256v1: 'ES256',
  secp384r1: 'ES384',
  secp521r1: 'ES512',
};

/** `private_key_jwt`, where the user gave a key. The algorithm follows from the key. */
export function keyAuthentication({ options, host }: FlowSetting): AddClientAuthentication | undefined {
  const { clientId = '', privateKeyFile } = options;
  if (!privateKeyFile) return undefined;
  try {
    const key = createPrivateKey(readFileSync(resolve(host.cwd, privateKeyFile)));
    const alg = ALGORITHMS[key.asymmetricKeyDetails?.namedCurve ?? key.asymmetricKeyType ?? ''];
    if (!alg) throw new Error(`it holds an ${key.asymmetricKeyType} key`);
    const privateKey = key.export({ type: 'pkcs8', format: 'pem' }).toString();
    const sign = createPrivateKeyJwtAuth({ issuer: clientId, subject: clientId, privateKey, alg });
    return (headers, params, url, metadata) => {
      params.set('client_id', clientId);
      return sign(headers, params, url, metadata);
    };
  } catch (error) {
    const message = `must be a PEM file with an unencrypted RSA or EC private key (${messageOf(error)})`;
    throw invalidOptions([{ field: 'oauth.privateKeyFile', message }]);
  }
}
