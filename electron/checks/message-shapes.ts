// Whether a server's message has the members that JSON-RPC and its method call for.
import * as mcp from '@modelcontextprotocol/core';
import type * as z from 'zod';
import { isRecord } from '../../shared/json.ts';

const MOST_ISSUES = 20;

type Json = Record<string, unknown>;

const RESULTS = new Map<string, z.ZodType>([
  ['initialize', mcp.InitializeResultSchema],
  ['server/discover', mcp.DiscoverResultSchema],
  ['tools/list', mcp.ListToolsResultSchema],
  ['tools/call', mcp.CallToolResultSchema],
  ['resources/list', mcp.ListResourcesResultSchema],
  ['resources/templates/list', mcp.ListResourceTemplatesResultSchema],
  ['resources/read', mcp.ReadResourceResultSchema],
  ['prompts/list', mcp.ListPromptsResultSchema],
  ['prompts/get', mcp.GetPromptResultSchema],
  ['completion/complete', mcp.CompleteResultSchema],
]);
const CALLS = new Map<string, z.ZodType>([
  ['notifications/message', mcp.LoggingMessageNotificationSchema],
  ['notifications/progress', mcp.ProgressNotificationSchema],
  ['notifications/cancelled', mcp.CancelledNotificationSchema],
  ['notifications/resources/updated', mcp.ResourceUpdatedNotificationSchema],
  ['sampling/createMessage', mcp.CreateMessageRequestSchema],
  ['elicitation/create', mcp.ElicitRequestSchema],
]);
const CACHEABLE = /^(server\/discover|(tools|prompts|resources|resources\/templates)\/list|resources\/read)$/;
const TAKES_INPUT = new Set(['tools/call', 'prompts/get', 'resources/read']);

interface Issue {
  path: PropertyKey[];
  message: string;
}

/** Of a union's branches, the one that was meant is the one whose `type` fits and that has least wrong with it. */
function flatten(issue: z.core.$ZodIssue): Issue[] {
  if (issue.code !== 'invalid_union') return [issue];
  const [meant] = issue.errors
    .filter((errors) => !errors.some(({ code, path }) => code === 'invalid_value' && path.length === 1))
    .toSorted((a, b) => a.length - b.length);
  if (!meant) return [{ path: issue.path, message: 'is of no kind that the specification knows' }];
  return meant.flatMap(flatten).map(({ path, message }) => ({ path: [...issue.path, ...path], message }));
}

function issuesOf(schema: z.ZodType | undefined, value: unknown, root: string[]): string[] {
  const issues = schema?.safeParse(value).error?.issues.slice(0, MOST_ISSUES).flatMap(flatten) ?? [];
  return issues.flatMap(({ path, message }) => {
    const found = path.reduce<unknown>(
      (inner, key) => (inner as Record<PropertyKey, unknown> | undefined)?.[key],
      value,
    );
    // A placeholder is not what the server sent, and the type of an input schema has a check of its own.
    if ((typeof found === 'string' && found.includes('[masked:')) || path.slice(-2).join() === 'inputSchema,type')
      return [];
    const place = [...root, ...path].map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('');
    return `${place.slice(1)}${found === undefined ? ' is missing' : `: ${message.replace('Invalid input: ', '')}`}.`;
  });
}

export function envelopeFaults(message: Json): string[] {
  const { jsonrpc, id, method, params, error } = message;
  const faults = [jsonrpc !== '2.0' && 'jsonrpc must be "2.0".'];
  if ('method' in message) {
    faults.push(
      typeof method !== 'string' && 'method must be a string.',
      'id' in message &&
        typeof id !== 'string' &&
        !Number.isInteger(id) &&
        'id must be a string or an integer. A notification has none.',
      params !== undefined && !isRecord(params) && 'params must be an object.',
    );
  } else {
    const wellFormed = isRecord(error) && Number.isInteger(error.code) && typeof error.message === 'string';
    faults.push(
      'result' in message === 'error' in message && 'A response must have a result or an error, and not both.',
      'result' in message && !('error' in message) && !isRecord(message.result) && 'result must be an object.',
      'error' in message && !('result' in message) && !wellFormed && 'error must have an integer code and a message.',
    );
  }
  return faults.filter((fault) => fault !== false);
}

/** For a request or a notification. */
export function callFaults(method: string, params: unknown, modern: boolean): string[] {
  // The SDK's schema still asks for an id that the modern revision has dropped.
  const lenient = modern && method === 'elicitation/create' && isRecord(params);
  return issuesOf(CALLS.get(method), { method, params: lenient ? { elicitationId: '', ...params } : params }, []);
}

/** What the modern revision asks of every result. */
export function modernFaults(
  method: string,
  { resultType, ttlMs, cacheScope, inputRequests, requestState }: Json,
): string[] {
  if (typeof resultType !== 'string') return ['result.resultType is missing.'];
  if (resultType === 'task') return [];
  if (resultType === 'input_required') {
    if (!TAKES_INPUT.has(method)) return ['This method cannot ask for input.'];
    return inputRequests === undefined && requestState === undefined
      ? ['input_required needs inputRequests or requestState.']
      : [];
  }
  if (resultType !== 'complete') return [`result.resultType "${resultType}" is not one that clients know.`];
  if (!CACHEABLE.test(method)) return [];
  return [
    !(typeof ttlMs === 'number' && ttlMs >= 0) && 'result.ttlMs must be given, and be 0 or more.',
    cacheScope !== 'public' && cacheScope !== 'private' && 'result.cacheScope must be "public" or "private".',
  ].filter((fault) => fault !== false);
}

/** For a final result. */
export function resultFaults(method: string, result: Json, modern: boolean): string[] {
  const faults = issuesOf(RESULTS.get(method), result, ['result']);
  if (method !== 'tools/call') return faults;
  // The SDK's schema lets both of these pass.
  if (result.content === undefined) faults.push('result.content is missing. It may be empty, but must be there.');
  if (!modern && result.structuredContent !== undefined && !isRecord(result.structuredContent))
    faults.push('result.structuredContent must be an object in this revision.');
  return faults;
}
