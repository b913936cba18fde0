import type { ReactNode } from 'react';
import { applyChange, type Draft, editDraft } from '../options/draft-store.ts';
import { ListEditor, Option, OptionRow, ValueBox } from '../options/fields.tsx';
import { WORKING_DIRECTORY } from '../options/option-specs.ts';

export function HeaderCommands({ draft }: { draft: Draft }): ReactNode {
  const { id, headerCommands = [] } = draft.profile;
  return (
    <>
      <OptionRow
        name="headerCommands"
        label="Header commands"
        help="Each prints a header's value or, with no name, a JSON object of headers. It runs on connecting and after a 401."
        faults={draft.faultsOf('headerCommands')}
      >
        <ListEditor
          noun="command"
          blank={{ name: '', command: '' }}
          items={headerCommands}
          onChange={(items, complete) =>
            (complete ? applyChange : editDraft)(id, { headerCommands: items.length > 0 ? items : undefined })
          }
          renderItem={(header, label, replace) => (
            <>
              <input
                className="mono pair-name"
                aria-label={`Header of ${label}`}
                placeholder="name"
                value={header.name}
                onChange={({ target }) => replace({ ...header, name: target.value })}
              />
              <ValueBox
                label={`Line of ${label}`}
                placeholder="gh auth token"
                value={header.command}
                onChange={(command) => replace({ ...header, command })}
              />
              {header.needsApproval && (
                <button
                  type="button"
                  aria-label={`Allow ${label}`}
                  onClick={() => replace({ ...header, needsApproval: undefined }, true)}
                >
                  Allow
                </button>
              )}
            </>
          )}
        />
      </OptionRow>
      {headerCommands.length > 0 && (
        <Option draft={draft} spec={{ ...WORKING_DIRECTORY, help: 'Where the header commands run.' }} />
      )}
    </>
  );
}
