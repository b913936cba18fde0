// One launch of a server that nobody steers: connect, list, make the chosen or generated calls, and stop.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ChosenCall } from '../../shared/audit.ts';
import { asFailure, type Failure } from '../../shared/failure.ts';
import { type Call, makeCall, toolCall } from '../connections/call.ts';
import type { Launchable } from '../connections/launch-plan.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { ServerDetails } from '../protocol/negotiation.ts';
import type { Reply } from '../protocol/peer.ts';
import { RPC } from '../protocol/rpc-errors.ts';
import { type CallOptions, type Listed, LISTS } from '../protocol/session.ts';
import type { GeneratedCall, Offer } from './generated-calls.ts';

/** How long a list or a generated call may take. For calls it halves with each hang, so that many cannot stall the whole. */
const FIRST_PATIENCE = 3000;
const LEAST_PATIENCE = 500;
const MOST_FETCHED = 200;
const OTHER_OFFERS = ['resources', 'templates', 'prompts'] as const;
const STEP_NAMES = {
  tools: 'the call of',
  prompts: 'the prompt',
  resources: 'the resource',
  templates: 'the resource',
};

export interface MadeCall {
  name: string;
  took: number;
  /** One of the two. */
  reply?: Reply;
  error?: Failure;
  /** Set if the server had to be started again after it, or the user stopped it. */
  ended?: 'hung' | 'crashed' | 'stopped';
}

export interface Exercised {
  /** Why it got no further than it did. */
  failure?: Failure;
  stopped?: boolean;
  details?: ServerDetails;
  tools?: Listed[];
  /** How many resources, templates and prompts are on offer and were not fetched. */
  others: Partial<Record<Exclude<Offer, 'tools'>, number>>;
  /** How many of them gave an answer. */
  fetched: number;
  /** The lists that failed, and the steps that hung or ended the server, other than calls of tools. */
  unfinished: string[];
  /** Of tools. */
  calls: (MadeCall & ChosenCall)[];
}

export interface StepLabel {
  name: string;
  tool?: string;
  input?: string;
}

/** Runs each step, so that the caller can tell what happened during which. */
export type Step = <Value>(
  label: StepLabel,
  work: (onSent?: CallOptions['onSent']) => Promise<Value>,
) => Promise<Value>;

export interface ExerciseOptions {
  step?: Step;
  /** With this, everything on offer is called. */
  generate?: (kind: Offer, item: Listed) => GeneratedCall[];
  /** How long the server is left alone after the last call, in ms. */
  linger?: number;
  /** Gives what it has so far when it is cancelled, rather than throwing. */
  keepsStopped?: boolean;
}

/** Why the call counts as failed, if it does. */
export function failureOf({ reply, error }: MadeCall): string | undefined {
  return reply?.result.isError === true ? 'The tool reported an error.' : error?.message;
}

/** A server may print a password as it starts, so the calls' secrets are learned before that. */
export function expectCalls(run: ServerRun, calls: ChosenCall[]): void {
  for (const { name, toolArguments } of calls) run.admit(toolCall(name, toolArguments).params);
}

async function attempt(run: ServerRun, name: string, call: Call, options: CallOptions): Promise<MadeCall> {
  const startedAt = performance.now();
  const outcome = await makeCall(run, call, { ...options, onProgress: () => {} }).then(
    (reply) => ({ reply }),
    (error: unknown) => ({ error: asFailure(error) }),
  );
  return { name, took: performance.now() - startedAt, ...outcome };
}

export function tryCall(run: ServerRun, { name, toolArguments }: ChosenCall, signal: AbortSignal): Promise<MadeCall> {
  return attempt(run, name, toolCall(name, toolArguments), { signal });
}

class Exercise {
  readonly outcome: Exercised = { others: {}, fetched: 0, unfinished: [], calls: [] };
  private readonly offers = new Map<Offer, Listed[]>();
  private patience = FIRST_PATIENCE;

  constructor(
    private readonly run: ServerRun,
    private readonly plan: Launchable,
    private readonly signal: AbortSignal,
    private readonly step: Step,
  ) {}

  /** Does nothing while the server runs. */
  async start(): Promise<void> {
    if (this.run.connection.status === 'connected') return;
    const { details } = await this.step({ name: 'start-up' }, () => this.run.open(this.plan, this.signal));
    this.outcome.details ??= details;
  }

  async list(): Promise<void> {
    await this.step({ name: 'listing' }, async () => {
      this.outcome.tools = await this.listOf('tools', this.signal);
      for (const [kind, items] of await this.listInTime(OTHER_OFFERS)) {
        this.offers.set(kind, items);
        this.outcome.others[kind] = items.length;
      }
    });
    await this.start();
  }

  async callChosen({ name, toolArguments: input }: ChosenCall): Promise<void> {
    await this.call({ kind: 'tools', name, input, call: toolCall(name, input) });
  }

