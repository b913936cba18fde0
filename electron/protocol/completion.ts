import type { Completions, CompletionTarget } from '../../shared/catalog.ts';
import { isRecord } from '../../shared/json.ts';
import type { Reply, RequestOptions } from './peer.ts';
import type { Session } from './session.ts';

const FIRST_WITH_CONTEXT = '2025-06-18';

/** `typed` holds every argument so far, and `argument` names the one to complete. */
export function requestCompletions(
  session: Session,
  { kind, key }: CompletionTarget,
  argument: string,
  typed: ReadonlyMap<string, string>,
  options?: RequestOptions,
): Promise<Reply> {
  const others = [...typed].filter(([name]) => name !== argument);
  const withContext = others.length > 0 && session.details.negotiatedProtocolVersion >= FIRST_WITH_CONTEXT;
  const params = {
    ref: kind === 'prompts' ? { type: 'ref/prompt', name: key } : { type: 'ref/resource', uri: key },
    argument: { name: argument, value: typed.get(argument) ?? '' },
    context: withContext ? { arguments: Object.fromEntries(others) } : undefined,
  };
  return session.request('completion/complete', JSON.stringify(params), options);
}

export function completionsIn({ result: { completion } }: Reply): Completions {
  const { values, total, hasMore } = isRecord(completion) ? completion : {};
  const texts = Array.isArray(values) ? values.filter((value) => typeof value === 'string') : [];
  return { values: texts, more: hasMore === true || (typeof total === 'number' && total > texts.length) };
}
