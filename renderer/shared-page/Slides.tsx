import { type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import type { SharedStep } from '../../shared/shared-page.ts';
import { StepHeading, TitleSlide } from '../scripts/step-views.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { PageTraffic, recordedWhen } from './CaptureView.tsx';
import { contents } from './page-data.ts';
import { StepBody } from './StepBody.tsx';

/** Whether the key means something to what has the focus. */
function isTaken({ key, target, defaultPrevented, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  const within = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
  return (
    defaultPrevented ||
    ctrlKey ||
    metaKey ||
    altKey ||
    (within('input, audio, [role=separator]') && key !== 'Escape') ||
    (within('button, a') && key === ' ') ||
    // A long result is scrolled with these.
    (within('.page-step') && /^(?: |Page.*|Home|End)$/.test(key))
  );
}

export function Slides({ steps }: { steps: SharedStep[] }): ReactNode {
  const [index, setIndex] = useState(0);
  const [showsTraffic, setShowsTraffic] = useState(false);
  /** An App keeps its state, so its step stays in the page once it has been seen. */
  const [seen, setSeen] = useState<ReadonlySet<number>>(new Set([0]));
  const step = steps[index];
  const last = steps.length - 1;

  function go(to: number): void {
    const within = Math.max(0, Math.min(to, last));
    setIndex(within);
    setSeen(new Set(seen).add(within));
  }
  const back = (): void => go(index - 1);
  const next = (): void => go(index + 1);
  const toggleTraffic = (): void => setShowsTraffic(!showsTraffic);

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const actions: Record<string, () => void> = {
      ArrowRight: next,
      PageDown: next,
      ' ': next,
      ArrowLeft: back,
      PageUp: back,
      Home: () => go(0),
      End: () => go(last),
      t: toggleTraffic,
      T: toggleTraffic,
      Escape: () => setShowsTraffic(false),
    };
    const action = isTaken(event) ? undefined : actions[event.key];
    if (!action) return;
    event.preventDefault();
    action();
  });
  useEffect(() => {
    const listener = (event: KeyboardEvent): void => onKeyDown(event);
    window.addEventListener('keydown', listener);
    return () => window.removeEventListener('keydown', listener);
  }, []);

  if (!step) return null;
  return (
    <div className="column page-slides">
      {step.kind === 'slide' && !showsTraffic ? (
        <TitleSlide title={step.title} note={step.note} />
      ) : (
        <StepHeading title={step.title} note={showsTraffic ? undefined : step.note} />
      )}
      {showsTraffic && (
        <div className="grow page-traffic">
          <PageTraffic at={step.outcome?.response} />
        </div>
      )}
      {steps.map(
        (each, at) =>
          each.kind !== 'slide' &&
          (at === index || (each.app !== undefined && seen.has(at))) && (
            <div key={at} className="grow page-stage" hidden={at !== index || showsTraffic}>
              <StepBody step={each} />
            </div>
          ),
      )}
      <nav className="row wraps page-foot" aria-label="Steps">
        <span role="status">
          {index + 1} of {steps.length}
          <span className="unseen">: {step.title}</span>
        </span>
        <span className="dim grow clipped">
          <SafeText text={contents.title} /> · Recorded with Porthole, {recordedWhen()}
        </span>
        <button type="button" aria-disabled={index === 0} onClick={back}>
          ← Back
        </button>
        <button type="button" aria-disabled={index === last} onClick={next}>
          → Next
        </button>
        <button type="button" aria-pressed={showsTraffic} onClick={toggleTraffic}>
          T Traffic
        </button>
        <button type="button" onClick={() => print()}>
          Print
        </button>
      </nav>
    </div>
  );
}
