import './scripts.css';
import { ArrowDown, ArrowUp, Heading, Trash2 } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { clip, plural } from '../../shared/format.ts';
import { type RunState, sendingSteps, type ShownScript, type ShownStep, standingOfStep } from '../../shared/scripts.ts';
import { Menu } from '../traffic/Menu.tsx';
import { Traffic } from '../traffic/Traffic.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { Banner, Empty, ProblemView } from '../ui/notices.tsx';
import { FillButton, Pane, Split } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { SectionView } from '../ui/SectionView.tsx';
import { VirtualList } from '../ui/VirtualList.tsx';
import { act } from '../workbench/app-store.ts';
import {
  applyEdit,
  isPresenting,
  isRunnable,
  loadScript,
  present,
  runScript,
  runSelectedStep,
  useScripts,
} from './scripts-store.ts';
import { summaryOfRun } from './run-summary.ts';
import { menuCommands } from './script-commands.ts';
import { TitleSlide, Verdict } from './step-views.tsx';
import { StepEditor } from './StepEditor.tsx';
import { StepResult } from './StepResult.tsx';

interface Props {
  script: ShownScript;
  run: RunState | undefined;
}

const FORECASTS = {
  passes: ['ok', 'passes'],
  unsure: ['dim', 'not sent'],
  fails: ['error', 'would fail'],
} as const;

const TONES = { passed: 'ok', failed: 'error', 'not checked': 'dim' } as const;

function recordingNote({ steps, rehearsedAt }: ShownScript): string {
  if (rehearsedAt === undefined) return 'Not rehearsed';
  const all = sendingSteps(steps);
  const passed = all.filter(([, { standing }]) => standing?.status === 'passed').length;
  const share = passed < all.length ? `: ${passed} of ${plural(all.length, 'step')} passed` : '';
  return `Rehearsed ${formatWhen(rehearsedAt)}${share}`;
}

function Header({ script, run }: Props): ReactNode {
  const { id, title, path, rehearsedAt } = script;
  const idle = isRunnable(script) && !run?.running;
  return (
    <header className="toolbar ruled">
      <h1 className="clipped" title={path}>
        <SafeText text={title} />
      </h1>
      <span className="dim clipped grow">{(isRunnable(script) || rehearsedAt) && recordingNote(script)}</span>
      {run?.active && (
        <button type="button" title="Stop the script's servers" onClick={() => void act('endRun', undefined)}>
          Stop
        </button>
      )}
      <button
        type="button"
        disabled={!idle}
        title="Connect and say what would fail, changing nothing"
        onClick={() => void runScript(id, 'check')}
      >
        Check
      </button>
      <button
        type="button"
        disabled={!idle}
        title="Run every step, and record the answers"
        onClick={() => void runScript(id, 'rehearsal')}
      >
        Rehearse
      </button>
      <button
        type="button"
        disabled={run?.running !== undefined || rehearsedAt === undefined}
        title="Present without the servers (F6)"
        onClick={() => void present(id, true)}
      >
        Present the recording
      </button>
      <button
        type="button"
        className="primary"
        disabled={!idle}
        title="Full screen (F5)"
        onClick={() => void present(id, false)}
      >
        Present
      </button>
      <Menu label="More about this script" actions={menuCommands(script)} />
    </header>
  );
}

function Summary({ script: { steps }, run }: Props): ReactNode {
  if (!run || run.running || (run.purpose !== 'check' && run.purpose !== 'rehearsal')) return null;
  const summary = summaryOfRun(steps, run);
  if (!summary) return null;
  const { text, failed } = summary;
  return (
    <Banner tone={failed.length > 0 ? 'error' : undefined}>
      <p>{text}</p>
      {failed.slice(0, 3).map(({ numbers, fault }) => (
        <p key={fault} className="wrapped step-fault">
          {numbers.length > 1 ? 'Steps' : 'Step'} {clip(numbers.join(', '), 60)}: <SafeText text={fault} />
        </p>
      ))}
    </Banner>
  );
}

