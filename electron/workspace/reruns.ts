// The calls that are run again after a reload, and how each answer compares with the one that is expected.
import { createHash, randomUUID } from 'node:crypto';
import { MASKED } from '../../shared/entries.ts';
import { Failure, toProblem } from '../../shared/failure.ts';
import { canonicalJson } from '../../shared/json-paths.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Rerun } from '../../shared/reload.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { type Change, changesBetweenAnswers, rowOf } from '../capture/answer-changes.ts';
import { comparableAnswer } from '../capture/comparable-answer.ts';
import { toolCall } from '../connections/call.ts';
import type { ReloadRecord } from '../storage/reload-records.ts';
import type { SavedServer } from './saved-server.ts';
import type { ToolCall } from './toolbox.ts';

const MOST_SHOWN_CHANGES = 100;
const LONGEST_STORED_ANSWER = 100_000;
const KEPT_CALL_IDS = 10;

type Input = Pick<ToolCall, 'toolArguments' | 'meta'>;
type TypedCall = Input & { name: string };

interface Watched {
  key: string;
  tool: string;
  masked: Input;
  /** With its secrets. Those of a stored call are gone until the user makes it again. */
  typed?: Input;
  /** A stored call whose secret has not yet given the expected answer, and so may be mistyped. */
  unproven?: boolean;
  marked: boolean;
  /** Both are comparable answers, masked. */
  expected?: string;
  answer?: string;
  compared?: boolean;
  failedBefore?: boolean;
  changes: Change[];
  callIds: string[];
  outcome?: CallOutcome;
  running?: boolean;
}

/** A call with its present answer, as a script is made from it. */
export interface SettledCall {
  params: string;
  title: string;
  answer?: string;
  failed: boolean;
  ignored: string[];
}

type Stored = Pick<ReloadRecord, 'calls' | 'ignored'>;

const hasFailed = (outcome: CallOutcome | undefined): boolean =>
  outcome !== undefined && (outcome.result?.isError ?? true);

export class Reruns {
  private calls: Watched[];
  private ignored: Stored['ignored'];
  /** The user's last call. Its answer is read only if it comes to be compared. */
  private last: Watched | undefined;

  constructor(
    private readonly server: SavedServer,
    stored: Stored,
    private readonly listener: { changed: () => void; store: (stored: Stored) => void },
  ) {
    this.ignored = stored.ignored;
    this.calls = stored.calls.map(({ tool, expected, ...input }) => ({
      ...this.watched(tool, input),
      typed: JSON.stringify(input).search(MASKED) === -1 ? input : undefined,
      unproven: JSON.stringify(input).search(MASKED) !== -1,
      marked: true,
      expected,
    }));
  }

  get shown(): Rerun[] {
    return this.due.map((call) => ({
      key: call.key,
      tool: call.tool,
      ...this.mask(call.masked),
      marked: call.marked,
      verdict: this.verdictOf(call),
      whyNotRun: this.obstacleTo(call),
      workedBefore: call.expected !== undefined,
      changes: call.changes.slice(0, MOST_SHOWN_CHANGES).map((change) => {
        const [, before, after] = rowOf(change);
        return { path: change.path, before, after };
      }),
      changeCount: call.changes.length,
      ignored: this.ignoredFor(call),
      callIds: call.callIds,
      outcome: call.outcome,
    }));
  }

  get settled(): SettledCall[] {
    return this.due.map((call) => {
      if (call.typed === undefined || !call.outcome)
        throw new Failure('state', `${call.tool} has no present result to expect.`, { hint: 'Run the calls first.' });
      const { toolArguments, meta } = call.typed;
      const { params } = toolCall(this.server.catalog.lists.tools.realKey(call.tool), toolArguments, meta);
      const failed = hasFailed(call.outcome);
      return { params, title: call.tool, answer: call.answer, failed, ignored: this.ignoredFor(call) };
    });
  }

  /** The user has made this call. */
  noteCall(made: ToolCall, outcome: CallOutcome): void {
    const call = (this.last = this.known(made));
    if (!call.marked) call.expected = undefined;
    this.take(call, made.callId, outcome);
  }

  mark(call: TypedCall): void {
    this.server.admit(toolCall(call.name, call.toolArguments, call.meta).params, {});
    this.putMark(this.known(call), true);
  }

  setMarked(key: string, marked: boolean): void {
    this.putMark(this.find(key), marked);
  }

  /** The present answer becomes the expected one. */
  accept(key: string): void {
    const call = this.find(key);
    call.expected = call.answer;
    this.keep();
  }

  ignore(key: string, path: string, ignored: boolean): void {
    const { tool } = this.find(key);
    const others = this.ignored.filter((one) => one.tool !== tool || one.path !== path);
    this.ignored = ignored ? [...others, { tool, path }] : others;
    this.keep();
  }

