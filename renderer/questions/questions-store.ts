// What the user has made of servers' questions so far, by the id of the question.
import { useState } from 'react';
import { create } from 'zustand';
import type { ServerState } from '../../shared/servers.ts';
import { closeDialog, showServer } from '../workbench/app-store.ts';

/** A server's questions stay out of the way for as long as one of these waits. */
export const usePostponed = create<{ ids: number[] }>(() => ({ ids: [] }));

const kept = new Map<number, unknown>();

export function postpone({ questions }: ServerState): void {
  usePostponed.setState(({ ids }) => ({ ids: [...ids, ...questions] }));
  closeDialog();
}

export function takeUp({ profile, questions }: ServerState): void {
  showServer(profile.id);
  usePostponed.setState(({ ids }) => ({ ids: ids.filter((id) => !questions.includes(id)) }));
}

/** State that outlasts the dialog, so that an answer can be put off half written. */
export function useKept<Value>(id: number, initial: () => Value): [Value, (value: Value) => void] {
  const [value, setValue] = useState(() => (kept.has(id) ? (kept.get(id) as Value) : initial()));
  return [
    value,
    (next) => {
      kept.set(id, next);
      setValue(next);
    },
  ];
}

export function forgetAllBut(waiting: number[]): void {
  for (const id of kept.keys()) if (!waiting.includes(id)) kept.delete(id);
}
