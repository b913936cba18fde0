// How a client proves who it is at the token, device and revocation endpoints.
import { createPrivateKeyJwtAuth, selectClientAuthMethod } from '@modelcontextprotocol/client';
import type { Credentials } from './credentials.ts';
import type { FlowSetting } from './flow-log.ts';
import type { ServerMetadata } from './metadata.ts';
import { readSigningKey } from './signing-key.ts';

export type Client = NonNullable<Credentials['registered']>;
export type Proof = (headers: Headers, form: URLSearchParams) => unknown;

function inBody({ client_id: id, client_secret: secret }: Client): Proof {
  return (_headers, form) => {
    form.set('client_id', id);
    if (secret) form.set('client_secret', secret);
  };
}

/** RFC 6749 has both halves form-encoded. Many servers do not decode them, so the plain pair comes second. */
function asBasic({ client_id: id, client_secret: secret = '' }: Client): Proof[] {
  const pairs = new Set([`${encodeURIComponent(id)}:${encodeURIComponent(secret)}`, `${id}:${secret}`]);
  return Array.from(pairs, (pair) => (headers) => {
    headers.set('authorization', `Basic ${Buffer.from(pair).toString('base64')}`);
  });
}

function withKey({ machine }: FlowSetting, id: string, file: string, metadata: ServerMetadata): Proof {
  const sign = createPrivateKeyJwtAuth({ issuer: id, subject: id, ...readSigningKey(file, machine) });
  return (headers, form) => {
    form.set('client_id', id);
    return sign(headers, form, metadata.issuer ?? metadata.token_endpoint);
  };
}

/** The ways to try, in order. Metadata lists what the server can take, but not which one this client was set to. */
export function proofsOf(setting: FlowSetting, client: Client, metadata: ServerMetadata): Proof[] {
  const { clientId, privateKeyFile, clientAuthentication } = setting.options;
  if (privateKeyFile && clientId === client.client_id) return [withKey(setting, clientId, privateKeyFile, metadata)];
  const supported = metadata.token_endpoint_auth_methods_supported ?? [];
  const method = clientAuthentication ?? selectClientAuthMethod(client, supported);
  if (method === 'none' || !client.client_secret) return [inBody({ client_id: client.client_id })];
  if (method === 'client_secret_post') return [inBody(client)];
  const settled = clientAuthentication ?? client.token_endpoint_auth_method;
  const mayPost = !settled && (supported.length === 0 || supported.includes('client_secret_post'));
  return [...asBasic(client), ...(mayPost ? [inBody(client)] : [])];
}
