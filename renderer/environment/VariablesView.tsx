import { type ReactNode, useMemo, useState } from 'react';
import type { AuditReport } from '../../shared/audit.ts';
import { reachesServer, stopsAtClient, type Verdict } from '../../shared/environment.ts';
import type { Preview, ServerState } from '../../shared/servers.ts';
import { type Draft, saveDraft } from '../options/draft-store.ts';
import { Faults } from '../options/fields.tsx';
import { allow } from '../options/policy-edits.ts';
import { UndoButton } from '../options/UndoButton.tsx';
import { Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { listVariables } from './listing.ts';
import { FileEditor, VariableEditor } from './PolicyEditors.tsx';
import { VariableDetail } from './VariableDetail.tsx';
import { HostMatrix, VariableTable } from './VariableTable.tsx';

interface VerdictProps {
  /** What was compared, which is never the inside of a container. */
  process: string;
  verdict: Verdict | undefined;
  outdated: boolean;
}

function VerdictText({ process, verdict, outdated }: VerdictProps): ReactNode {
  if (!verdict) return <span className="dim">What the next launch will get</span>;
  if (outdated) return <span className="warning">Changed since the running process started</span>;
  const own = verdict.own ? `Porthole added to ${verdict.own.variables.join(', ')} for ${verdict.own.purpose}` : '';
  if (verdict.state === 'same')
    return (
      <span className="ok" title={own}>
        ✓ Same as the running {process}
        {verdict.own && `, plus Porthole's own ${verdict.own.variables.join(', ')}`}
      </span>
    );
  if (verdict.state === 'unknown')
    return (
      <span className="dim" title={own}>
        {own && `${own}. `}Not compared. {verdict.reason}
      </span>
    );
  const differences = Object.entries({
    'also has': verdict.added,
    lacks: verdict.missing,
    'has another value for': verdict.changed,
  }).filter(([, names]) => names.length > 0);
  const text = `The running ${process} ${differences.map(([how, names]) => `${how} ${names.join(', ')}`).join('; ')}. A wrapper script may have done that.${own && ` ${own}.`}`;
  return (
    <span className="warning" title={text}>
      {text}
    </span>
  );
}

function PolicyPane({ draft: { profile, faultsOf }, preview }: { draft: Draft; preview: Preview }): ReactNode {
  return (
    <>
      <h2>Set for this server</h2>
      <VariableEditor profile={profile} />
      <Faults faults={[...faultsOf('environmentBase'), ...faultsOf('environmentVariables')]} />
      {preview.suggestions.map((name) => (
        <div key={name}>
          <button
            type="button"
            className="link"
            title="Windows programs often need this one"
            onClick={() => allow(profile.id, name)}
          >
            + Allow {name}
          </button>
        </div>
      ))}
      <FileEditor profile={profile} />
      <Faults faults={faultsOf('environmentFiles')} />
      {preview.container?.problems.map((problem) => (
        <p key={problem} className="error wrapped">
          <SafeText text={problem} />
        </p>
      ))}
      <code
        className={`wrapped executable ${preview.executable ? 'dim' : 'error'}`}
        title={preview.executableProblem?.evidence}
      >
        <SafeText
          text={preview.executable ? `Runs ${preview.executable}` : (preview.executableProblem?.message ?? '')}
        />
      </code>
      <div>
        <UndoButton />
      </div>
    </>
  );
}

interface Props {
  server: ServerState;
  draft: Draft;
  preview: Preview;
  report: AuditReport | undefined;
  byHost: boolean;
}

export function VariablesView({ server, draft, preview, report, byHost }: Props): ReactNode {
  const { profile } = draft;
  const [selectedName, setSelectedName] = useState<string>();
  const [search, setSearch] = useState('');
  const listed = useMemo(() => {
    if (!byHost) return listVariables(preview.variables, report);
    const rows = listVariables(preview.variables, undefined);
    return rows.toSorted(
      (a, b) =>
        Number(b.variable?.secret) - Number(a.variable?.secret) ||
        Number(!a.variable?.risk) - Number(!b.variable?.risk),
    );
  }, [preview, report, byHost]);
  const wanted = search.trim().toLowerCase();
  const rows = wanted ? listed.filter(({ name }) => name.toLowerCase().includes(wanted)) : listed;
  const selected = rows.find(({ name }) => name === selectedName);
  const passed = preview.variables.filter((variable) => variable.passed).length;
  const { variables, container } = preview;
  const list = { rows, selected, onSelect: setSelectedName };
  return (
    <Split name="environment" sizes={[undefined, '28%']}>
      <div className="column">
        <div className="toolbar variable-summary">
          <strong>
            {container ? 'Enters the container' : 'Reaches the server'}: {variables.filter(reachesServer).length}
          </strong>
          {container && (
            <span className="dim">
              Stops at {container.engine}: {variables.filter(stopsAtClient).length}
            </span>
          )}
          <span className="dim">Withheld: {preview.variables.length - passed}</span>
          <input
            type="search"
            aria-label="Find a variable"
            placeholder="Find a variable"
            value={search}
            onChange={({ target }) => setSearch(target.value)}
          />
          <span className="clipped grow verdict">
            <VerdictText
              process={container ? `${container.engine} client` : 'process'}
              verdict={server.verdict}
              outdated={server.launchedEnvironment !== preview.environmentDigest}
            />
          </span>
        </div>
        {byHost ? <HostMatrix {...list} /> : <VariableTable {...list} audited={report !== undefined} />}
      </div>
      <div className="column">
        <div className="scrolls stack policy" onBlur={() => void saveDraft(profile.id)}>
          {selected && <VariableDetail row={selected} profile={profile} source={preview.source} report={report} />}
          <PolicyPane draft={draft} preview={preview} />
        </div>
      </div>
    </Split>
  );
}
