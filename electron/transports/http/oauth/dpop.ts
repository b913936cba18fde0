// The key that DPoP binds tokens to. It is kept with them, since they are useless without it.
import { webcrypto } from 'node:crypto';
import { DpopSession, generateDpopKeyPair } from '@modelcontextprotocol/client';
import type { Credentials } from './credentials.ts';

export type DpopKey = NonNullable<Credentials['dpopKey']>;

const CURVE = { name: 'ECDSA', namedCurve: 'P-256' };

export async function newDpopKey(): Promise<DpopKey> {
  const { privateKey, publicJwk, thumbprint } = await generateDpopKeyPair({ extractable: true });
  return {
    privateJwk: { ...(await webcrypto.subtle.exportKey('jwk', privateKey)) },
    publicJwk: { ...publicJwk },
    thumbprint,
  };
}

export async function dpopSession({ privateJwk, publicJwk, thumbprint }: DpopKey): Promise<DpopSession> {
  const privateKey = await webcrypto.subtle.importKey('jwk', privateJwk, CURVE, false, ['sign']);
  const publicKey = await webcrypto.subtle.importKey('jwk', publicJwk, CURVE, true, ['verify']);
  return DpopSession.create({ keyPair: { privateKey, publicKey, publicJwk, thumbprint, alg: 'ES256' } });
}
