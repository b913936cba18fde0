import type { ReactNode } from 'react';
import { ORIGIN_LABELS, unchosenSecrets, type Variable } from '../../shared/environment.ts';
import { clip, oneLine } from '../../shared/format.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';

function VariableRow({ variable }: { variable: Variable }): ReactNode {
  const { name, value, replaces, origin, passed, secretKind } = variable;
  const byUser = origin !== 'inherited' && origin !== 'default';
  const exposed = unchosenSecrets([variable]).length > 0;
  return (
    <div className={`variable${passed ? '' : ' dim'}`}>
      <code className="clipped">{origin === 'removed' ? <s>{name}</s> : <SafeText text={name} />}</code>
      <code className="clipped dim">
        <SafeText text={oneLine(clip(value ?? '', 200))} />{' '}
        {replaces !== undefined && replaces !== value && (
          <s>
            <SafeText text={oneLine(clip(replaces, 200))} />
          </s>
        )}
      </code>
      <span className="clipped">{passed ? 'passed' : 'withheld'}</span>
      <span className={`clipped${byUser ? ' accent' : ''}`}>{ORIGIN_LABELS[origin]}</span>
      <span className={`clipped${exposed ? ' error' : ''}`}>
        {secretKind && `${secretKind}${passed && byUser ? ', chosen' : ''}`}
      </span>
    </div>
  );
}

export function VariableTable({
  variables,
  selected,
  onSelect,
}: {
  variables: Variable[];
  selected: Variable | undefined;
  onSelect: (name: string | undefined) => void;
}): ReactNode {
  return (
    <>
      <div className="variable list-head" aria-hidden>
        <span>Name</span>
        <span>Value</span>
        <span>To the server</span>
        <span>Comes from</span>
        <span>Secret</span>
      </div>
      <VirtualList
        label="Variables"
        count={variables.length}
        selected={selected && variables.indexOf(selected)}
        onSelect={(index) => onSelect(variables[index]?.name)}
        renderRow={(index) => variables[index] && <VariableRow variable={variables[index]} />}
      />
    </>
  );
}
