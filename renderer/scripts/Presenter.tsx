// Presenter mode. All that it shows comes from the run, whose masking is meant for an audience.
import './presenter.css';
import {
  type ReactNode,
  type RefObject,
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  useState,
  useSyncExternalStore,
} from 'react';
import type { Problem } from '../../shared/failure.ts';
import type { RunState } from '../../shared/scripts.ts';
import { ask, bridge, problemOf } from '../bridge.ts';
import { useTraffic } from '../traffic/traffic-store.ts';
import { Traffic } from '../traffic/Traffic.tsx';
import { formatWhen } from '../ui/format-when.ts';
import { ProblemView } from '../ui/notices.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';
import { useScripts } from './scripts-store.ts';
import { StepHeading, StepRequest, TitleSlide, Verdict } from './step-views.tsx';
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
    useTraffic.setState({ query: '' });
    const stop = useApp.subscribe((app) => app.dialog !== 'presenter' && openDialog('presenter'));
    return () => {
      stop();
      closeDialog();
      element?.close();
    };
  }, []);
  return dialog;
}

export default function Presenter({ run }: { run: RunState }): ReactNode {
  const { scriptId, captureId, steps, running } = run;
  const dialog = useWholeWindow();
  const fromRecording = useScripts((state) => state.fromRecording);
  const [index, setIndex] = useState(0);
  const [showsTraffic, setShowsTraffic] = useState(false);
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
  const isRecording = isRunning ? running.recorded : outcome ? outcome.recordedAt !== undefined : fromRecording;
  const isUnsent = step !== undefined && !isSlide && !outcome && !problem;
  const hasFailed = !isRunning && outcome !== undefined && outcome.failures.length > 0;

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
  const leave = (): unknown => act('endRun', undefined);
  const resize = (factor: number) => (): void => setSize(Math.min(2, Math.max(0.5, size * factor)));

  const press = useEffectEvent((key: string): boolean => {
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
      b: () => setBlank(true),
      '.': () => setBlank(true),
      '+': resize(1.1),
      '=': resize(1.1),
      '-': resize(1 / 1.1),
      Escape: showsTraffic ? toggleTraffic : leave,
    };
    const action = actions[key.length === 1 ? key.toLowerCase() : key];
    if (blank) setBlank(false);
    else action?.();
    return action !== undefined;
  });

  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, target, ctrlKey, metaKey, altKey, repeat } = event;
      const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
      const isTheirs =
        (within('input, textarea') && !/^(Page|Escape)/.test(key)) ||
        (within('button, a') && (key === ' ' || key === 'Enter')) ||
        (within('.list') && /^(Arrow(Up|Down)|Home)$/.test(key));
      if (ctrlKey || metaKey || altKey || isTheirs) return;
      // A key that is held down must not race through the calls.
      if (!repeat && !press(key)) return;
      event.preventDefault();
      event.stopPropagation();
    };
    window.addEventListener('keydown', onKeyDown, { capture: true });
    const stop = bridge.on('presenterKey', (key) => {
      dialog.current?.focus();
      press(key);
    });
    return () => {
      window.removeEventListener('keydown', onKeyDown, { capture: true });
      stop();
    };
  }, [dialog]);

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
      <div className="column slide" style={{ zoom: Math.max(1, fit) * size }}>
        {isSlide && !showsTraffic ? (
          <TitleSlide title={step.title} note={step.note} />
        ) : (
          <StepHeading title={step?.title ?? run.title} note={showsTraffic ? undefined : step?.note}>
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
        {step && !isSlide && (
          <div key={step.key} className="grow slide-body" data-view={outcome?.view !== undefined} hidden={showsTraffic}>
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
          <span className="dim grow clipped">{step ? `${index + 1} of ${steps.length}` : 'The end'}</span>
          <button type="button" className="link" disabled={index === 0} onClick={back}>
            ← Back
          </button>
          <button type="button" className="link" disabled={!step || isRunning} onClick={next}>
            → {isUnsent ? 'Send' : 'Next'}
          </button>
          <button type="button" className="link" disabled={!step?.rehearsed} onClick={showRecording}>
            R Recording
          </button>
          <button type="button" className="link" aria-pressed={showsTraffic} onClick={toggleTraffic}>
            T Traffic
          </button>
          <button type="button" className="link" onClick={leave}>
            Esc Leave
          </button>
        </footer>
      </div>
    </dialog>
  );
}
