// Launches one server again and again, a little differently each time, and says whether it still works.
import type { ChosenCall } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import type { PeerOptions, StdioOptions } from '../../shared/options.ts';
import { type RunSetup, ServerRun } from '../connections/server-run.ts';
import type { Machine } from '../environment/machine.ts';
import { exercise, type Exercised, failureOf } from './exercise.ts';

// A server that lacks something may hang instead of failing. A launch that works says how long is normal.
const LEAST_PATIENCE = 5000;
const PATIENCE_FACTOR = 5;
const SHUTDOWN_PATIENCE = 500;

export interface TrialSetup {
  /** Made anew for each launch. Nothing is recorded unless it has a sink. */
  runSetup: () => RunSetup;
  options: PeerOptions;
  calls: ChosenCall[];
  signal: AbortSignal;
  /** A launch that offers more tools fails too, since a variable such as READ_ONLY may be there to hide them. */
  noMoreTools?: boolean;
}

const toolNames = ({ tools = [] }: Exercised): string[] => tools.map(({ value }) => String(value.name));

const passedIn = ({ calls }: Exercised): ChosenCall[] =>
  calls.filter((call) => !failureOf(call)).map(({ name, toolArguments }) => ({ name, toolArguments }));

export class Trials {
  count = 0;
  /** Each must succeed at every launch. */
  calls: ChosenCall[];
  private options: PeerOptions;
  /** Those of the first launch that worked. */
  private tools: string[] | undefined;

  constructor(private readonly setup: TrialSetup) {
    this.options = setup.options;
    this.calls = setup.calls;
  }

  /** Takes a launch that worked as the measure of later ones. The first of its own does so by itself. */
  calibrate(outcome: Exercised, took: number): void {
    const patience = Math.round(Math.max(LEAST_PATIENCE, took * PATIENCE_FACTOR));
    const protocolVersion = outcome.details?.negotiatedProtocolVersion;
    this.options = { ...this.options, protocolVersion, startupTimeout: patience, requestTimeout: patience };
    this.tools = toolNames(outcome);
  }

  /** Takes on the calls that succeeded in `earlier` and do so again. One that creates something may work only once. */
  async adoptCalls(earlier: Exercised, given: StdioOptions, machine: Machine): Promise<void> {
    this.calls = passedIn(earlier);
    if (this.calls.length === 0) return;
    const again = await this.start(given, machine);
    if (again.failure) return;
    this.calls = passedIn(again);
    // The earlier list also has the tools that its calls brought.
    this.tools = toolNames(again);
  }

  /** Gives why this launch does not work, or nothing if it does. */
  async launch(given: StdioOptions, machine: Machine): Promise<Failure | undefined> {
    const startedAt = performance.now();
    const outcome = await this.start(given, machine);
    const failure = outcome.failure ?? this.shortfallOf(outcome);
    if (!failure && !this.tools) this.calibrate(outcome, performance.now() - startedAt);
    return failure;
  }

  private start(given: StdioOptions, machine: Machine): Promise<Exercised> {
    const { runSetup, signal } = this.setup;
    const stdio = { ...given, shutdownTimeout: Math.min(given.shutdownTimeout, SHUTDOWN_PATIENCE) };
    const plan = { target: { stdio }, options: this.options, machine, issues: [], secrets: [] };
    this.count++;
    return exercise(new ServerRun(runSetup()), plan, this.calls, signal);
  }

  private shortfallOf(outcome: Exercised): Failure | undefined {
    const failed = outcome.calls.find(failureOf);
    if (failed) return new Failure('rpc', `${failed.name}: ${failureOf(failed)}`);
    const listed = new Set(toolNames(outcome));
    const missing = this.tools?.filter((name) => !listed.has(name)) ?? [];
    if (missing.length > 0) return new Failure('protocol', `It starts, but lacks these tools: ${missing.join(', ')}.`);
    const hasMore = this.setup.noMoreTools && this.tools && listed.size > this.tools.length;
    return hasMore ? new Failure('protocol', 'It listed other tools.') : undefined;
  }
}
