import { type ReactNode, useState } from 'react';
import {
  type AuditedServer,
  describeContainer,
  describeReceived,
  entryKey,
  findingsOf,
  hostName,
  type MachineReport,
} from '../../shared/configs.ts';
import { plural } from '../../shared/format.ts';
import { failingFindings, REPORT_FORMATS } from '../../shared/reports.ts';
import { ask } from '../bridge.ts';
import { useChangeCount, useForgetting, useLoaded } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { openImport, openTap, showWhy } from './hosts-store.ts';
import { Remarks } from './Remarks.tsx';

function ServerRow({ server }: { server: AuditedServer }): ReactNode {
  const { name, host, file, line, launch, disabled, tapped, inherits, container, tapCommand } = server;
  const faults = findingsOf(server);
  return (
    <tr>
      <td>
        <div className="row wraps">
          <strong className="wrapped">
            <SafeText text={name} />
          </strong>
          <span className="dim" title={`${file}, line ${line}`}>
            {hostName(host)}
          </span>
          {disabled && <span className="chip">off</span>}
          {tapped && <span className="chip">tapped</span>}
        </div>
        <code className="dim wrapped">
          <SafeText text={launch} />
        </code>
        {tapCommand && (
          <p className="small wrapped">
            Keep this running, or the host cannot reach it:{' '}
            <code>
              <SafeText text={tapCommand} />
            </code>{' '}
            <button
              type="button"
              className="link"
              aria-label={`Copy the tap's command for ${name}`}
              onClick={() => void act('copyText', { text: tapCommand })}
            >
              Copy
            </button>
          </p>
        )}
      </td>
      <td className={`wrapped ${inherits?.length && !disabled ? 'warning' : 'dim'}`}>
        <SafeText text={describeReceived(server)} />
        {container && (
          <div className="dim small">
            <SafeText text={describeContainer(server) ?? ''} />
          </div>
        )}
      </td>
      <td>
        {faults.length === 0 && <span className="dim">none</span>}
        {faults.map(({ level, label, message }) => (
          <details key={label}>
            <summary className={`wrapped ${level === 'note' ? 'dim' : level}`}>
              <SafeText text={label} />
            </summary>
            <p className="small wrapped">
              <SafeText text={`${level}: ${message}\n${file}, line ${line}`} />
            </p>
          </details>
        ))}
      </td>
      <td>
        <div className="machine-actions">
          <button
            type="button"
            className="link"
            aria-label={`Import ${name}`}
            onClick={() => openImport({ file }, entryKey(server))}
          >
            Import…
          </button>
          <button
            type="button"
            className="link"
            aria-label={`${tapped ? 'Remove the tap of' : 'Tap'} ${name}`}
            onClick={() => openTap(server)}
          >
            {tapped ? 'Remove tap…' : 'Tap…'}
          </button>
          {server.transport === 'stdio' && (
            <button
              type="button"
              className="link"
              aria-label={`Why does it fail? ${name}`}
              onClick={() => showWhy(server)}
            >
              Why does it fail?
            </button>
          )}
        </div>
      </td>
    </tr>
  );
}

function Report({ report: { servers, findings } }: { report: MachineReport }): ReactNode {
  const unread = findings.filter(({ rule }) => rule === 'unreadable').map(({ file, message }) => `${file}: ${message}`);
  if (servers.length + unread.length === 0) return <Empty>No host on this machine has a server in its config.</Empty>;
  return (
    <div className="scrolls stack">
      <Remarks title="Files or entries that were skipped" lines={unread} />
      <table className="grid machine-table" aria-label="Configured servers">
        <thead>
          <tr>
            <th>Server</th>
            <th>Your secrets that it would receive</th>
            <th>Findings</th>
            <th>Actions</th>
          </tr>
        </thead>
        <tbody>
          {servers.map((server) => (
            <ServerRow key={entryKey(server)} server={server} />
          ))}
        </tbody>
      </table>
      <p className="dim small">
        This applies each host's rule to your terminal's variables. A host that starts from the desktop may have fewer.
      </p>
    </div>
  );
}

export function MachinePage(): ReactNode {
  const [turn, setTurn] = useState(0);
  const [saved, setSaved] = useState<string>();
  useForgetting(saved, () => setSaved(undefined));
  const { value, problem } = useLoaded(`${turn} ${useChangeCount('configsChanged')}`, () =>
    ask('auditMachine', undefined),
  );
  return (
    <>
      <header className="toolbar ruled">
        <h1>Configs on this machine</h1>
        <span className="dim clipped grow" role="status">
          {saved
            ? `Saved as ${saved}`
            : value &&
              `${plural(value.servers.length, 'server')}, ${plural(failingFindings(value).length, 'finding')}. Nothing was started.`}
        </span>
        <button
          type="button"
          onClick={() => {
            setSaved(undefined);
            setTurn(turn + 1);
          }}
        >
          Read again
        </button>
        <span className="dim">Save as</span>
        <div className="segmented" role="group" aria-label="Save the report">
          {REPORT_FORMATS.map((format) => (
            <button key={format} type="button" onClick={() => void act('saveMachineReport', { format }).then(setSaved)}>
              {format === 'text' ? 'Text' : format.toUpperCase()}
            </button>
          ))}
        </div>
      </header>
      {problem ? (
        <Empty>
          <ProblemView problem={problem} />
        </Empty>
      ) : value ? (
        <Report report={value} />
      ) : (
        <Empty>Reading your hosts' configs…</Empty>
      )}
    </>
  );
}
