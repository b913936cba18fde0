// An answer without what the protocol itself makes differ from run to run.
import { JsonNode, jsonObject } from '../../shared/json.ts';
import { SERVER_INFO_KEY } from '../../shared/summary.ts';
import { RELATED_TASK } from './recorded-task.ts';

const OF_THE_ERA = ['resultType', 'ttlMs', 'cacheScope'];
const OF_A_TASK = ['taskId', 'createdAt', 'lastUpdatedAt', 'ttl', 'ttlMs', 'pollInterval', 'pollIntervalMs'];
const IN_META = [
  SERVER_INFO_KEY,
  RELATED_TASK,
  'io.modelcontextprotocol/subscriptionId',
  'progressToken',
  'traceparent',
  'tracestate',
  'baggage',
];
const URL_ELICITATION_REQUIRED = '-32042';

/** Gives JSON, or undefined to leave the member out. */
type Rewrite = (node: JsonNode) => string | undefined;

function rewritten(node: JsonNode, dropped: string[], rewrites: Record<string, Rewrite> = {}): string {
  if (node.type !== 'object') return node.raw;
  return jsonObject(
    [...node.members].flatMap(([name, value]) => {
      const json = Object.hasOwn(rewrites, name) ? rewrites[name]?.(value) : value.raw;
      return json === undefined || dropped.includes(name) ? [] : [[name, json] as const];
    }),
  );
}

const each =
  (rewrite: Rewrite): Rewrite =>
  (node) =>
    node.type === 'array' ? `[${node.items.map(rewrite).join()}]` : node.raw;

const isTask = (node: JsonNode): boolean => node.members.has('taskId') && node.members.has('status');

function meta(node: JsonNode): string | undefined {
  const json = rewritten(node, IN_META);
  return json === '{}' ? undefined : json;
}

function task(node: JsonNode): string {
  return isTask(node) ? rewritten(node, [...OF_THE_ERA, ...OF_A_TASK], { _meta: meta, result, error }) : node.raw;
}

function error(node: JsonNode): string {
  if (node.get('code')?.raw !== URL_ELICITATION_REQUIRED) return node.raw;
  // The address carries the id, as a rule.
  const elicitations = each((item) => {
    const id = item.get('elicitationId')?.string;
    return rewritten(item, ['elicitationId'], {
      url: (url) => (id && url.string ? JSON.stringify(url.string.replaceAll(id, '…')) : url.raw),
    });
  });
  return rewritten(node, [], { data: (data) => rewritten(data, [], { elicitations }) });
}

function result(node: JsonNode): string {
  if (isTask(node)) return task(node);
  // A cursor is opaque: only whether there is one can be compared.
  return rewritten(node, OF_THE_ERA, { _meta: meta, task, tasks: each(task), error, nextCursor: () => '"…"' });
}

/** Takes a result, or an object with an `error`. */
export function comparableAnswer(answer: JsonNode): JsonNode {
  return JsonNode.of(result(answer));
}
