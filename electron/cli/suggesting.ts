// After a tool or a prompt has failed: whether its name was mistyped.
import { asFailure, Failure } from '../../shared/failure.ts';
import { nearName } from '../../shared/near-name.ts';
import type { Session } from '../protocol/session.ts';

/** A server that is slow to list must not hold up the failure. */
const PATIENCE = 2000;

export interface Named {
  session: Session;
  kind: 'tools' | 'prompts';
  name: string;
  signal: AbortSignal;
}

export async function suggestionFor({ session, kind, name, signal }: Named): Promise<string | undefined> {
  if (!session.declares(kind)) return undefined;
  const known = kind === 'tools' ? [...session.listedTools] : [];
  const inTime = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  const listed = known.length > 0 ? known : await session.list(kind, { signal: inTime }).catch(() => []);
  const near = nearName(
    name,
    listed.map(({ value }) => String(value.name)),
  );
  return near && `The server does not list ${name}. Did you mean ${near}?`;
}

/** Throws `error`, with the suggestion as its hint if the server refused a name that is nearly right. */
export async function failWithSuggestion(error: unknown, named: Named): Promise<never> {
  const { code, message, details } = asFailure(error);
  const hint = code === 'rpc' && (await suggestionFor(named));
  throw hint ? new Failure(code, message, { ...details, hint }) : error;
}
