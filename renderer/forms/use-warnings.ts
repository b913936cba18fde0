import { useEffect, useState } from 'react';
import type { Violation } from '../../shared/checks.ts';
import { ask } from '../bridge.ts';

const TYPING_PAUSE = 350;

/** Where `json` breaks the schema. The validator runs outside the window, since a server's pattern may never finish. */
export function useWarnings(schema: string, json: string | undefined): Violation[] {
  const [judged, setJudged] = useState<Violation[]>([]);
  useEffect(() => {
    if (json === undefined) return undefined;
    let current = true;
    const judge = async (): Promise<void> => {
      // Warnings are advice. The form works without them, and the Checks tab tells why they are missing.
      const { violations } = await ask('validateJson', { schema, json }).catch(() => ({ violations: [] }));
      if (current) setJudged(violations);
    };
    const timer = setTimeout(() => void judge(), TYPING_PAUSE);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [schema, json]);
  return json === undefined ? [] : judged;
}
