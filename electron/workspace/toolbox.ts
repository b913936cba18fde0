// A server's tools: their calls, and the runs so far.
import type { PastRun } from '../../shared/catalog.ts';
import { Failure, type Problem } from '../../shared/failure.ts';
import { isRecord, type JsonNode } from '../../shared/json.ts';
import type { CallOutcome, ToolSummary } from '../../shared/servers.ts';
import type { CaptureLibrary, LiveCapture } from '../capture/capture-library.ts';
import { prepareCall, toolCall } from '../connections/call.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { Listed } from '../protocol/session.ts';
import type { Task } from '../../shared/tasks.ts';
import type { Masker } from '../secrets/masker.ts';
import { schemasFor } from '../secrets/password-fields.ts';
import type { RunHistory, StoredRun } from '../storage/run-history.ts';
import type { Calls } from './calls.ts';
import type { Listing } from './listing.ts';
import type { TaskBoard } from './task-board.ts';

interface Parts {
  tools: Listing;
  calls: Calls;
  tasks: TaskBoard;
  history: RunHistory;
  masker: Masker;
  onRun: () => void;
}

export interface ToolCall {
  callId: string;
  name: string;
  toolArguments: string;
  meta?: string;
  asTask?: boolean;
}

function verdictOf({ problem, reply }: StoredRun): PastRun['verdict'] {
  if (problem) return problem.code === 'cancelled' ? 'cancelled' : 'failed';
  return reply?.isError ? 'tool error' : 'done';
}

const UNFINISHED: Problem = {
  code: 'closed',
  message: 'Porthole was closed before this call had ended.',
  hint: 'The server may have carried it out all the same.',
};

type StoredInput = Pick<PastRun, 'toolArguments' | 'meta'>;

function maskedInput({ toolArguments, meta }: StoredInput, masker: Masker): StoredInput {
  return { toolArguments: toolArguments && masker.maskJson(toolArguments), meta: meta && masker.maskJson(meta) };
}

export class Toolbox {
  private readonly running = new Set<string>();

  constructor(private readonly parts: Parts) {}

  get problem(): Problem | undefined {
    return this.parts.tools.problem;
  }

  summaries(): ToolSummary[] {
    const { tools } = this.parts;
    return Array.from(tools.items, ([name, tool]) => {
      const { readOnlyHint, destructiveHint } = isRecord(tool.value.annotations) ? tool.value.annotations : {};
      const hint = readOnlyHint === true ? 'read-only' : destructiveHint === true ? 'destructive' : undefined;
      const { title, icon } = tools.summaryOf(name, tool);
      return { name, title, hint, icon };
    });
  }

  listed(name: string): Listed | undefined {
    return this.parts.tools.items.get(this.parts.masker.mask(name));
  }

  /** What tells the passwords in a call of this tool. */
  schemasFor(name: string): JsonNode[] {
    return schemasFor(this.listed(name), this.parts.tools.items.values());
  }

  isReadOnly(name: string): boolean {
    const { annotations } = this.listed(name)?.value ?? {};
    return isRecord(annotations) && annotations.readOnlyHint === true;
  }

  definition(name: string): string {
    return this.parts.tools.definition(name);
  }

  async call(run: ServerRun, { bodies, writer }: LiveCapture, call: ToolCall): Promise<CallOutcome> {
    const { tools, calls, tasks, history, masker, onRun } = this.parts;
    const { callId, name, toolArguments, meta, asTask } = call;
    const tool = tools.find(name);
    const { session } = run;
    const { send } = await prepareCall(run, { ...toolCall(String(tool.value.name), toolArguments, meta), tool });
    const startedAt = Date.now();
    const begun = { tool: name, callId, startedAt, ...maskedInput(call, masker) };
    // Kept from the start, in case there is no later.
    this.running.add(callId);
    history.add({ ...begun, took: 0, problem: UNFINISHED });
    let number = 0;
    let taskId: string | undefined;
    const outcome = await calls.run(callId, bodies, async (options) => {
      const onTask = (task: Task): void => {
        taskId = task.taskId;
        tasks.note(task, name);
        options.onTask?.(task);
      };
      const reply = await send({ ...options, asTask, onTask });
      number = reply.entry;
      return reply;
    });
    const { took, stamp, problem, result, path } = outcome;
    // The timeline shows a failure of this, and the list can be refreshed by hand.
    if (taskId !== undefined) tasks.settle(session, taskId).catch(() => {});
    const where = { capture: writer.path, captureStartedAt: writer.header.startedAt, number, path };
    const reply = result && { ...where, isError: result.isError };
    this.running.delete(callId);
    // Masked again, since the call may have shown more of them to be secrets.
    history.add({ ...begun, ...maskedInput(call, masker), took, stamp, problem, reply });
    onRun();
    return outcome;
  }

  pastRuns(name: string): PastRun[] {
    const { history, masker } = this.parts;
    return history.runs
      .filter(({ tool, callId }) => tool === name && !this.running.has(callId))
      .map((run) => ({
        callId: run.callId,
        startedAt: run.startedAt,
        took: run.took,
        verdict: verdictOf(run),
        ...maskedInput(run, masker),
      }));
  }

  async pastOutcome(callId: string, captures: CaptureLibrary): Promise<CallOutcome> {
    const run = this.parts.history.runs.find((one) => one.callId === callId);
    if (!run) throw new Failure('storage', 'This run is no longer kept.');
    const { took, problem, reply, stamp = { at: run.startedAt, instance: 'not recorded' } } = run;
    if (!reply) return { took, stamp, problem };
    const { capture, captureStartedAt, number, path, isError } = reply;
    try {
      const captureId = captures.find(capture, captureStartedAt);
      const entry = (await captures.capture(captureId)).positionOf(number);
      await captures.read(captureId, (bodies) => bodies.lineInSteps(entry));
      return { took, stamp, path, result: { captureId, entry, isError } };
    } catch {
      const hint = 'Its capture has been deleted, moved or cut short. Pin a capture to keep it.';
      return { took, problem: { code: 'storage', message: 'The result of this run is no longer kept.', hint } };
    }
  }

  clearRuns(name: string): void {
    this.parts.history.clear(name);
    this.parts.onRun();
  }
}
