// Presenter mode. All that it shows comes from the run, whose masking is meant for an audience.
import './presenter.css';
import {
  type ReactNode,
  type RefObject,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import type { Problem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { SpeakerView } from '../../shared/requests/scripts.ts';
import { type RunState, viewOfStep } from '../../shared/scripts.ts';
import { ask, problemOf } from '../bridge.ts';
import { useTraffic } from '../traffic/traffic-store.ts';
import { Traffic } from '../traffic/Traffic.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { ProblemView } from '../ui/notices.tsx';
import { usePanes } from '../ui/panes.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';
import { escapeLabel } from './escape-label.ts';
import { StagedApp } from './step-apps.tsx';
import { usePresenterKeys } from './presenter-keys.ts';
import { useScripts } from './scripts-store.ts';
import { isAboutLeaks, OutcomeNotes, StepHeading, StepRequest, TitleSlide, Verdict } from './step-views.tsx';
import { StepResult } from './StepResult.tsx';

/** The slide is laid out at this size and magnified, so 13 px type is 23 px at 1280×720. */
const SLIDE = { width: 720, height: 405 };

function followSize(changed: () => void): () => void {
  window.addEventListener('resize', changed);
  return () => window.removeEventListener('resize', changed);
}

/** Keeps the window's own shortcuts, dialogs and filter away, which know nothing of the audience. */
function useWholeWindow(): RefObject<HTMLDialogElement | null> {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    element?.focus();
    openDialog('presenter');
    useTraffic.setState({ query: '', showsFigures: false });
    usePanes.setState({ filling: undefined });
    const stop = useApp.subscribe((app) => app.dialog !== 'presenter' && openDialog('presenter'));
    return () => {
      stop();
      closeDialog();
      element?.close();
    };
  }, []);
  return dialog;
}

/** Keeps the notes window up to date, and closes it at the end. */
function useSpeakerView({ place, status, title, note, speakerNotes, next }: Omit<SpeakerView, 'startedAt'>): void {
  const [startedAt] = useState(Date.now);
  useEffect(
    () => void act('setSpeakerView', { view: { place, status, title, note, speakerNotes, next, startedAt } }),
    [place, status, title, note, speakerNotes, next, startedAt],
  );
  useEffect(() => () => void act('setSpeakerView', {}), []);
}

