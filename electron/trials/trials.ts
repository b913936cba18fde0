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

export class Trials {
  count = 0;
  private options: PeerOptions;
  /** Those of the first launch that worked. */
  private tools: string[] | undefined;

  constructor(private readonly setup: TrialSetup) {
    this.options = setup.options;
  }

  /** Takes a launch that worked as the measure of later ones. The first of its own does so by itself. */
  calibrate(outcome: Exercised, took: number): void {
    const patience = Math.round(Math.max(LEAST_PATIENCE, took * PATIENCE_FACTOR));
    const protocolVersion = outcome.details?.negotiatedProtocolVersion;
    this.options = { ...this.options, protocolVersion, startupTimeout: patience, requestTimeout: patience };
    this.tools = toolNames(outcome);
  }

  /** Gives why this launch does not work, or nothing if it does. */
  async launch(given: StdioOptions, machine: Machine): Promise<Failure | undefined> {
    const { runSetup, calls, signal } = this.setup;
    const stdio = { ...given, shutdownTimeout: Math.min(given.shutdownTimeout, SHUTDOWN_PATIENCE) };
    const plan = { target: { stdio }, options: this.options, machine, issues: [], secrets: [] };
    const startedAt = performance.now();
    this.count++;
    const outcome = await exercise(new ServerRun(runSetup()), plan, calls, signal);
    const failure = outcome.failure ?? this.shortfallOf(outcome);
    if (!failure && !this.tools) this.calibrate(outcome, performance.now() - startedAt);
    return failure;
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
