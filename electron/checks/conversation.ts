// The checks that need a memory of one connection: ids, capabilities, progress and tasks.
import type { CheckRule } from '../../shared/check-rules.ts';
import { isRecord, JsonNode } from '../../shared/json.ts';
import { MODERN_REVISION } from '../../shared/revisions.ts';
import { announcedTask } from '../../shared/tasks.ts';
import { missingFromClient, serverNeed } from './capability-rules.ts';
import type { Fault, Findings } from './findings.ts';
import { callFaults, envelopeFaults, modernFaults, resultFaults } from './message-shapes.ts';
import { Recent, REMEMBERED } from './recent.ts';
import type { StoredEntry } from './stored-entry.ts';
import { textFaults } from './text-rules.ts';
import type { ToolCatalog } from './tool-catalog.ts';

export const PROBE = 'server/discover';
const META = 'io.modelcontextprotocol/';
const METHOD_NOT_FOUND = -32601;
/** How long the official SDKs' clients wait for a reply. */
const PATIENCE = 60_000;
const LONG_LIVED = new Set(['subscriptions/listen', 'tasks/result']);

type Json = Record<string, unknown>;

interface Request {
  n: number;
  time: number;
  id: unknown;
  method: string;
  where: string;
  tool?: string;
  taskId?: unknown;
  cursor?: unknown;
  token?: unknown;
  via?: number;
  modern: boolean;
  capabilities: unknown;
  progress?: number;
  state: 'open' | 'givenUp' | 'answered';
  /** The finding that a late reply takes back. */
  unanswered?: string;
}

const recordOf = (value: unknown): Json => (isRecord(value) ? value : {});
const rawId = (line: string): string => JsonNode.of(line).get('message', 'id')?.raw ?? '(none)';

export class Conversation {
  revision: string | undefined;
  private serverCapabilities: unknown;
  private clientCapabilities: unknown;
  private readonly byEntry = new Recent<number | undefined, Request>();
  private readonly byId = new Recent<unknown, Request>();
  private readonly byToken = new Recent<unknown, Request>();
  private readonly byTask = new Recent<unknown, Request>();
  private readonly open = new Set<Request>();
  private readonly serverIds = new Recent<string, true>();
  /** Replies cannot be accounted for once the client has sent junk or repeated an id, or in a resumed session. */
  partial = false;
  /** Several clients without a session are in it, so their ids may clash and their capabilities differ. */
  shared = false;
  private initialize: Request | undefined;
  private stumble: Fault | undefined;
  private entry = 0;

  constructor(
    private readonly findings: Findings,
    private readonly catalog: ToolCatalog,
  ) {}

  /** Whether a client has opened it, or is waiting to. */
  get taken(): boolean {
    return this.revision !== undefined || this.initialize?.state === 'open';
  }

  sent({ n, t, kind, via, message = {} }: StoredEntry): void {
    const { id, method } = message;
    const params = recordOf(message.params);
    if (method === 'notifications/cancelled') this.giveUp(this.byId.get(params.requestId));
    if (kind !== 'request' || typeof method !== 'string') return;
    const meta = recordOf(params._meta);
    const tool = method === 'tools/call' && typeof params.name === 'string' ? params.name : undefined;
    if (method === 'initialize') this.clientCapabilities = params.capabilities;
    const request: Request = {
      n,
      time: t,
      id,
      method,
      where: tool === undefined ? method : `${method} ${tool}`,
      tool,
      via,
      taskId: params.taskId,
      cursor: params.cursor,
      token: meta.progressToken,
      modern: meta[`${META}protocolVersion`] === MODERN_REVISION,
      capabilities: meta[`${META}clientCapabilities`],
      state: 'open',
    };
    if (!this.shared && this.byId.get(id)?.state === 'open') this.partial = true;
    if (method === 'initialize') this.initialize = request;
    this.byEntry.set(n, request);
    this.byId.set(id, request);
    if (!LONG_LIVED.has(method) && this.open.size < REMEMBERED) this.open.add(request);
    if (request.token !== undefined) this.byToken.set(request.token, request);
  }

