import './environment.css';
import { type ReactNode, useState } from 'react';
import { unchosenSecrets, type Verdict } from '../../shared/environment.ts';
import { plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { saveDraft, useDraft } from '../connection/draft-store.ts';
import { Faults } from '../connection/fields.tsx';
import { Banner } from '../ui/notices.tsx';
import { Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { BasePicker, chooseBase } from './BasePicker.tsx';
import { allow } from './policy-edits.ts';
import { FileEditor, VariableEditor } from './PolicyEditors.tsx';
import { VariableDetail } from './VariableDetail.tsx';
import { VariableTable } from './VariableTable.tsx';

function VerdictText({ verdict, outdated }: { verdict: Verdict | undefined; outdated: boolean }): ReactNode {
  if (!verdict) return <span className="dim">What the next launch will get</span>;
  if (outdated) return <span className="warning">Changed since the running process started</span>;
  if (verdict.state === 'same') return <span className="ok">✓ Same as the running process</span>;
  if (verdict.state === 'unknown') return <span className="dim">Not compared. {verdict.reason}</span>;
  const differences = Object.entries({
    'also has': verdict.added,
    lacks: verdict.missing,
    'has another value for': verdict.changed,
  }).filter(([, names]) => names.length > 0);
  const text = `The running process ${differences.map(([how, names]) => `${how} ${names.join(', ')}`).join('; ')}. A wrapper script may have done that.`;
  return (
    <span className="warning" title={text}>
      {text}
    </span>
  );
}

export function EnvironmentTab({ server }: { server: ServerState }): ReactNode {
  const { profile, preview, faultsOf } = useDraft(server);
  const [selectedName, setSelectedName] = useState<string>();
  const [search, setSearch] = useState('');
  if (!preview) return null;
  const exposed = unchosenSecrets(preview.variables);
  const variables = [...exposed, ...preview.variables.filter((variable) => !exposed.includes(variable))].filter(
    ({ name }) => name.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const selected = variables.find(({ name }) => name === selectedName);
  const passed = preview.variables.filter((variable) => variable.passed).length;
  const outdated = server.launchedEnvironment !== preview.environmentDigest;
  return (
    <>
      <div className="toolbar ruled">
        <span className="dim">Start from</span>
        <BasePicker profile={profile} />
        <code
          className={`clipped grow executable ${preview.executable ? 'dim' : 'error'}`}
          title={preview.executable ?? preview.executableProblem?.evidence}
        >
          <SafeText
            text={preview.executable ? `Runs ${preview.executable}` : (preview.executableProblem?.message ?? '')}
          />
        </code>
      </div>
      {exposed.length > 0 && (
        <Banner
          tone="error"
          actions={
            profile.environment.base === 'inherit' && (
              <button type="button" onClick={() => void chooseBase(profile.id, 'defaults')}>
                Use safe defaults
              </button>
            )
          }
        >
          <strong className="error">
            {plural(exposed.length, 'secret')} that you did not choose {exposed.length === 1 ? 'reaches' : 'reach'} this
            server.
          </strong>
        </Banner>
      )}
      <Split name="environment" sizes={[undefined, '32%']}>
        <div className="column">
          <div className="toolbar variable-summary">
            <strong>Reaches the server: {passed}</strong>
            <span className="dim">Withheld: {preview.variables.length - passed}</span>
            <input
              type="search"
              aria-label="Find a variable"
              placeholder="Find a variable"
              value={search}
              onChange={({ target }) => setSearch(target.value)}
            />
            <span className="clipped grow verdict">
              <VerdictText verdict={server.verdict} outdated={outdated} />
            </span>
          </div>
          <VariableTable variables={variables} selected={selected} onSelect={setSelectedName} />
        </div>
        <div className="column">
          <div className="scrolls stack policy" onBlur={() => void saveDraft(profile.id)}>
            {selected && <VariableDetail variable={selected} profile={profile} source={preview.source} />}
            <h3>Set for this server</h3>
            <VariableEditor profile={profile} />
            <Faults faults={faultsOf('environmentVariables')} />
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
          </div>
        </div>
      </Split>
    </>
  );
}
