// Forms that a client posts to its authorization server, and the replies as providers really write them.
import { type DpopSession, OAuthError } from '@modelcontextprotocol/client';
import * as z from 'zod';
import { tryParseJson } from '../../../../shared/json.ts';
import { type Client, type Proof, proofsOf } from './client-identity.ts';
import type { FlowLog, FlowSetting } from './flow-log.ts';
import type { ServerMetadata } from './metadata.ts';
import { withinOrigin } from './requests.ts';

export type Form = Record<string, string | undefined>;

export interface Reply {
  status: number;
  fields: Record<string, unknown>;
  /** Whatever the status: GitHub refuses under 200. */
  error?: OAuthError;
}

const CLIENT_REFUSED = new Set(['invalid_client', 'incorrect_client_credentials']);

export const seconds = z.coerce
  .number()
  .positive()
  .optional()
  .catch(() => undefined);

export const tokenReply = z.object({
  access_token: z.string(),
  token_type: z.string().default('Bearer'),
  refresh_token: z.string().optional(),
  id_token: z.string().optional(),
  expires_in: seconds,
  scope: z.union([z.string(), z.array(z.string()).transform((scopes) => scopes.join(' '))]).optional(),
});

/** JSON or a form, without the fields that are null or empty. */
async function readReply(response: Response): Promise<Reply> {
  const text = await response.text();
  const entries = /^\w+=/.test(text)
    ? [...new URLSearchParams(text.trim())]
    : Object.entries(Object(tryParseJson(text)) as object);
  const fields: Reply['fields'] = Object.fromEntries(entries.filter(([, value]) => value !== null && value !== ''));
  const { error: code, error_description: description } = fields;
  const refused = typeof code === 'string' && !(response.ok && fields.access_token);
  const error = refused ? new OAuthError(code, typeof description === 'string' ? description : '') : undefined;
  return { status: response.status, fields, error };
}

export function refusesClient({ status, error }: Reply): boolean {
  return status === 401 || CLIENT_REFUSED.has(error?.code ?? '');
}

export function accepted({ status, fields, error }: Reply): Reply['fields'] {
  if (error || status >= 300) throw error ?? new Error(`The authorization server answered ${status}.`);
  return fields;
}

export class ClientRequests {
  private proofs: Proof[];

  constructor(
    private readonly log: FlowLog,
    setting: FlowSetting,
    readonly client: Client,
    metadata: ServerMetadata,
    private readonly dpop?: DpopSession,
  ) {
    this.proofs = proofsOf(setting, client, metadata);
  }

  /** A server that refuses the client has not looked at the grant, so the next proof may carry it again. */
  async post(title: string, url: string, form: Form): Promise<Reply> {
    for (;;) {
      const [proof, ...others] = this.proofs as [Proof, ...Proof[]];
      let reply = await this.send(title, url, form, proof);
      if (this.dpop && reply.error?.code === 'use_dpop_nonce') reply = await this.send(title, url, form, proof);
      if (others.length === 0 || !refusesClient(reply)) return reply;
      this.proofs = others;
    }
  }

  private async send(title: string, url: string, form: Form, proof: Proof): Promise<Reply> {
    const { log, dpop } = this;
    const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded', accept: 'application/json' });
    const body = new URLSearchParams();
    for (const [name, value] of Object.entries(form)) if (value !== undefined) body.set(name, value);
    await proof(headers, body);
    if (dpop) headers.set('dpop', await dpop.buildProof({ htm: 'POST', htu: new URL(url) }));
    const response = await withinOrigin(log.fetchAs(title))(url, { method: 'POST', headers, body });
    dpop?.observeNonce(response, new URL(url));
    const reply = await readReply(response);
    if (reply.error) log.amend({ outcome: 'missed' });
    return reply;
  }
}
