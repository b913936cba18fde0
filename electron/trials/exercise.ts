// One launch of an audit: connect, list, make the chosen calls and no others, and stop.
import type { AuditRequest } from '../../shared/audit.ts';
import { asFailure, type Failure } from '../../shared/failure.ts';
import type { ServerDetails } from '../protocol/negotiation.ts';
import { type Opening, openSession, type Target } from '../protocol/open-session.ts';
import { type Listed, LISTS, type Session } from '../protocol/session.ts';

export interface Exercised {
  /** Why it got no further than it did. */
  failure?: Failure;
  details?: ServerDetails;
  tools?: Listed[];
  /** How many resources, templates and prompts are on offer. */
  others: Partial<Record<'resources' | 'templates' | 'prompts', number>>;
  calls: { name: string; failure?: string; entry?: number }[];
}

/** Runs each step, so that the caller can tell what happened during which. */
export type Step = <Value>(name: string, work: () => Promise<Value>) => Promise<Value>;

export async function makeCall(
  session: Session,
  { name, toolArguments }: AuditRequest['calls'][number],
  tools: Listed[],
  signal: AbortSignal,
): Promise<Exercised['calls'][number]> {
  try {
    const { result, entry } = await session.callTool(
      name,
      toolArguments,
      tools.find(({ value }) => value.name === name),
      { signal, onProgress: () => {} },
    );
    return { name, entry, failure: result.isError === true ? 'The tool reported an error.' : undefined };
  } catch (error) {
    return { name, failure: asFailure(error).message };
  }
}

export async function exercise(
  target: Target,
  opening: Opening,
  calls: AuditRequest['calls'],
  step: Step = (_, work) => work(),
): Promise<Exercised> {
  const { signal } = opening;
  const outcome: Exercised = { others: {}, calls: [] };
  let opened: Session | undefined;
  try {
    const session = await step('start-up', async () => (opened = await openSession(target, opening)));
    outcome.details = session.details;
    const tools = await step('listing', async () => {
      for (const kind of ['resources', 'templates', 'prompts'] as const) {
        if (session.declares(LISTS[kind].capability))
          outcome.others[kind] = (await session.list(kind, { signal }).catch(() => [])).length;
      }
      return session.declares('tools') ? session.list('tools', { signal }) : [];
    });
    outcome.tools = tools;
    for (const call of calls)
      outcome.calls.push(await step(`the call of ${call.name}`, () => makeCall(session, call, tools, signal)));
  } catch (error) {
    outcome.failure = asFailure(error);
  }
  const transport = opened?.peer.transport;
  if (signal.aborted) transport?.hurry?.();
  if (transport) await step('shutdown', () => transport.close());
  signal.throwIfAborted();
  return outcome;
}
