import { type ReactNode, useState } from 'react';
import { CONFIG_HOSTS, type ConfigHost, hostName } from '../../shared/configs.ts';
import { ask } from '../bridge.ts';
import { saveDraft } from '../options/draft-store.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import { AddDialog } from './AddDialog.tsx';
import { useHosts } from './hosts-store.ts';
import { Remarks } from './Remarks.tsx';

export function ExportDialog({ serverId }: { serverId: string }): ReactNode {
  const host = useHosts((hosts) => hosts.exportHost);
  const [least, setLeast] = useState(false);
  const { value, problem } = useLoaded(`${host} ${least}`, async () => {
    await saveDraft(serverId);
    return ask('exportServer', { serverId, host, least });
  });
  const delivery = useAction<string | undefined>();
  const failure = problem ?? delivery.problem;
  const [adding, setAdding] = useState(false);
  if (adding) {
    const close = (file?: string): void => {
      setAdding(false);
      if (file) delivery.follow(Promise.resolve(`Added to ${file}`));
    };
    return <AddDialog exported={{ serverId, host, least }} onClose={close} />;
  }
  return (
    <Dialog title="Export for a host" onClose={closeDialog}>
      <select
        aria-label="Host"
        value={host}
        onChange={({ target }) => {
          delivery.clear();
          useHosts.setState({ exportHost: target.value as ConfigHost });
        }}
      >
        {CONFIG_HOSTS.map((id) => (
          <option key={id} value={id}>
            {hostName(id)}
          </option>
        ))}
      </select>
      {value?.hasLeast && (
        <label className="row">
          <input
            type="checkbox"
            checked={least}
            onChange={({ target }) => {
              delivery.clear();
              setLeast(target.checked);
            }}
          />
          Only the least environment that was found, in place of this server's variables
        </label>
      )}
      {!value && !problem && <p className="dim">Writing…</p>}
      {value && (
        <>
          <p className="dim wrapped">
            <SafeText text={`Add this to ${value.file}.`} />
          </p>
          <pre className="hosts-code" role="region" aria-label="Exported config" tabIndex={0}>
            <SafeText text={value.text} />
          </pre>
          <Remarks title="Yours to supply" lines={value.needs} />
          <Remarks title="What this format cannot express" lines={value.losses} />
        </>
      )}
      {failure && <ProblemView problem={failure} />}
      <div className="row wraps dialog-buttons">
        <span className="dim clipped grow" role="status">
          {delivery.value}
        </span>
        <button type="button" onClick={closeDialog}>
          Close
        </button>
        <button
          type="button"
          disabled={!value}
          onClick={() =>
            delivery.follow(ask('saveExport', { serverId, host, least }).then((path) => path && `Saved as ${path}`))
          }
        >
          Save as…
        </button>
        <button type="button" disabled={!value} onClick={() => setAdding(true)}>
          Add to a config…
        </button>
        <button
          type="button"
          className="primary"
          disabled={!value}
          onClick={() => delivery.follow(ask('copyText', { text: value?.text ?? '' }).then(() => 'Copied.'))}
        >
          Copy
        </button>
      </div>
    </Dialog>
  );
}