export default function Presenter({ run }: { run: RunState }): ReactNode {
  const { scriptId, captureId, steps, running } = run;
  const dialog = useWholeWindow();
  const fromRecording = useScripts((state) => state.fromRecording);
  const [index, setIndex] = useState(0);
  const [showsTraffic, setShowsTraffic] = useState(false);
  /** The step whose App has made way for its request and result. */
  const [behindApp, setBehindApp] = useState<string>();
  const [blank, setBlank] = useState(false);
  const [size, setSize] = useState(1);
  const [refusal, setRefusal] = useState<{ key: string; problem: Problem }>();
  /** Known before the main process says so, since a clicker's second press must not send a call twice. */
  const sending = useRef<{ key: string }>(undefined);
  const fit = useSyncExternalStore(followSize, () => Math.min(innerWidth / SLIDE.width, innerHeight / SLIDE.height));

  const step = steps[index];
  const isSlide = step?.kind === 'slide';
  const outcome = step && run.outcomes[step.key];
  const isRunning = step !== undefined && running?.key === step.key;
  const problem = refusal?.key === step?.key ? refusal?.problem : undefined;
  const isUnsent = step !== undefined && !isSlide && !outcome && !problem;
  const hasFailed = !isRunning && outcome !== undefined && outcome.failures.length > 0;
  // The App that a step calls is on stage beforehand, so that the audience sees it change.
  const view =
    step && !problem && (step.kind === 'app' || !isRunning) ? viewOfStep(steps, run.outcomes, step.key) : undefined;
  const willBeRecorded = fromRecording || view?.isRecorded === true;
  const isRecording = isRunning ? running.recorded : outcome ? outcome.recordedAt !== undefined : willBeRecorded;
  const showsApp = view !== undefined && behindApp !== step?.key && !showsTraffic;
  const place = step ? `${index + 1} of ${steps.length}` : 'The end';

  const progress = isRunning
    ? 'waiting for the reply'
    : isUnsent
      ? 'not sent yet'
      : hasFailed || problem
        ? 'failed'
        : 'answered';
  const facts = [
    blank && 'Blacked out',
    step && !isSlide && `${clip((outcome ?? step).subject, 60)}: ${progress}`,
    isRecording ? 'Recording' : 'Live',
  ];
  useSpeakerView({
    place,
    status: facts.filter(Boolean).join(' · '),
    title: step?.title ?? run.title,
    note: step?.note,
    speakerNotes: step?.speakerNotes,
    next: steps[index + 1]?.title,
    showsTraffic,
  });

  async function send(source: 'live' | 'recorded' | 'recorded at once'): Promise<void> {
    if (!step || isSlide) return;
    const { key } = step;
    setRefusal(undefined);
    const sent = (sending.current = { key });
    try {
      await ask('runStep', { scriptId, key, source });
      useScripts.setState({ run: await ask('getRun', undefined) });
    } catch (error) {
      setRefusal({ key, problem: problemOf(error) });
    } finally {
      if (sending.current === sent) sending.current = undefined;
    }
  }

  const sendAgain = (): unknown => sending.current?.key !== step?.key && send(fromRecording ? 'recorded' : 'live');
  function next(): void {
    if (step && sending.current?.key === step.key) return;
    if (isUnsent) sendAgain();
    else skip();
  }
  const skip = (): void => setIndex(Math.min(index + 1, steps.length));
  const back = (): void => setIndex(Math.max(index - 1, 0));
  const showRecording = (): unknown => step?.rehearsed && send('recorded at once');
  const toggleTraffic = (): void => setShowsTraffic(!showsTraffic);
  const toggleApp = (): unknown => view !== undefined && setBehindApp(behindApp === step?.key ? undefined : step?.key);
  const toggleNotes = (): unknown => act('toggleNotes', undefined);
  const leave = (): unknown => act('endRun', undefined);
  const stepOut = showsTraffic ? toggleTraffic : leave;
  const resize = (factor: number) => (): void => setSize(Math.min(2, Math.max(0.5, size * factor)));

  usePresenterKeys(dialog, (key) => {
    const actions: Record<string, () => unknown> = {
      ArrowRight: next,
      ArrowDown: next,
      PageDown: next,
      ' ': next,
      ArrowLeft: back,
      ArrowUp: back,
      PageUp: back,
      Home: () => setIndex(0),
      Enter: next,
      a: sendAgain,
      s: skip,
      r: showRecording,
      l: () => useScripts.setState({ fromRecording: !fromRecording && steps.some(({ rehearsed }) => rehearsed) }),
      t: toggleTraffic,
      v: toggleApp,
      n: toggleNotes,
      b: () => setBlank(true),
      '.': () => setBlank(true),
      '+': resize(1.1),
      '=': resize(1.1),
      '-': resize(1 / 1.1),
      Escape: stepOut,
    };
    const action = actions[key.length === 1 ? key.toLowerCase() : key];
    if (blank) setBlank(false);
    else action?.();
    return action !== undefined;
  });

  return (
    <dialog
      ref={dialog}
      className="presenter"
      aria-label="Presenter"
      tabIndex={-1}
      closedby="none"
      data-blank={blank}
      onClick={() => setBlank(false)}
    >
      <div className="column slide" data-app={showsApp} style={{ zoom: Math.max(1, fit) * size }}>
        {isSlide && !showsTraffic ? (
          <TitleSlide key={`slide ${index}`} title={step.title} note={step.note} />
        ) : (
          <StepHeading
            key={`heading ${index}`}
            title={step?.title ?? run.title}
            note={showsTraffic ? undefined : step?.note}
          >
            {step && isRecording && (
              <strong className="slide-recording" role="status">
                Recording{outcome?.recordedAt && !isRunning && `, from ${formatWhen(outcome.recordedAt)}`}
              </strong>
            )}
          </StepHeading>
        )}
        {showsTraffic && (
          <div className="grow slide-traffic">
            <Traffic captureId={captureId} />
          </div>
        )}
        {!step && !showsTraffic && <p className="empty">That was the last step.</p>}
        {showsApp && step && (
          <>
            <div className="stack slide-app-notes">
              {outcome && <OutcomeNotes outcome={outcome} showsLeaks={isAboutLeaks(step)} />}
            </div>
            <StagedApp key={`${view.entry} ${fit} ${size}`} run={run} stepKey={view.key} entry={view.entry} />
          </>
        )}
        {step && !isSlide && (
          <div key={step.key} className="grow slide-body" hidden={showsTraffic || showsApp}>
            <StepRequest step={step} sent={outcome ?? step} />
            <section className="stack slide-result" aria-label="Result" aria-live="polite" tabIndex={0}>
              <h2 className="dim">Result {outcome && !isRunning && <Verdict outcome={outcome} />}</h2>
              {hasFailed && step.rehearsed && <p className="step-remark">Press R for the rehearsal's answer.</p>}
              {problem ? (
                <ProblemView problem={problem} />
              ) : (
                <StepResult run={run} stepKey={step.key}>
                  <p className="dim">Not sent yet.</p>
                </StepResult>
              )}
            </section>
          </div>
        )}
        <footer className="row wraps slide-foot" onClick={() => dialog.current?.focus()}>
          <span className="dim grow clipped">{place}</span>
          <button type="button" className="link" disabled={index === 0} onClick={back}>
            ← Back
          </button>
          {step && (
            <button type="button" className="link" disabled={isRunning} onClick={next}>
              → {isUnsent ? 'Send' : 'Next'}
            </button>
          )}
          {step?.rehearsed && (
            <button type="button" className="link" onClick={showRecording}>
              R Recording
            </button>
          )}
          {view !== undefined && !showsTraffic && (
            <button type="button" className="link" onClick={toggleApp}>
              V {showsApp ? 'Request and result' : 'App'}
            </button>
          )}
          <button type="button" className="link" aria-pressed={showsTraffic} onClick={toggleTraffic}>
            T Traffic
          </button>
          <button type="button" className="link" onClick={toggleNotes}>
            N Notes
          </button>
          <button type="button" className="link" onClick={stepOut}>
            {escapeLabel(showsTraffic)}
          </button>
        </footer>
      </div>
    </dialog>
  );
}