  /** A request has ended without a reply. `blame` gives the reason, unless the server is not at fault. */
  ended(re: number | undefined, blame: (via: number | undefined) => string | undefined): void {
    const request = this.byEntry.get(re);
    const message = request?.state === 'open' ? blame(request.via) : undefined;
    this.giveUp(request);
    if (!request || message === undefined) return;
    const fault = { rule: 'unanswered-request', where: request.where, message, kind: '', entry: request.n } as const;
    // A server that cannot start has broken no rule. Stumbling over the probe counts once it has shown that it can.
    if (request.method === PROBE && this.revision === undefined) this.stumble = { ...fault, level: 'note' };
    else if (request.method !== 'initialize' || /timed out|no reply/.test(message))
      request.unanswered = this.findings.add({ ...fault, level: 'warning' });
  }

  /** In a host's traffic nothing tells of giving up, so a request that has long been silent counts as unanswered. */
  expire(now: number): void {
    for (const { n, time, progress } of this.open)
      if (now - time > PATIENCE && progress === undefined) this.ended(n, () => 'It had no reply a minute later.');
  }

  /** `scope` is what the server's own ids are unique within, if that is less than the conversation. */
  received(entry: StoredEntry, line: string, scope?: number): void {
    const { n, kind, re, message = {} } = entry;
    this.entry = n;
    const request = kind === 'response' ? this.byEntry.get(re) : undefined;
    const method = typeof message.method === 'string' ? message.method : undefined;
    const faults = envelopeFaults(message);
    this.invalid(method ?? request?.where ?? 'a response', faults);
    if (method === undefined) return 'method' in message ? undefined : this.response(entry, request, line);
    if (faults.length === 0)
      this.invalid(method, callFaults(method, message.params, this.revision === MODERN_REVISION));
    if (kind === 'request') this.serverRequest(method, message.params, line, scope);
    else if (method === 'notifications/progress') this.progress(recordOf(message.params), entry);
    else this.used(method);
  }

  private giveUp(request: Request | undefined): void {
    if (request?.state !== 'open') return;
    request.state = 'givenUp';
    this.open.delete(request);
  }

  private note(rule: CheckRule, level: Fault['level'], where: string, message: string, kind?: string): void {
    this.findings.add({ rule, level, where, message, kind, entry: this.entry });
  }

  private invalid(where: string, faults: string[]): void {
    for (const fault of faults) this.note('invalid-message', 'error', where, fault, fault.replace(/\[\d+\]/g, '[]'));
  }

  private used(method: string): void {
    const need = serverNeed(this.serverCapabilities, method, this.revision);
    // Only a warning, since the official SDKs let a server do this and their clients bear it.
    if (need && !need.declared)
      this.note('undeclared-capability', 'warning', method, `The server does not declare ${need.name}.`);
  }

  private asked(capabilities: unknown, method: string, params: unknown): void {
    const missing = missingFromClient(capabilities, method, params);
    if (missing) this.note('undeclared-capability', 'error', method, `The client did not declare ${missing}.`);
  }

  private serverRequest(method: string, params: unknown, line: string, scope: number | undefined): void {
    const id = rawId(line);
    if (this.revision === MODERN_REVISION)
      this.invalid(method, ['In this revision a server sends no requests. It returns input_required.']);
    if (this.serverIds.get(`${scope} ${id}`))
      this.note('duplicate-id', 'error', method, `The server used the id ${id} before.`, 'request');
    this.serverIds.set(`${scope} ${id}`, true);
    if (!this.shared) this.asked(this.clientCapabilities, method, params);
  }

  private progress({ progressToken, progress }: Json, { via, under }: StoredEntry): void {
    const request = this.byEntry.get(under) ?? this.byToken.get(progressToken);
    const warn = (message: string): void =>
      this.note('progress', 'warning', request?.where ?? 'notifications/progress', message);
    if (!request)
      return this.partial || progressToken === undefined ? undefined : warn('No request gave this progress token.');
    // Over HTTP, a notification on another stream may be overtaken by the result.
    if (request.state === 'answered' && request.taskId === undefined && via === undefined)
      warn('Progress came after the result.');
    if (typeof progress !== 'number') return;
    if (request.progress !== undefined && progress <= request.progress) warn('Progress did not increase.');
    request.progress = progress;
  }

