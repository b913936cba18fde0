import { useEffect, useEffectEvent, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import type { Change } from '../../shared/ipc.ts';
import { bridge, problemOf } from '../bridge.ts';

/** The time, refreshed ten times a second. */
export function useNow(): number {
  const [now, setNow] = useState(() => Date.now());
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), 100);
    return () => clearInterval(timer);
  }, []);
  return now;
}

const NEWS_TIME = 6000;

/** News such as "Saved to …" is forgotten after a while, or when its view goes. */
export function useForgetting(news: string | undefined, forget: () => void): void {
  const onStale = useEffectEvent(forget);
  useEffect(() => {
    if (news === undefined) return undefined;
    const timer = setTimeout(() => onStale(), NEWS_TIME);
    return () => clearTimeout(timer);
  }, [news]);
  useEffect(() => () => onStale(), []);
}

/** Loads again whenever `key` changes. The last value stays until the next one has come. */
export function useLoaded<Value>(key: string, load: () => Promise<Value>): { value?: Value; problem?: Problem } {
  const [outcome, setOutcome] = useState<{ value?: Value; problem?: Problem }>({});
  const start = useEffectEvent((_key: string) => load());
  useEffect(() => {
    let current = true;
    start(key).then(
      (value) => current && setOutcome({ value }),
      (error: unknown) => current && setOutcome({ problem: problemOf(error) }),
    );
    return () => void (current = false);
  }, [key]);
  return outcome;
}

interface Action<Value> {
  running: boolean;
  value?: Value;
  problem?: Problem;
  /** Drops the last outcome, and follows this work. */
  follow: (work: Promise<Value>) => void;
  clear: () => void;
}

/** How something that the user started is going, and how it ended. */
export function useAction<Value>(): Action<Value> {
  const [state, setState] = useState<{ running: boolean; value?: Value; problem?: Problem }>({ running: false });
  return {
    ...state,
    follow(work) {
      setState({ running: true });
      work.then(
        (value) => setState({ running: false, value }),
        (error: unknown) => setState({ running: false, problem: problemOf(error) }),
      );
    },
    clear: () => setState({ running: false }),
  };
}

/** A number that grows whenever the main process announces this change. Put it in the key of `useLoaded`. */
export function useChangeCount(...[name, about]: Change): number {
  const serverId = about?.serverId;
  const [count, setCount] = useState(0);
  useEffect(
    () => bridge.on(name, (changed) => changed?.serverId === serverId && setCount((last) => last + 1)),
    [name, serverId],
  );
  return count;
}