/** A step that this run has not reached shows how it did in the rehearsal in use, unless all are being tried anew. */
function StepStatus({ run, step }: { run: RunState | undefined; step: ShownStep }): ReactNode {
  const [outcome, forecast] = [run?.outcomes[step.key], run?.forecasts[step.key]];
  if (step.kind === 'slide') return <span className="dim">slide</span>;
  if (run?.running?.key === step.key) return <span className="warning">running</span>;
  const triesAll = run?.purpose === 'rehearsal' || run?.purpose === 'check';
  const standing = outcome ? standingOfStep(outcome) : triesAll ? undefined : step.standing;
  const [tone, word] = forecast
    ? FORECASTS[forecast.verdict]
    : standing
      ? [TONES[standing.status], standing.status]
      : [];
  const hasLeaks = forecast ? Boolean(forecast.leaks?.length) : standing?.hasLeaks;
  return (
    <span title={standing && !outcome ? 'In the rehearsal' : undefined}>
      {hasLeaks && <span className="warning">leak · </span>}
      <span className={tone}>{word}</span>
    </span>
  );
}

function Steps({ script: { id, steps, canUndo }, run }: Props): ReactNode {
  const index = useScripts(({ selected }) => selected);
  const revealed = useMemo(() => ({ index }), [index]);
  const actions = [
    { label: 'Add a slide before the step', Icon: Heading, enabled: true, edit: { action: 'add slide', index } },
    { label: 'Move the step up', Icon: ArrowUp, enabled: index > 0, edit: { action: 'move', index, to: index - 1 } },
    {
      label: 'Move the step down',
      Icon: ArrowDown,
      enabled: index < steps.length - 1,
      edit: { action: 'move', index, to: index + 1 },
    },
    { label: 'Remove the step', Icon: Trash2, enabled: true, edit: { action: 'remove', index } },
  ] as const;
  return (
    <Pane name="Steps">
      <div className="toolbar">
        <h2 className="grow">Steps</h2>
        {canUndo && (
          <button type="button" className="link" onClick={() => void applyEdit(id, { action: 'undo' })}>
            Undo
          </button>
        )}
        {actions.map(({ label, Icon, enabled, edit }) => (
          <IconButton
            key={label}
            label={label}
            Icon={Icon}
            disabled={!enabled}
            onClick={() => void applyEdit(id, edit)}
          />
        ))}
      </div>
      <VirtualList
        label="The script's steps"
        count={steps.length}
        rowHeight={28}
        selected={index}
        revealed={revealed}
        onSelect={(selected) => {
          // A field that still has the focus saves itself first.
          if (document.activeElement instanceof HTMLTextAreaElement) document.activeElement.blur();
          useScripts.setState({ selected });
        }}
        renderRow={(place) => (
          <div className="row step-row">
            <span className="dim">{place + 1}</span>
            <span className="clipped grow">
              <SafeText text={steps[place]?.title ?? ''} />
            </span>
            <span className="small">{steps[place] && <StepStatus run={run} step={steps[place]} />}</span>
          </div>
        )}
      />
      {steps.length < 2 && (
        <p className="side-note">To add a step, connect to a server, fill in a tool and press Save call.</p>
      )}
    </Pane>
  );
}

