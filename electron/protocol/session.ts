// An open MCP session: requests under the user's time limits, and whole lists.
import { CATALOG_LISTS, type CatalogList } from '../../shared/catalog.ts';
import { type Timeline, warn } from '../../shared/entries.ts';
import { asFailure, Failure } from '../../shared/failure.ts';
import { formatCount, formatSize } from '../../shared/format.ts';
import { isRecord, JsonNode, jsonObject } from '../../shared/json.ts';
import type { PeerOptions } from '../../shared/options.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';
import { requestInRounds } from './input-rounds.ts';
import { findHeaderMarks, parameterHeaders } from './mirrored-headers.ts';
import type { ServerDetails } from './negotiation.ts';
import type { Peer, Reply, RequestOptions } from './peer.ts';
import { RPC } from './rpc-errors.ts';
import { followTask, taskIn, type TaskOptions } from './tasks.ts';

const MOST_PAGES = 10_000;
const LARGEST_LIST = 256 * 2 ** 20;

export const LISTS = {
  tools: { method: 'tools/list', member: 'tools', identity: 'name', capability: 'tools' },
  resources: { method: 'resources/list', member: 'resources', identity: 'uri', capability: 'resources' },
  templates: {
    method: 'resources/templates/list',
    member: 'resourceTemplates',
    identity: 'uriTemplate',
    capability: 'resources',
  },
  prompts: { method: 'prompts/list', member: 'prompts', identity: 'name', capability: 'prompts' },
  skills: { method: 'skills/list', member: 'skills', identity: 'uri', capability: 'io.modelcontextprotocol/skills' },
  tasks: { method: 'tasks/list', member: 'tasks', identity: 'taskId', capability: 'tasks' },
} as const;
export type ListKind = keyof typeof LISTS;

/** A skill's files are resources, and skills have no notification of their own. */
export function listsChangedBy(method: string): CatalogList[] {
  if (method === 'notifications/resources/list_changed') return ['resources', 'templates', 'skills'];
  return CATALOG_LISTS.filter((kind) => method === `notifications/${kind}/list_changed`);
}

export interface Listed {
  value: Record<string, unknown>;
  /** The item as the server wrote it. Found on first use, since most items are never looked at. */
  exact: () => JsonNode;
}

export interface CallOptions extends TaskOptions {
  /** For a tool that leaves the choice to the client. One that requires a task always gets one. */
  asTask?: boolean;
  /** Returns the reply that announces a task, instead of following it. */
  detach?: boolean;
  /** The params as their author wrote them, for the sake of `_meta` and whatever else they hold. */
  written?: string;
}

export class Session {
  /** Set on Detach: this session once it is resumed. Rejects when it is given up instead. */
  resumed: Promise<Session> | undefined;
  /** The tools as last listed, until the server says that they have changed. */
  private tools: ReadonlyMap<string, Listed> | undefined;

  constructor(
    readonly peer: Peer,
    readonly details: ServerDetails,
    readonly options: PeerOptions,
    readonly timeline: Timeline,
  ) {
    peer.watch((method) => {
      if (method === 'notifications/tools/list_changed') this.tools = undefined;
    });
  }

  get modern(): boolean {
    return this.details.negotiatedProtocolVersion === MODERN_REVISION;
  }

  /** What the two sides have said of themselves, as JSON text. */
  get description(): string {
    const {
      negotiatedProtocolVersion: protocolVersion,
      serverInfo,
      serverCapabilities,
      serverInstructions,
    } = this.details;
    return JSON.stringify({
      protocolVersion,
      serverInfo,
      capabilities: serverCapabilities,
      instructions: serverInstructions,
      clientCapabilities: this.peer.client.capabilities(protocolVersion),
    });
  }

  /** Whether tool arguments may have to be repeated in headers. */
  get mirrorsHeaders(): boolean {
    return this.modern && this.peer.transport.kind !== 'stdio';
  }

