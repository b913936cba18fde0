import { type ReactNode, useState } from 'react';
import { CONFIG_HOSTS, type ConfigHost, hostName } from '../../shared/configs.ts';
import type { Problem } from '../../shared/failure.ts';
import { ask, problemOf } from '../bridge.ts';
import { saveDraft } from '../options/draft-store.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import { useHosts } from './hosts-store.ts';
import { Remarks } from './Remarks.tsx';

export function ExportDialog({ serverId }: { serverId: string }): ReactNode {
  const host = useHosts((hosts) => hosts.exportHost);
  const { value, problem } = useLoaded(host, async () => {
    await saveDraft(serverId);
    return ask('exportServer', { serverId, host });
  });
  const [outcome, setOutcome] = useState<{ done?: string; problem?: Problem }>({});
  const report = (work: Promise<string | undefined>): void =>
    void work.then(
      (done) => setOutcome({ done }),
      (error: unknown) => setOutcome({ problem: problemOf(error) }),
    );
  const failure = problem ?? outcome.problem;
  return (
    <Dialog title="Export for a host" onClose={closeDialog}>
      <select
        aria-label="Host"
        value={host}
        onChange={({ target }) => {
          setOutcome({});
          useHosts.setState({ exportHost: target.value as ConfigHost });
        }}
      >
        {CONFIG_HOSTS.map((id) => (
          <option key={id} value={id}>
            {hostName(id)}
          </option>
        ))}
      </select>
      {!value && !problem && <p className="dim">Writing…</p>}
      {value && (
        <>
          <p className="dim wrapped">
            <SafeText
              text={`Add this to ${value.file}.${value.least ? ' It has the least environment that was found.' : ''}`}
            />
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
          {outcome.done}
        </span>
        <button type="button" onClick={closeDialog}>
          Close
        </button>
        <button
          type="button"
          disabled={!value}
          onClick={() => report(ask('saveExport', { serverId, host }).then((path) => path && `Saved as ${path}`))}
        >
          Save as…
        </button>
        <button
          type="button"
          className="primary"
          disabled={!value}
          onClick={() => report(ask('copyText', { text: value?.text ?? '' }).then(() => 'Copied.'))}
        >
          Copy
        </button>
      </div>
    </Dialog>
  );
}
