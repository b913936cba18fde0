import { memo, type ReactNode } from 'react';
import type { SharedStep } from '../../shared/shared-page.ts';
import { StepHeading } from '../scripts/step-views.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { recordedWhen } from './CaptureView.tsx';
import { contents } from './page-data.ts';
import { StepBody } from './StepBody.tsx';

/** Every step, one under another. Only a printer shows it. */
export const Handout = memo(function Handout({ steps }: { steps: SharedStep[] }): ReactNode {
  return (
    <div className="handout">
      <header>
        <h1 className="wrapped">
          <SafeText text={contents.title} />
        </h1>
        <p className="dim">Recorded with Porthole, {recordedWhen()}</p>
      </header>
      {steps.map((step, index) => (
        <article key={index} data-kind={step.kind}>
          <StepHeading title={`${index + 1}. ${step.title}`} note={step.note} />
          {step.kind !== 'slide' && <StepBody step={step} printed />}
        </article>
      ))}
    </div>
  );
});
