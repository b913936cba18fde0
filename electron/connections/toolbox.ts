// A server's tools, and the calls that are running.
import type { RpcId } from '../../shared/entries.ts';
import { cancelled, Failure, type Problem, toProblem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { isRecord, jsonObjectProblem } from '../../shared/json.ts';
import type { CallOutcome, CallProgress, StreamStatus, ToolSummary } from '../../shared/servers.ts';
import type { Bodies } from '../capture/bodies.ts';
import type { Masker } from '../capture/masker.ts';
import type { Listed, Session } from '../protocol/session.ts';
import { secretsInArguments } from './argument-secrets.ts';

interface RunningCall {
  progress: CallProgress;
  cancellation: AbortController;
  requestId?: RpcId;
  stream?: StreamStatus;
}

export class Toolbox {
  version = 0;
  problem: Problem | undefined;
  /** By masked name, which is all that the window knows. Kept after a disconnect. */
  private tools = new Map<string, Listed>();
  private readonly calls = new Map<string, RunningCall>();
  private listing: Session | undefined;
  private stale = false;

  constructor(
    private readonly masker: Masker,
    private readonly changed: () => void,
  ) {}

  get count(): number {
    return this.tools.size;
  }

  get progress(): CallProgress[] {
    return Array.from(this.calls.values(), (call) => call.progress);
  }

  /** Requests that come while a listing runs are served by one more listing after it. */
  async refresh(session: Session): Promise<void> {
    this.stale = true;
    if (this.listing === session) return;
    this.listing = session;
    while (this.stale && this.listing === session) {
      this.stale = false;
      const outcome = await (session.declares('tools') ? session.list('tools') : Promise.resolve([])).catch(
        (error: unknown) => toProblem(error, this.masker.mask),
      );
      if (this.listing !== session) return;
      if (Array.isArray(outcome))
        this.tools = new Map(outcome.map((tool) => [this.masker.mask(String(tool.value.name)), tool]));
      this.problem =
        Array.isArray(outcome) || ['closed', 'expired', 'exited'].includes(outcome.code) ? undefined : outcome;
      this.version++;
      this.changed();
    }
    this.listing = undefined;
  }

  summaries(): ToolSummary[] {
    return Array.from(this.tools, ([name, { value }]) => {
      const annotations = isRecord(value.annotations) ? value.annotations : {};
      const title = value.title ?? annotations.title;
      const hint =
        annotations.readOnlyHint === true
          ? 'read-only'
          : annotations.destructiveHint === true
            ? 'destructive'
            : undefined;
      return { name, title: typeof title === 'string' ? clip(this.masker.mask(title), 200) : undefined, hint };
    });
  }

  listed(name: string): Listed | undefined {
    return this.tools.get(this.masker.mask(name));
  }

  definition(name: string): string {
    return this.masker.maskJson(this.find(name).exact().raw);
  }

  async call(
    session: Session,
    bodies: Bodies,
    callId: string,
    name: string,
    toolArguments: string,
  ): Promise<CallOutcome> {
    const fault = jsonObjectProblem(toolArguments);
    if (fault) throw new Failure('options', `The input ${fault}.`);
    const tool = this.find(name);
    this.masker.learn(secretsInArguments(toolArguments));
    const call: RunningCall = { progress: { callId }, cancellation: new AbortController() };
    this.calls.set(callId, call);
    const startedAt = performance.now();
    const ending = (): CallOutcome => ({
      took: performance.now() - startedAt,
      stream: call.stream?.drops ? call.stream : undefined,
    });
    try {
      const { entry } = await session.callTool(String(tool.value.name), toolArguments, tool, {
        signal: call.cancellation.signal,
        onSent: (id) => (call.requestId = id),
        onProgress: (params) => this.noteProgress(call, params),
      });
      return { ...ending(), result: bodies.result(entry) };
    } catch (error) {
      return { ...ending(), problem: toProblem(error, this.masker.mask) };
    } finally {
      this.calls.delete(callId);
    }
  }

  cancel(callId: string): void {
    this.calls.get(callId)?.cancellation.abort(cancelled());
  }

  noteStream(stream: StreamStatus): void {
    for (const call of this.calls.values()) if (call.requestId === stream.requestId) call.stream = stream;
  }

  private noteProgress(call: RunningCall, { progress, total, message }: Record<string, unknown>): void {
    call.progress = {
      callId: call.progress.callId,
      progress: typeof progress === 'number' ? progress : undefined,
      total: typeof total === 'number' ? total : undefined,
      message: typeof message === 'string' ? clip(this.masker.mask(message), 200) : undefined,
    };
    this.changed();
  }

  private find(name: string): Listed {
    const tool = this.tools.get(name);
    if (!tool) throw new Failure('protocol', `The server no longer lists ${name}.`);
    return tool;
  }
}
