// The one way to make a call: find the tool, learn the call's secrets, resolve its placeholders or refuse them, send.
import { placeholderFor } from '../../shared/entries.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { JsonNode, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import { withNumbers } from '../../shared/tool-arguments.ts';
import type { Reply } from '../protocol/peer.ts';
import type { CallOptions, Listed } from '../protocol/session.ts';
import { schemasFor } from '../secrets/password-fields.ts';
import type { Provenance } from '../secrets/placeholders.ts';
import type { ServerRun } from './server-run.ts';

export interface Call extends Provenance {
  method: string;
  /** JSON text, which reaches the wire with its digits intact. */
  params?: string;
  /** The first reply counts, even one that announces a task, and the params get nothing added. */
  asWritten?: boolean;
  /** The definition that the arguments were written for, where the caller has it. */
  tool?: Listed;
}

export interface PreparedCall {
  /** With real values. */
  params: string | undefined;
  tool: Listed | undefined;
  /** May be used many times. */
  send: (options?: CallOptions) => Promise<Reply>;
}

type Request = Call & { params: string };

function named(method: string, name: string, json: string, meta?: string): Request {
  const fault = jsonObjectProblem(json);
  if (fault) throw new Failure('input', `The input for ${name} ${fault}.`);
  const metaFault = meta === undefined ? undefined : jsonObjectProblem(meta);
  if (metaFault) throw new Failure('input', `The _meta for ${name} ${metaFault}.`);
  const params = jsonObject([
    ['name', JSON.stringify(name)],
    ['arguments', json],
    ...(meta === undefined ? [] : [['_meta', meta] as const]),
  ]);
  return { method, params };
}

export const toolCall = (name: string, toolArguments: string, meta?: string): Request =>
  named('tools/call', name, toolArguments, meta);
export const promptCall = (name: string, promptArguments: string): Request =>
  named('prompts/get', name, promptArguments);
export const resourceCall = (uri: string): Request => ({ method: 'resources/read', params: JSON.stringify({ uri }) });

/** The definition says which arguments are passwords, which go into headers, and whether the call is a task. */
async function toolOf(run: ServerRun, params: JsonNode, signal: AbortSignal | undefined): Promise<Listed | undefined> {
  const { session } = run;
  const name = params.get('name')?.string;
  if (name === undefined || (!params.get('arguments')?.count && !session.takesTasks)) return undefined;
  return session.findTool(name, signal).catch((error: unknown) => {
    // A server whose list is broken can still be called, which is how it gets debugged.
    if (['rpc', 'protocol'].includes(asFailure(error).code)) return undefined;
    throw error;
  });
}

/** What the user supplies for a placeholder is text, and a recording does not say that a masked value was a number. */
function withSuppliedNumbers(params: string, { params: typed = '{}', supplied }: Call, tool: Listed): string {
  if (!supplied?.size) return params;
  const [filled, written] = [params, typed].map((json) => JsonNode.of(json).get('arguments'));
  if (!filled || !written) return params;
  const placeholders = new Set(Array.from(supplied.keys(), placeholderFor));
  const json = withNumbers(filled.raw, written.raw, tool.exact().get('inputSchema'), (text) => placeholders.has(text));
  return params.slice(0, filled.start) + json + params.slice(filled.end);
}

/** Sends nothing but, where the tool is not known yet, a request for the list. */
export async function prepareCall(run: ServerRun, call: Call, signal?: AbortSignal): Promise<PreparedCall> {
  const { method, params: typed, asWritten, tool: known, ...provenance } = call;
  const isToolCall = method === 'tools/call';
  const filled = typed && run.placeholders.resolve(typed, provenance);
  const tool = isToolCall ? (known ?? (await toolOf(run, JsonNode.of(filled ?? '{}'), signal))) : undefined;
  const params = filled && tool ? withSuppliedNumbers(filled, call, tool) : filled;
  const resolved = JsonNode.of(params ?? '{}');
  const name = resolved.get('name')?.string;
  const toolArguments = resolved.get('arguments');
  const { session } = run;
  const schemas = isToolCall && toolArguments?.count ? schemasFor(tool, session.listedTools) : [];
  if (params) run.learn(params, provenance, schemas);
  const send = (options?: CallOptions): Promise<Reply> =>
    run.answers.during(method, params, () =>
      isToolCall && name !== undefined && !asWritten
        ? session.callTool(name, toolArguments?.raw ?? '{}', tool, { ...options, written: resolved.raw })
        : session.request(method, params, { ...options, headers: session.headersFor(tool, toolArguments) }),
    );
  return { params, tool, send };
}

export async function makeCall(run: ServerRun, call: Call, options?: CallOptions): Promise<Reply> {
  return (await prepareCall(run, call, options?.signal)).send(options);
}
