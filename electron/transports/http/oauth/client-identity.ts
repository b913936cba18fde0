// How a client proves who it is at the token and revocation endpoints.
import { type AddClientAuthentication, createPrivateKeyJwtAuth } from '@modelcontextprotocol/client';
import type { FlowSetting } from './flow-log.ts';
import { readSigningKey } from './signing-key.ts';

/** `private_key_jwt`, where the user gave a key. */
export function keyAuthentication({ options, machine }: FlowSetting): AddClientAuthentication | undefined {
  const { clientId = '', privateKeyFile } = options;
  if (!privateKeyFile) return undefined;
  const sign = createPrivateKeyJwtAuth({
    issuer: clientId,
    subject: clientId,
    ...readSigningKey(privateKeyFile, machine),
  });
  return (headers, params, url, metadata) => {
    params.set('client_id', clientId);
    return sign(headers, params, url, metadata);
  };
}