  async callEverything(generate: NonNullable<ExerciseOptions['generate']>): Promise<void> {
    const callEach = async (kind: Offer, item: Listed): Promise<void> => {
      for (const call of generate(kind, item)) if ((await this.call(call, this.patience)).ended) break;
    };
    const tools = this.outcome.tools ?? [];
    for (const tool of tools) await callEach('tools', tool);
    // A call may have brought more tools.
    await this.start();
    const known = new Set(tools.map(({ value }) => value.name));
    const relisted = await this.step({ name: 'listing' }, () => this.listInTime(['tools']));
    const added = (relisted.get('tools') ?? []).filter(({ value }) => !known.has(value.name));
    this.outcome.tools = [...tools, ...added];
    for (const tool of added) await callEach('tools', tool);
    for (const kind of OTHER_OFFERS) {
      const items = this.offers.get(kind) ?? [];
      for (const [index, item] of items.slice(0, MOST_FETCHED).entries()) {
        await callEach(kind, item);
        this.outcome.others[kind] = items.length - index - 1;
      }
    }
  }

  private async listOf(kind: Offer, signal: AbortSignal): Promise<Listed[]> {
    const { session } = this.run;
    return session.declares(LISTS[kind].capability) ? session.list(kind, { signal }) : [];
  }

  private async listInTime<Kind extends Offer>(kinds: readonly Kind[]): Promise<Map<Kind, Listed[]>> {
    const deadline = AbortSignal.timeout(FIRST_PATIENCE);
    const signal = AbortSignal.any([this.signal, deadline]);
    const lists = kinds.map(async (kind): Promise<[Kind, Listed[]]> => {
      const items = await this.listOf(kind, signal).catch((error: unknown) => {
        // A server that lacks the method has nothing of this kind. Otherwise, what it offers is not known.
        if (asFailure(error).details.rpc?.code !== RPC.methodNotFound)
          this.outcome.unfinished.push(`the listing of ${kind}`);
        return [];
      });
      return [kind, items];
    });
    const listed = new Map(await Promise.all(lists));
    if (deadline.aborted) await this.stopHung();
    return listed;
  }

  /** Left running, it could block the next call, or have its doings put down to it. */
  private async stopHung(): Promise<void> {
    this.patience = Math.max(LEAST_PATIENCE, this.patience >> 1);
    const stopped = this.run.dispose(false, 'since it did not answer in time');
    await Promise.all([stopped, this.run.dispose(true)]);
  }

  private async call({ kind, name, input, call }: GeneratedCall, patience?: number): Promise<MadeCall> {
    const { run } = this;
    await this.start();
    const label = { name: `${STEP_NAMES[kind]} ${name}`, tool: kind === 'tools' ? name : undefined, input };
    const made = await this.step(label, async (onSent): Promise<MadeCall> => {
      const deadline = patience === undefined ? undefined : AbortSignal.timeout(patience);
      const signal = deadline ? AbortSignal.any([this.signal, deadline]) : this.signal;
      const tried = await attempt(run, name, call, { signal, onSent });
      if (tried.reply) return tried;
      if (this.signal.aborted) return { ...tried, ended: 'stopped' };
      if (!deadline?.aborted)
        return tried.error?.code === 'exited' || run.connection.status !== 'connected'
          ? { ...tried, ended: 'crashed' }
          : tried;
      await this.stopHung();
      return { ...tried, ended: 'hung' };
    });
    if (kind === 'tools') this.outcome.calls.push({ ...made, toolArguments: input });
    else if (made.ended) this.outcome.unfinished.push(label.name);
    else if (made.reply) this.outcome.fetched++;
    this.signal.throwIfAborted();
    return made;
  }
}

/** Disposes of `run`. Throws only when it is cancelled, or when a call could never be sent. */
export async function exercise(
  run: ServerRun,
  plan: Launchable,
  calls: ChosenCall[],
  signal: AbortSignal,
  { step = (_, work) => work(), generate, linger = 0, keepsStopped }: ExerciseOptions = {},
): Promise<Exercised> {
  expectCalls(run, calls);
  const steps = new Exercise(run, plan, signal, step);
  const { outcome } = steps;
  try {
    await steps.start();
    await steps.list();
    for (const call of calls) await steps.callChosen(call);
    if (generate) {
      await steps.callEverything(generate);
      await steps.start();
    }
    if (linger > 0) await step({ name: 'idle time' }, () => sleep(linger, undefined, { signal }));
  } catch (error) {
    outcome.failure = asFailure(error);
  }
  await step({ name: outcome.details ? 'shutdown' : 'start-up' }, () => run.dispose(signal.aborted));
  if (!keepsStopped) signal.throwIfAborted();
  return signal.aborted ? { ...outcome, failure: undefined, stopped: true } : outcome;
}