  /** One after another, since a call may build on the one before it. */
  async runAll(signal: AbortSignal): Promise<void> {
    const { server } = this;
    for (const call of this.due) {
      if (signal.aborted || !server.connection?.session) return;
      // The mark may have been taken off while an earlier call ran.
      if (call.typed === undefined || this.obstacleTo(call) || !this.due.includes(call)) continue;
      const callId = randomUUID();
      const cancel = (): void => server.calls.cancel(callId);
      signal.addEventListener('abort', cancel);
      call.running = true;
      this.listener.changed();
      const outcome = await server
        .sendToolCall({ callId, name: call.tool, ...call.typed })
        .catch((error: unknown) => ({ took: 0, problem: toProblem(error, server.masker.mask) }));
      signal.removeEventListener('abort', cancel);
      call.running = false;
      // The last call follows the work in hand, while a marked one holds on to what was accepted.
      if (!call.marked && !hasFailed(call.outcome)) call.expected = call.answer ?? call.expected;
      this.take(call, callId, outcome);
    }
  }

  /** A tool that has stopped being read-only is not run unasked. */
  private get due(): Watched[] {
    const { last, calls } = this;
    return last && !last.marked && this.server.toolbox.isReadOnly(last.tool) ? [...calls, last] : calls;
  }

  private obstacleTo({ typed, tool }: Watched): string | undefined {
    if (typed === undefined) return 'Its secret was not stored. Type it in and run the call once.';
    const { items, version } = this.server.catalog.lists.tools;
    return version > 0 && !items.has(tool) ? 'The server no longer lists this tool.' : undefined;
  }

  private verdictOf(call: Watched): Rerun['verdict'] {
    if (call.running) return 'running';
    if (!call.outcome || this.obstacleTo(call)) return 'not run';
    if (hasFailed(call.outcome)) return 'failed';
    if (call.changes.length > 0) return 'changed';
    return call.compared ? 'same' : call.failedBefore ? 'fixed' : 'first';
  }

  private take(call: Watched, callId: string, outcome: CallOutcome): void {
    if (outcome.problem?.code === 'cancelled') return this.listener.changed();
    call.callIds = [callId, ...call.callIds].slice(0, KEPT_CALL_IDS);
    call.failedBefore = hasFailed(call.outcome);
    call.outcome = outcome;
    call.answer = undefined;
    if (!this.server.profile.reload) return;
    call.compared = call.expected !== undefined;
    this.compare(call);
    if (!hasFailed(outcome) && call.changes.length === 0) call.unproven = false;
    if (call.marked && !call.compared) this.keep();
    else this.listener.changed();
  }

  /** Takes in the results that came while reloading was off. */
  compareAll(): void {
    for (const call of this.due) this.compare(call);
  }

  private compare(call: Watched): void {
    const result = call.answer === undefined && call.outcome && this.server.resultOf(call.outcome);
    if (result) call.answer = comparableAnswer(result).raw;
    if (!hasFailed(call.outcome)) call.expected ??= call.answer;
    const [before, after] = [call.expected, call.answer].map((json) => (json ? JsonNode.of(json) : undefined));
    call.changes =
      before && after ? changesBetweenAnswers(before, after, this.ignoredFor(call), this.server.masker) : [];
  }

  private ignoredFor({ tool }: Watched): string[] {
    return this.ignored.filter((one) => one.tool === tool).map(({ path }) => path);
  }

  private putMark(call: Watched, marked: boolean): void {
    if (call.marked !== marked) this.calls = marked ? [...this.calls, call] : this.calls.filter((one) => one !== call);
    call.marked = marked;
    this.keep();
  }

  private keep(): void {
    const { masker } = this.server;
    this.compareAll();
    this.listener.store({
      ignored: this.ignored,
      calls: this.calls.map(({ tool, masked, expected }) => ({
        tool,
        ...this.mask(masked),
        expected: expected && expected.length <= LONGEST_STORED_ANSWER ? masker.maskJson(expected) : undefined,
      })),
    });
    this.listener.changed();
  }

  private mask({ toolArguments, meta }: Input): Input {
    const { masker } = this.server;
    return { toolArguments: masker.maskJson(toolArguments), meta: meta && masker.maskJson(meta) };
  }

  private watched(tool: string, masked: Input): Watched {
    const input = canonicalJson(JsonNode.of(`[${masked.toolArguments},${masked.meta ?? '{}'}]`));
    const key = createHash('sha256').update(`${tool} ${input}`).digest('hex');
    return { key, tool, masked, marked: false, changes: [], callIds: [] };
  }

  private known({ name, toolArguments, meta }: TypedCall): Watched {
    const typed = { toolArguments, meta };
    const fresh = this.watched(name, this.mask(typed));
    const shapeOf = ({ tool, masked }: Watched): string =>
      this.watched(tool, {
        toolArguments: masked.toolArguments.replace(MASKED, '[masked]'),
        meta: masked.meta?.replace(MASKED, '[masked]'),
      }).key;
    const call =
      [...this.calls, this.last].find((one) => one?.key === fresh.key) ??
      this.calls.find((one) => one.unproven && shapeOf(one) === shapeOf(fresh));
    return Object.assign(call ?? fresh, { typed, key: fresh.key, masked: fresh.masked });
  }

  private find(key: string): Watched {
    const call = this.due.find((one) => one.key === key);
    if (!call) throw new Failure('state', 'This call is no longer among those that are run again.');
    return call;
  }
}
