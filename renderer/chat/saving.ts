import { type ChatState, KEY_REFERENCE } from '../../shared/chat.ts';
import type { Input } from '../../shared/ipc.ts';

/** A step for each message that led to a call which the user allowed. Undefined while there is none. */
export function scriptOf({ model, keys, items, offered }: ChatState): Input<'saveChat'> | undefined {
  const steps: Input<'saveChat'>['steps'] = [];
  let prompt: string | undefined;
  for (const item of items) {
    if (item.kind === 'user') prompt = item.text;
    if (item.kind !== 'call' || prompt === undefined) continue;
    const { serverId, tool, toolArguments, status, answers = [] } = item;
    if (status === 'done') steps.push({ serverId, prompt, tool, toolArguments, answers });
    // A step asks afresh, so only a message's first call can be expected of it.
    prompt = undefined;
  }
  if (!model || steps.length === 0) return undefined;
  const key = keys[URL.parse(model.url)?.origin ?? ''] ?? '';
  return { model: { ...model, key: KEY_REFERENCE.test(key) ? key : undefined }, steps, offered };
}
