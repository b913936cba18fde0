// Asks for the values behind placeholders that the main process could not put back.
import { type ReactNode, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { ProblemView } from './notices.tsx';
import { SafeText } from './SafeText.tsx';

interface MissingValues {
  /** To send along with the text that holds the placeholders. */
  supplied: [name: string, value: string][];
  /** A field for each value that is asked for, and any other problem as it is. */
  view: ReactNode;
}

export function useMissingValues(problem: Problem | undefined): MissingValues {
  const [typed, setTyped] = useState<ReadonlyMap<string, string>>(new Map());
  const names = [...new Set([...typed.keys(), ...(problem?.unresolved ?? [])])];
  const view = (
    <>
      {problem?.unresolved && (
        <p role="alert" className="warning">
          <SafeText text={problem.message} />
        </p>
      )}
      {names.map((name, index) => (
        <label key={name} className="row">
          Value of {name}
          <input
            className="grow"
            type="password"
            autoFocus={index === 0}
            value={typed.get(name) ?? ''}
            onChange={({ target }) => setTyped(new Map(typed).set(name, target.value))}
          />
        </label>
      ))}
      {problem && !problem.unresolved && <ProblemView problem={problem} />}
    </>
  );
  return { supplied: [...typed].filter(([, value]) => value !== ''), view };
}
