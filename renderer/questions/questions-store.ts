// What the user has made of servers' questions so far, by the id of the question.
import { useEffect, useState } from 'react';
import { create } from 'zustand';
import type { ServerState } from '../../shared/servers.ts';
import { closeDialog, showServer } from '../workbench/app-store.ts';

/** A server's questions stay out of the way for as long as one of these waits. */
export const usePostponed = create<{ ids: number[] }>(() => ({ ids: [] }));

const kept = new Map<number, { value: unknown; wording?: string }>();

export function postpone({ questions }: ServerState): void {
  usePostponed.setState(({ ids }) => ({ ids: [...ids, ...questions] }));
  closeDialog();
}

export function takeUp({ profile, questions }: ServerState): void {
  showServer(profile.id);
  usePostponed.setState(({ ids }) => ({ ids: ids.filter((id) => !questions.includes(id)) }));
}

/**
 * State that outlasts the dialog, so that an answer can be put off half written.
 * With a `wording`, it also passes from a question that went unanswered to the next that is worded alike.
 */
export function useKept<Value>(id: number, initial: () => Value, wording?: string): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => {
    const earlier = kept.get(id) ?? [...kept.values()].findLast((one) => wording && one.wording === wording);
    return earlier ? (earlier.value as Value) : initial();
  });
  useEffect(() => {
    for (const [other, one] of kept) if (wording && one.wording === wording) kept.delete(other);
    kept.set(id, { value, wording });
  }, [id, value, wording]);
  return [value, setValue];
}

/** What was typed for this question is not offered for another. */
export function markAnswered(id: number): void {
  delete kept.get(id)?.wording;
}

export function forgetAllBut(waiting: number[]): void {
  for (const [id, { wording }] of kept) if (!wording && !waiting.includes(id)) kept.delete(id);
}