function Workbench({ script, run }: Props): ReactNode {
  const index = useScripts(({ selected }) => selected);
  const presenting = useScripts(isPresenting);
  const step = script.steps[index];
  if (!step)
    return <Empty>No steps yet. Choose "Save call" on a tool, a resource, a prompt or a request in Traffic.</Empty>;
  if (presenting) return null;
  const [outcome, forecast] = [run?.outcomes[step.key], run?.forecasts[step.key]];
  const isSlide = step.kind === 'slide';
  const unsent = isSlide ? (
    <TitleSlide title={step.title} note={step.note} />
  ) : (
    <p className="dim wrapped step-fault">
      {forecast ? (
        <SafeText text={[forecast.reason, ...(forecast.leaks ?? [])].join(' ')} />
      ) : (
        'Run the step, or rehearse, to see its result.'
      )}
    </p>
  );
  return (
    <Split name="script" vertical sizes={['66%', undefined]}>
      <Split name="script-steps" sizes={['26%', '34%', undefined]}>
        <Steps script={script} run={run} />
        <Pane name="Step">
          <div className="toolbar">
            <h2>Step {index + 1}</h2>
            <span className="dim clipped grow">
              <SafeText text={step.server} />
            </span>
            {!isSlide && (
              <button
                type="button"
                disabled={run?.running !== undefined}
                onClick={() => void runSelectedStep(script.id)}
              >
                Run this step
              </button>
            )}
          </div>
          <StepEditor key={index} scriptId={script.id} step={step} index={index} />
        </Pane>
        <Pane name="Result">
          <div className="toolbar">
            <h2>Result</h2>
            {outcome && <Verdict outcome={outcome} />}
            {outcome?.recordedAt && <span className="warning">a recording</span>}
            <span className="grow" />
            <FillButton pane="Result" />
          </div>
          <div className="scrolls stack" tabIndex={0}>
            {run ? (
              <StepResult run={run} stepKey={step.key}>
                {unsent}
              </StepResult>
            ) : (
              unsent
            )}
          </div>
        </Pane>
      </Split>
      <Traffic key={run?.captureId} captureId={run?.captureId} />
    </Split>
  );
}

function Consent({ script: { id, version, path, launches, steps, rehearsedAt } }: { script: ShownScript }): ReactNode {
  const sending = steps.filter(({ kind }) => kind !== 'slide');
  const rows = sending
    .slice(0, 200)
    .map(({ title, server, kind, subject, arguments: json, meta }) => [
      title,
      server,
      `${kind} ${subject} ${json === '{}' ? '' : json.slice(0, 300)}${meta ? ` _meta ${meta.slice(0, 300)}` : ''}`,
    ]);
  const lines = sending.length > rows.length ? [`The first ${rows.length} of ${plural(sending.length, 'step')}:`] : [];
  return (
    <>
      <Banner
        tone="warning"
        actions={
          <button type="button" className="primary" onClick={() => void act('trustScript', { scriptId: id, version })}>
            Allow
          </button>
        }
      >
        <p className="wrapped">
          Nothing has been started. Allow <SafeText text={path} /> only if you trust what it would run, with your
          rights.
        </p>
        {rehearsedAt && <p>You can present its recording without that: no server and no App is started.</p>}
      </Banner>
      <div className="scrolls" tabIndex={0}>
        {[...launches, { title: 'Steps', lines, columns: ['Title', 'Server', 'Sends'], rows }].map((section, index) => (
          <SectionView key={index} section={section} />
        ))}
      </div>
    </>
  );
}

export default function ScriptPage({ id }: { id: string }): ReactNode {
  const script = useScripts((state) => (state.script?.id === id ? state.script : undefined));
  const run = useScripts((state) => (state.run?.scriptId === id ? state.run : undefined));
  useEffect(() => void loadScript(id), [id]);
  if (!script) return <Empty>Reading the script…</Empty>;
  return (
    <>
      <Header script={script} run={run} />
      {script.confinements.map((text) => (
        <Banner key={text}>
          <SafeText text={text} />
        </Banner>
      ))}
      {script.problem ? (
        <div className="scrolls stack">
          <ProblemView problem={script.problem} />
          <p className="dim wrapped">
            This page follows <SafeText text={script.path} /> as you mend it.
          </p>
        </div>
      ) : script.trusted ? (
        <>
          <Summary script={script} run={run} />
          <Workbench script={script} run={run} />
        </>
      ) : (
        <Consent script={script} />
      )}
    </>
  );
}
