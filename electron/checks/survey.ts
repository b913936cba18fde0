import { LISTS, type Session } from '../protocol/session.ts';

/** Asks for every list that the server declares, so that the checks have it to read. It changes nothing there. */
export async function survey(session: Session, signal?: AbortSignal): Promise<{ failure?: unknown }> {
  const kinds = (['tools', 'resources', 'templates', 'prompts'] as const).filter((kind) =>
    session.declares(LISTS[kind].capability),
  );
  const outcomes = await Promise.allSettled(kinds.map((kind) => session.list(kind, { signal })));
  // Servers that have no templates often do not know the method.
  const failed = outcomes.find(
    (outcome, index): outcome is PromiseRejectedResult => outcome.status === 'rejected' && kinds[index] !== 'templates',
  );
  return { failure: failed?.reason };
}