  /** Takes a capability or an extension, then a path inside it. Where nothing is known, all is worth trying. */
  declares(capability: string, ...inside: string[]): boolean {
    const { serverCapabilities: all } = this.details;
    if (!all) return true;
    const path = [...(capability.includes('/') ? ['extensions'] : []), capability, ...inside];
    return Boolean(path.reduce<unknown>((value, key) => isRecord(value) && value[key], all));
  }

  /** The roots are asked for again with each modern request, so only older servers need telling. */
  changeRoots(roots: string[]): void {
    const { client } = this.peer;
    if (JSON.stringify(roots) === JSON.stringify(client.roots)) return;
    client.roots = this.options.roots = roots;
    if (!this.modern && client.offers('roots')) this.peer.notify('notifications/roots/list_changed').catch(() => {});
  }

  askForLogs(logLevel = this.options.logLevel): void {
    this.options.logLevel = logLevel;
    if (!this.details.serverCapabilities?.logging) return;
    if (this.modern) this.peer.envelope.logLevel = logLevel;
    else {
      this.request('logging/setLevel', JSON.stringify({ level: logLevel })).catch((error: unknown) => {
        const { code, message } = asFailure(error);
        if (code === 'rpc') warn(this.timeline, 'log level not set', `The server declares logging, but ${message}`);
      });
    }
  }

  /** Input that the server asks for on the way is supplied by `peer.client`. */
  request(method: string, params?: string, options?: RequestOptions): Promise<Reply> {
    const limits = { timeout: this.options.requestTimeout, maxDuration: this.options.maxRequestDuration, ...options };
    return requestInRounds(this.peer, method, params, limits);
  }

  /** Whether calls can be made into tasks, as the tool's definition may ask. */
  get takesTasks(): boolean {
    return !this.modern && this.declares('tasks', 'requests', 'tools', 'call');
  }

  /** The oldest revision has completions, but no way to declare them. */
  get completes(): boolean {
    return this.declares('completions') || this.details.negotiatedProtocolVersion === '2024-11-05';
  }

  get hasTasks(): boolean {
    return this.declares(this.modern ? 'io.modelcontextprotocol/tasks' : 'tasks');
  }

  get cancelsTasks(): boolean {
    return this.modern || this.declares('tasks', 'cancel');
  }

  /** As of the last list, without asking the server. */
  get listedTools(): Iterable<Listed> {
    return this.tools?.values() ?? [];
  }

  /** A tool that the last list lacks may have been added since, so the server is then asked again. */
  async findTool(name: string, signal?: AbortSignal): Promise<Listed | undefined> {
    if (!this.tools?.has(name) && this.declares('tools')) {
      return (await this.list('tools', { signal })).find(({ value }) => value.name === name);
    }
    return this.tools?.get(name);
  }

  /** `tool` is the tool's definition, where one was listed. `toolArguments` is JSON text. A task is followed to its end. */
  async callTool(name: string, toolArguments: string, tool: Listed | undefined, options?: CallOptions): Promise<Reply> {
    const support = isRecord(tool?.value.execution) && tool.value.execution.taskSupport;
    const asTask = this.takesTasks && (support === 'required' || (support === 'optional' && options?.asTask));
    const members = new Map([
      ['name', JSON.stringify(name)],
      ['arguments', toolArguments],
    ]);
    const written = JsonNode.of(options?.written ?? '{}');
    if (asTask) members.set('task', written.get('task')?.raw ?? '{}');
    const others = [...written.members].filter(([member]) => !members.has(member));
    const params = jsonObject([...members, ...others.map(([member, { raw }]) => [member, raw] as const)]);
    const headers = this.headersFor(tool, JsonNode.of(toolArguments));
    const reply = await this.request('tools/call', params, { ...options, headers }).catch(async (error: unknown) => {
      if (!this.mirrorsHeaders || asFailure(error).details.rpc?.code !== RPC.headerMismatch) throw error;
      // The call was refused unread, perhaps because the tool now wants other arguments in headers.
      warn(this.timeline, 'header mismatch', 'Listing the tools again, and sending the call once more.');
      this.tools = undefined;
      const current = await this.findTool(name, options?.signal).catch(() => undefined);
      if (!current) throw options?.signal?.reason ?? error;
      return this.request('tools/call', params, {
        ...options,
        headers: this.headersFor(current, JsonNode.of(toolArguments)),
      });
    });
    const task = taskIn(reply, this.modern);
    return task && !options?.detach ? followTask(this, task, options) : reply;
  }

