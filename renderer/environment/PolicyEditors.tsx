import type { ReactNode } from 'react';
import type { Profile } from '../../shared/profile.ts';
import { BrowseButton, ListEditor, PairEditor } from '../options/fields.tsx';
import { editPolicy } from '../options/policy-edits.ts';

export function VariableEditor({ profile: { id, environment } }: { profile: Profile }): ReactNode {
  return (
    <PairEditor
      noun="variable"
      blank={{ name: '', value: '' }}
      items={environment.variables}
      onChange={(variables, complete) => editPolicy(id, { variables }, complete)}
    />
  );
}

export function FileEditor({ profile: { id, environment } }: { profile: Profile }): ReactNode {
  return (
    <ListEditor
      noun=".env file"
      blank=""
      items={environment.files}
      onChange={(files, complete) => editPolicy(id, { files }, complete)}
      renderItem={(file, label, replace) => (
        <>
          <input
            className="mono"
            aria-label={label}
            placeholder="path"
            value={file}
            onChange={({ target }) => replace(target.value)}
          />
          <BrowseButton kind="file" onChoose={(path) => replace(path, true)} />
        </>
      )}
    />
  );
}
