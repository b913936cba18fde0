// JSON-RPC errors, on their way in and out.
import { asFailure, Failure } from '../../shared/failure.ts';
import { isRecord, type JsonNode } from '../../shared/json.ts';

export const RPC = {
  rejectedByUser: -1,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
  urlElicitationRequired: -32042,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
} as const;

export function rpcFailure(method: string, error: JsonNode | undefined, status?: number, hint?: string): Failure {
  const json = error?.raw ?? 'null';
  const value: unknown = JSON.parse(json);
  const fields = isRecord(value) ? value : {};
  const rpc = {
    code: Number(fields.code),
    message: typeof fields.message === 'string' ? fields.message : json,
    data: fields.data,
    json,
  };
  const over = status && status >= 400 ? `, HTTP ${status}` : '';
  return new Failure('rpc', `${method} failed: ${rpc.message} (error ${rpc.code}${over})`, {
    rpc,
    status,
    hint:
      rpc.code === RPC.missingCapability
        ? 'Advertise the capability in the Capabilities tab, or with --capabilities.'
        : hint,
    evidence: fields.data === undefined ? undefined : json,
  });
}

/** Our own error, in answer to a server's request. */
export function refusal(code: number, message: string): Failure {
  return new Failure('protocol', message, { rpc: { code, message, json: JSON.stringify({ code, message }) } });
}

export function errorJson(error: unknown): string {
  const { message, details } = asFailure(error);
  return details.rpc?.json ?? JSON.stringify({ code: RPC.internal, message });
}

/** Whether a failure of `server/discover` is how an older server answers it. */
export function saysLegacy({ code, details: { status = 200, rpc, unanswered } }: Failure): boolean {
  if (status === 401 || status === 403) return rpc?.code === RPC.methodNotFound;
  if ([407, 502, 503, 504].includes(status)) return false;
  if (rpc) return rpc.code !== RPC.headerMismatch && rpc.code !== RPC.missingCapability;
  return unanswered === true || code === 'http' || code === 'protocol' || code === 'stream';
}