  headersFor(tool: Listed | undefined, toolArguments: JsonNode | undefined): Record<string, string> | undefined {
    return tool && this.mirrorsHeaders
      ? parameterHeaders(findHeaderMarks(tool.value.inputSchema).marks, toolArguments)
      : undefined;
  }

  /** Every page of a list. One bad item or a cursor that loops costs a warning, not the list. */
  async list(kind: ListKind, options?: RequestOptions & { onPage?: (page: Reply) => void }): Promise<Listed[]> {
    const { method, identity } = LISTS[kind];
    const items = new Map<string, Listed>();
    const cursors = new Set<string>();
    for (let cursor: string | undefined, pages = 1, size = 0; ; pages++) {
      const reply = await this.request(method, cursor === undefined ? undefined : JSON.stringify({ cursor }), options);
      options?.onPage?.(reply);
      const next = reply.result.nextCursor;
      const page = itemsOf(reply, kind);
      // A cursor is opaque: a server that keeps the position itself may give the same one for every page.
      const isNew = ({ value: { [identity]: key } }: Listed): boolean => typeof key === 'string' && !items.has(key);
      const loops = typeof next === 'string' && cursors.has(next) && !page.some(isNew);
      for (const item of page) {
        const key = item.value[identity];
        if (typeof key !== 'string')
          warn(this.timeline, 'item left out', `An item of ${method} has no ${identity}: ${item.exact().raw}`);
        else if (!items.has(key)) items.set(key, item);
        else if (!loops)
          warn(this.timeline, 'item left out', `${method} names ${key} more than once. The first one is shown.`);
      }
      if (loops)
        warn(
          this.timeline,
          'paging stopped',
          `${method} gave the cursor ${JSON.stringify(next)} again with nothing new, so its pages would never end.`,
        );
      if (typeof next !== 'string' || loops) break;
      cursors.add(next);
      if ((size += reply.text.length) > LARGEST_LIST)
        throw new Failure('limit', `The pages of ${method} come to more than ${formatSize(LARGEST_LIST)}.`);
      if (pages === MOST_PAGES) throw new Failure('limit', `${method} has more than ${formatCount(MOST_PAGES)} pages.`);
      cursor = next;
    }
    if (kind !== 'tools') return [...items.values()];
    this.tools = new Map([...items].filter(([, tool]) => this.isUsableTool(tool)));
    return [...this.tools.values()];
  }

  private isUsableTool({ value }: Listed): boolean {
    const fault = this.mirrorsHeaders ? findHeaderMarks(value.inputSchema).fault : undefined;
    if (fault) warn(this.timeline, 'tool left out', `${String(value.name)} has an invalid x-mcp-header: ${fault}.`);
    return !fault;
  }
}

function itemsOf({ result, text }: Reply, kind: ListKind): Listed[] {
  const { method, member } = LISTS[kind];
  const page = result[member];
  if (!Array.isArray(page))
    throw new Failure('protocol', `The result of ${method} has no "${member}" array.`, { evidence: text });
  // Read only as far as needed: the window asks for the first of thousands.
  const nodes: JsonNode[] = [];
  let unread: Generator<JsonNode, undefined> | undefined;
  const nodeAt = (index: number): JsonNode => {
    unread ??= JsonNode.of(text).get('result', member)?.children();
    while (nodes.length <= index) nodes.push(unread?.next().value ?? JsonNode.of('null'));
    return nodes[index] as JsonNode;
  };
  return page.map((value: unknown, index) => ({
    value: isRecord(value) ? value : {},
    exact: () => nodeAt(index),
  }));
}
