import './capabilities.css';
import type { ReactNode } from 'react';
import { advertised, CLIENT_CAPABILITIES, type ClientCapability } from '../../shared/capabilities.ts';
import { LOG_LEVELS } from '../../shared/defaults.ts';
import type { ServerState } from '../../shared/servers.ts';
import { applyChange, editDraft, saveDraft, useDraft } from '../options/draft-store.ts';
import { BrowseButton, Faults, ListEditor } from '../options/fields.tsx';
import { Split } from '../ui/panes.tsx';
import { ServerFacts } from './ServerFacts.tsx';

const MEANINGS: Record<ClientCapability, string> = {
  elicitation: 'It may ask you to fill in a form.',
  'url-elicitation': 'It may ask you to visit a page.',
  sampling: "It may ask for a model's reply, which you write.",
  roots: 'It may ask for the folders below.',
  tasks: 'Long work may become a task that is polled.',
  apps: 'Its tools may come with a page of their own.',
};

function Offer({ server }: { server: ServerState }): ReactNode {
  const { profile, faultsOf } = useDraft(server);
  const { id, roots = [], logLevel = 'debug' } = profile;
  const chosen = advertised(profile);
  const toggle = (toggled: ClientCapability): void =>
    applyChange(id, {
      capabilities: CLIENT_CAPABILITIES.filter((name) => chosen.includes(name) !== (name === toggled)),
    });
  const editRoots = (next: string[], complete: boolean): void => {
    // Whoever names a first root means it to be offered.
    const first = !roots.some(Boolean) && next.some(Boolean);
    const capabilities = profile.capabilities && first ? [...new Set([...chosen, 'roots'])] : profile.capabilities;
    (complete ? applyChange : editDraft)(id, { roots: next, capabilities });
  };
  return (
    <div className="column">
      <section className="scrolls stack offer" aria-label="What Porthole offers" onBlur={() => void saveDraft(id)}>
        <h2>What Porthole offers</h2>
        <div className="offered">
          {CLIENT_CAPABILITIES.map((name) => (
            <label key={name}>
              <input type="checkbox" checked={chosen.includes(name)} onChange={() => toggle(name)} />
              <code>{name}</code>
              <span className="dim">{MEANINGS[name]}</span>
            </label>
          ))}
        </div>
        <Faults faults={faultsOf('capabilities')} />
        <h3>Roots</h3>
        <ListEditor
          noun="root"
          items={roots}
          blank=""
          onChange={editRoots}
          renderItem={(root, label, replace) => (
            <>
              <input
                className="mono"
                aria-label={label}
                placeholder="A folder, or a file:// URI"
                value={root}
                onChange={({ target }) => replace(target.value)}
                onKeyDown={({ key }) => key === 'Enter' && void saveDraft(id)}
              />
              <BrowseButton kind="folder" onChoose={(path) => replace(path, true)} />
            </>
          )}
        />
        <label className="row log-level">
          <strong>Log level</strong>
          <select value={logLevel} onChange={({ target }) => applyChange(id, { logLevel: target.value })}>
            {LOG_LEVELS.map((level) => (
              <option key={level}>{level}</option>
            ))}
          </select>
        </label>
        <p className="dim">Roots and the log level apply at once. The server's logs show in Traffic.</p>
      </section>
    </div>
  );
}

export function CapabilitiesTab({ server }: { server: ServerState }): ReactNode {
  return (
    <Split name="capabilities" sizes={[undefined, '46%']}>
      <ServerFacts server={server} />
      <Offer server={server} />
    </Split>
  );
}
