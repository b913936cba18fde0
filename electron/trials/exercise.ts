// One launch of a server that nobody steers: connect, list, make the chosen calls and no others, and stop.
import type { ChosenCall } from '../../shared/audit.ts';
import { asFailure, type Failure } from '../../shared/failure.ts';
import { makeCall, toolCall } from '../connections/call.ts';
import type { Launchable } from '../connections/launch-plan.ts';
import type { ServerRun } from '../connections/server-run.ts';
import type { ServerDetails } from '../protocol/negotiation.ts';
import type { Reply } from '../protocol/peer.ts';
import { type Listed, LISTS } from '../protocol/session.ts';

export interface MadeCall {
  name: string;
  took: number;
  /** One of the two. */
  reply?: Reply;
  error?: Failure;
}

export interface Exercised {
  /** Why it got no further than it did. */
  failure?: Failure;
  details?: ServerDetails;
  tools?: Listed[];
  /** How many resources, templates and prompts are on offer. */
  others: Partial<Record<'resources' | 'templates' | 'prompts', number>>;
  calls: MadeCall[];
}

/** Runs each step, so that the caller can tell what happened during which. */
export type Step = <Value>(name: string, work: () => Promise<Value>) => Promise<Value>;

/** Why the call counts as failed, if it does. */
export function failureOf({ reply, error }: MadeCall): string | undefined {
  return reply?.result.isError === true ? 'The tool reported an error.' : error?.message;
}

/** A server may print a password as it starts, so the calls' secrets are learned before that. */
export function expectCalls(run: ServerRun, calls: ChosenCall[]): void {
  for (const { name, toolArguments } of calls) run.admit(toolCall(name, toolArguments).params);
}

export async function tryCall(
  run: ServerRun,
  { name, toolArguments }: ChosenCall,
  signal: AbortSignal,
): Promise<MadeCall> {
  const startedAt = performance.now();
  const outcome = await makeCall(run, toolCall(name, toolArguments), { signal, onProgress: () => {} }).then(
    (reply) => ({ reply }),
    (error: unknown) => ({ error: asFailure(error) }),
  );
  return { name, took: performance.now() - startedAt, ...outcome };
}

/** Disposes of `run`. Throws only when it is cancelled, or when a call could never be sent. */
export async function exercise(
  run: ServerRun,
  plan: Launchable,
  calls: ChosenCall[],
  signal: AbortSignal,
  step: Step = (_, work) => work(),
): Promise<Exercised> {
  const outcome: Exercised = { others: {}, calls: [] };
  expectCalls(run, calls);
  try {
    const session = await step('start-up', () => run.open(plan, signal));
    outcome.details = session.details;
    outcome.tools = await step('listing', async () => {
      for (const kind of ['resources', 'templates', 'prompts'] as const) {
        if (session.declares(LISTS[kind].capability))
          outcome.others[kind] = (await session.list(kind, { signal }).catch(() => [])).length;
      }
      return session.declares('tools') ? session.list('tools', { signal }) : [];
    });
    for (const call of calls)
      outcome.calls.push(await step(`the call of ${call.name}`, () => tryCall(run, call, signal)));
  } catch (error) {
    outcome.failure = asFailure(error);
  }
  const stop = (): Promise<void> => run.dispose(signal.aborted);
  await (outcome.details ? step('shutdown', stop) : stop());
  signal.throwIfAborted();
  return outcome;
}
