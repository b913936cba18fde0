import type { ReactNode } from 'react';
import type { Origin, Variable } from '../../shared/environment.ts';
import { clip } from '../../shared/format.ts';
import type { Profile } from '../../shared/profile.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { allow, assign } from './policy-edits.ts';

function explain({ origin, passed, note }: Variable, source: string): string {
  const origins: Record<Origin, string> = {
    inherited: passed ? `Inherited from ${source}.` : `In ${source}, and withheld.`,
    default: `A safe default, taken from ${source}.`,
    set: 'Set for this server.',
    overridden: 'Set for this server, in place of the inherited value.',
    removed: 'Withheld from this server by you.',
  };
  return `${origins[origin]} ${note ?? ''}`;
}

export function VariableDetail({
  variable,
  profile,
  source,
}: {
  variable: Variable;
  profile: Profile;
  source: string;
}): ReactNode {
  const { name, value, passed, origin } = variable;
  const assigned = profile.environment.variables.some((own) => own.name === name);
  return (
    <div className="stack variable-detail" role="group" aria-label="Selected variable">
      <h3 className="mono wrapped">{name}</h3>
      <p className="dim">{explain(variable, source)}</p>
      {value && (
        <pre>
          <SafeText key={name} text={clip(value, 5000)} revealable />
        </pre>
      )}
      <div className="row">
        {passed && (
          <button type="button" onClick={() => assign(profile.id, name, null)}>
            Withhold
          </button>
        )}
        {origin === 'inherited' && (
          <button type="button" onClick={() => allow(profile.id, name)}>
            Allow for this server
          </button>
        )}
        {assigned && (
          <button type="button" onClick={() => assign(profile.id, name, undefined)}>
            Undo my change
          </button>
        )}
      </div>
    </div>
  );
}
