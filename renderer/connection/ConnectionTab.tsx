import '../options/options.css';
import type { ReactNode } from 'react';
import { defaultStdioName } from '../../shared/defaults.ts';
import type { ServerState } from '../../shared/servers.ts';
import { applyChange, saveDraft, useDraft } from '../options/draft-store.ts';
import { Option, OptionRow } from '../options/fields.tsx';
import { PROTOCOL_OPTIONS } from '../options/option-specs.ts';
import { UndoButton } from '../options/UndoButton.tsx';
import { Segmented } from '../ui/choices.tsx';
import { openDialog } from '../workbench/app-store.ts';
import { HttpOptions } from './HttpOptions.tsx';
import { StdioOptions } from './StdioOptions.tsx';

export function ConnectionTab({ server }: { server: ServerState }): ReactNode {
  const draft = useDraft(server);
  const { id, transport, command, endpoint, demo } = draft.profile;
  return (
    <div className="scrolls options" onBlur={() => void saveDraft(id)}>
      <Option
        draft={draft}
        spec={{
          key: 'name',
          label: 'Name',
          help: 'A label for the sidebar and the log.',
          fallback: transport === 'stdio' ? defaultStdioName(command) : endpoint,
        }}
      />
      {!demo && (
        <OptionRow name="transport" label="Transport" help="A process that Porthole starts, or a server at a URL.">
          <Segmented
            label="Transport"
            chosen={[transport]}
            choices={[
              { id: 'stdio', label: 'stdio' },
              { id: 'http', label: 'HTTP' },
            ]}
            onChoose={(next) => applyChange(id, { transport: next })}
          />
        </OptionRow>
      )}
      {transport === 'stdio' ? <StdioOptions draft={draft} /> : <HttpOptions draft={draft} session={server.session} />}
      <h2>Protocol</h2>
      {PROTOCOL_OPTIONS.map((spec) => (
        <Option key={spec.key} spec={spec} draft={draft} />
      ))}
      <footer className="row">
        <UndoButton />
        <button type="button" onClick={() => openDialog('remove')}>
          Remove this server…
        </button>
        <span className="dim">Changes are saved as you leave each field.</span>
      </footer>
    </div>
  );
}
