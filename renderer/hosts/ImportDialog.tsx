import { type ReactNode, useState } from 'react';
import { type ConfigPreview, describeProblem, hostName, type ServerPreview } from '../../shared/configs.ts';
import { plural } from '../../shared/format.ts';
import { ask } from '../bridge.ts';
import { ChangeList } from '../options/ChangeList.tsx';
import { Dialog } from '../ui/Dialog.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { closeImport, importAndShow, openImport, useHosts } from './hosts-store.ts';

const STATE_LABELS = {
  new: '',
  imported: 'already imported',
  changed: 'changed since its import',
  repeated: 'same as above',
};

interface ListProps {
  config: ConfigPreview;
  isChosen: (server: ServerPreview) => boolean;
  onChoose: (servers: ServerPreview[], chosen: boolean) => void;
}

function ConfigList({ config: { host, file, servers, problems }, isChosen, onChoose }: ListProps): ReactNode {
  const title = host ? hostName(host) : file ? 'File' : 'Pasted text';
  return (
    <section aria-label={`${title} ${file ?? ''}`}>
      <div className="row">
        <h2>{title}</h2>
        <span className="dim small clipped grow" title={file}>
          <SafeText text={file ?? ''} />
        </span>
      </div>
      {problems.map((problem, index) => (
        <p key={index} className="error wrapped" role="alert">
          <SafeText text={describeProblem(problem)} />
        </p>
      ))}
      {servers.map((server) => (
        <label key={server.key} className="import-row">
          <input
            type="checkbox"
            checked={isChosen(server)}
            onChange={({ target }) => onChoose([server], target.checked)}
          />
          <span className="row wraps">
            <strong className="wrapped">
              <SafeText text={server.name} />
            </strong>
            {server.state !== 'new' && <span className="chip">{STATE_LABELS[server.state]}</span>}
            {server.disabled && <span className="chip">off in its host</span>}
          </span>
          <code className="wrapped">
            <SafeText text={server.launch} />
          </code>
          {server.notes.map((note) => (
            <span key={note} className={`small wrapped ${/^(Is given|Reads|Runs)/.test(note) ? 'warning' : 'dim'}`}>
              <SafeText text={note} />
            </span>
          ))}
          {server.changes.length > 0 && <ChangeList changes={server.changes} />}
        </label>
      ))}
    </section>
  );
}

async function chooseFile(): Promise<void> {
  const file = await act('choosePath', { kind: 'file' });
  if (file) openImport({ file });
}

export function ImportDialog(): ReactNode {
  const source = useHosts((hosts) => hosts.source);
  const wanted = useHosts((hosts) => hosts.wanted);
  const key = JSON.stringify(source);
  const { value, problem } = useLoaded(key, async () => ({ key, configs: await ask('previewImport', source) }));
  const [choices, setChoices] = useState<ReadonlyMap<string, boolean>>(new Map());
  const { running: importing, problem: refusal, follow } = useAction<void>();
  const servers = value?.configs.flatMap((config) => config.servers) ?? [];
  const isChosen = (server: ServerPreview): boolean =>
    choices.get(server.key) ?? (wanted ? server.key === wanted : server.state === 'new');
  const choose = (some: ServerPreview[], chosen: boolean): void =>
    setChoices(new Map([...choices, ...some.map((server) => [server.key, chosen] as const)]));
  const keys = servers.filter(isChosen).map((server) => server.key);
  const fromMachine = source.file === undefined && source.text === undefined;
  const failure = problem ?? refusal;

  return (
    <Dialog title="Import servers" onClose={closeImport}>
      <textarea
        className="mono hosts-paste"
        aria-label="A config to import"
        placeholder="Paste a config, a part of a README or a server.json, or drop a file here"
        rows={2}
        value={source.text ?? ''}
        onChange={({ target }) => openImport(target.value ? { text: target.value } : {})}
      />
      <div className="row wraps">
        <button type="button" onClick={() => void chooseFile()}>
          Choose a file…
        </button>
        {!fromMachine && (
          <button type="button" onClick={() => openImport({})}>
            Look on this machine
          </button>
        )}
        <span className="grow" />
        {servers.length > 1 && (
          <button type="button" className="link" onClick={() => choose(servers, keys.length === 0)}>
            {keys.length === 0 ? 'Select all' : 'Select none'}
          </button>
        )}
      </div>
      {failure && <ProblemView problem={failure} />}
      {!value && !problem && <p className="dim">Reading…</p>}
      {value?.configs.every((config) => config.servers.length + config.problems.length === 0) ? (
        <p className="dim" role="status">
          {fromMachine ? 'No host on this machine has a server in its config.' : 'No server was found in this.'}
        </p>
      ) : (
        <div className="stack import-list">
          {value?.configs.map((config) => (
            <ConfigList key={config.file ?? ''} config={config} isChosen={isChosen} onChoose={choose} />
          ))}
        </div>
      )}
      <div className="row wraps dialog-buttons">
        <span className="dim grow">Nothing is started. Secrets are copied to the secret store.</span>
        <button type="button" onClick={closeImport}>
          Cancel
        </button>
        <button
          type="button"
          className="primary"
          disabled={keys.length === 0 || importing || value?.key !== key}
          onClick={() => follow(importAndShow(source, keys))}
        >
          {importing ? 'Importing…' : `Import ${plural(keys.length, 'server')}`}
        </button>
      </div>
    </Dialog>
  );
}
