// A host's launch beside the terminal's, and the search for the difference that matters.
import { type ReactNode, useEffect, useState } from 'react';
import type { EntryPlace } from '../../shared/configs.ts';
import { comparisonSections, type Diagnosis } from '../../shared/diagnosis.ts';
import { ask } from '../bridge.ts';
import { useAction, useChangeCount, useLoaded } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SectionView } from '../ui/SectionView.tsx';
import { act } from '../workbench/app-store.ts';
import { DiagnosisView } from './DiagnosisView.tsx';
import { openTap } from './hosts-store.ts';
import { InputField } from './Inputs.tsx';

function Progress(): ReactNode {
  const { value } = useLoaded(`${useChangeCount('diagnosisChanged')}`, () => ask('getDiagnosisStep', undefined));
  useEffect(() => () => void act('stopDiagnosis', undefined), []);
  return (
    <>
      <button type="button" autoFocus onClick={() => void act('stopDiagnosis', undefined)}>
        Cancel
      </button>
      <span className="dim clipped" role="status">
        {value}
      </span>
    </>
  );
}

export function WhyPage({ id }: { id: string }): ReactNode {
  const place = JSON.parse(id) as EntryPlace;
  const [folder, setFolder] = useState('');
  const [call, setCall] = useState('');
  const [realSecrets, setRealSecrets] = useState(false);
  const [answers, setAnswers] = useState<ReadonlyMap<string, string>>(new Map());
  const search = useAction<Diagnosis | undefined>();
  const launches = { ...place, folder: folder.trim() || undefined };
  const { value, problem } = useLoaded(
    `${folder} ${useChangeCount('configsChanged')} ${useChangeCount('tapsChanged')}`,
    () => ask('compareLaunches', { ...launches, answers: [] }),
  );
  if (!value) return <Empty>{problem ? <ProblemView problem={problem} /> : 'Reading…'}</Empty>;
  const { name, isTapped, inputs, comparison } = value;

  function start(): void {
    const [, tool, toolArguments] = /^\s*([^\s=]+)[\s=]*(.*)$/s.exec(call) ?? [];
    search.follow(
      ask('diagnose', {
        ...launches,
        answers: inputs.map((input) => [input.id, answers.get(input.id) ?? input.default ?? input.options?.[0] ?? '']),
        calls: tool ? [{ name: tool, toolArguments: toolArguments || '{}' }] : [],
        realSecrets,
      }),
    );
  }

  return (
    <>
      <header className="toolbar ruled">
        <h1 className="clipped">
          <SafeText text={`Why does ${name} fail there?`} />
        </h1>
        <span className="dim clipped grow" title={place.file}>
          <SafeText text={place.file} />
        </span>
        <button type="button" className={comparison || isTapped ? undefined : 'primary'} onClick={() => openTap(place)}>
          {isTapped ? 'Remove the tap…' : 'Tap this server…'}
        </button>
      </header>
      {!comparison ? (
        <Empty>
          <p className="wrapped">
            <SafeText text={value.problem?.message ?? ''} />
          </p>
          {value.problem?.hint && (
            <p>{isTapped ? 'Start' : 'Tap the server, then start'} it once in its host. Its launch will show here.</p>
          )}
        </Empty>
      ) : (
        <div className="scrolls stack why">
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              if (!search.running) start();
            }}
          >
            <div className="why-fields">
              <label>
                The folder in which it works for you
                <input
                  className="mono"
                  placeholder={comparison.terminal.cwd}
                  value={folder}
                  onChange={({ target }) => setFolder(target.value)}
                />
              </label>
              <label>
                A call to repeat, if a tool is what fails
                <input
                  className="mono"
                  placeholder='tool {"name": "value"}'
                  value={call}
                  onChange={({ target }) => setCall(target.value)}
                />
              </label>
              {inputs.map((input) => (
                <InputField key={input.id} input={input} answers={answers} onChange={setAnswers} />
              ))}
            </div>
            <label className="row">
              <input type="checkbox" checked={realSecrets} onChange={({ target }) => setRealSecrets(target.checked)} />
              Give it all my real secrets. Otherwise it gets decoys for those that its config does not name.
            </label>
            <div className="row">
              {search.running ? (
                <Progress />
              ) : (
                <>
                  <button type="submit" className="primary">
                    Find the difference that matters
                  </button>
                  <span className="dim">This starts the server several times.</span>
                </>
              )}
            </div>
          </form>
          {search.problem && <ProblemView problem={search.problem} />}
          {search.value && <DiagnosisView diagnosis={search.value} />}
          {comparisonSections(comparison).map((section) => (
            <SectionView key={section.title} section={section} />
          ))}
        </div>
      )}
    </>
  );
}