  private response({ message = {}, re }: StoredEntry, paired: Request | undefined, line: string): void {
    const { id = null, result, error } = message;
    const request = paired ?? this.byId.get(id);
    if (!request) {
      const excused = re !== undefined || this.partial || (id === null && error !== undefined);
      return excused
        ? undefined
        : this.note('wrong-id', 'error', 'a response', `No request has the id ${rawId(line)}.`, 'unknown');
    }
    const { where, method } = request;
    if (request.state === 'answered' && !paired)
      return this.partial
        ? undefined
        : this.note('duplicate-id', 'error', where, 'The request was answered more than once.');
    if (id !== null && typeof id !== typeof request.id)
      this.note(
        'wrong-id',
        'error',
        where,
        `The request's id is a ${typeof request.id}, and the reply's is a ${typeof id}.`,
      );
    request.state = 'answered';
    this.open.delete(request);
    if (request.unanswered) this.findings.retract(request.unanswered);
    if (isRecord(result)) return this.result(request, result, line);
    const need = serverNeed(this.serverCapabilities, method, this.revision);
    // Servers give this code for an unknown tool or prompt too, so only a method that names no item tells.
    if (need?.declared && recordOf(error).code === METHOD_NOT_FOUND && !/\/(call|get|read|complete)$/.test(method))
      this.note(
        'capability-not-served',
        'warning',
        method,
        `The server declares ${need.name}, but does not know the method.`,
      );
  }

  private result(request: Request, result: Json, line: string): void {
    const { method, where, modern } = request;
    // An older server may answer anything at all to the probe.
    if (method === PROBE && ![result.supportedVersions].flat().includes(MODERN_REVISION)) return;
    if (method === 'initialize' || method === PROBE) this.opened(method, result);
    if (modern) this.invalid(where, modernFaults(method, result));
    this.used(method);
    for (const input of Object.values(recordOf(result.inputRequests)).map(recordOf)) {
      const asked = typeof input.method === 'string' ? input.method : '';
      this.invalid(where, callFaults(asked, input.params, modern));
      this.asked(request.capabilities, asked, input.params);
    }
    const task = announcedTask(method, result, modern);
    if (task) return this.byTask.set((request.taskId = task.taskId), request);
    if (result.resultType === 'input_required') return;
    const origin = this.byTask.get(request.taskId);
    if (origin && method === 'tasks/result') this.finalResult(origin, result, line);
    else if (origin && method === 'tasks/get' && isRecord(result.result)) this.finalResult(origin, result.result, line);
    else this.finalResult(request, result, line);
  }

  private finalResult({ method, where, modern, tool, cursor }: Request, result: Json, line: string): void {
    const { entry, revision } = this;
    this.invalid(where, resultFaults(method, result, modern));
    if (method === 'tools/list') this.catalog.addPage(cursor, result, line, entry);
    if (tool !== undefined)
      for (const fault of this.catalog.outputFaults(tool, result, line.length, revision))
        this.findings.add({ ...fault, entry });
  }

  private opened(method: string, { protocolVersion, capabilities, instructions }: Json): void {
    this.revision =
      method === PROBE
        ? MODERN_REVISION
        : typeof protocolVersion === 'string'
          ? protocolVersion.slice(0, 20)
          : undefined;
    this.serverCapabilities = capabilities;
    if (this.stumble) this.findings.add(this.stumble);
    this.stumble = undefined;
    // Instructions are meant to steer the use of tools, so only what hides or subverts counts.
    for (const fault of textFaults(typeof instructions === 'string' ? instructions : ''))
      if (!fault.message.includes('other tools'))
        this.findings.add({ ...fault, where: 'the instructions', entry: this.entry });
  }
}
