import type { ReactNode } from 'react';
import { JsonNode } from '../../shared/json.ts';
import { plainResultOf } from '../../shared/capture/plain-parts.ts';
import { listOf, type PlainPart } from '../../shared/plain-result.ts';
import type { SharedStep } from '../../shared/shared-page.ts';
import { ContentView } from '../content/ContentView.tsx';
import { isAboutLeaks, OutcomeNotes, PlainResult, StepRequest, Verdict } from '../scripts/step-views.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { bodies, CAPTURE_ID, entries } from './page-data.ts';
import { RecordedAppView } from './RecordedAppView.tsx';

/** About one sheet of paper. */
const MOST_PRINTED = { lines: 40, characters: 3000 };

function shortened(part: PlainPart): PlainPart {
  if (part.type !== 'text') return part;
  const start = part.text.slice(0, MOST_PRINTED.characters).split('\n', MOST_PRINTED.lines).join('\n');
  return start === part.text ? part : { ...part, text: `${start}\n… The rest is shown on screen.` };
}

interface Props {
  step: SharedStep;
  /** All is laid out at once, and nothing needs a click. */
  printed?: boolean;
}

function Result({ step: { kind, app, outcome }, printed }: Props): ReactNode {
  const entry = outcome?.response === undefined ? undefined : entries.index.positionOf(outcome.response);
  if (!outcome || entry === undefined) return null;
  const { path = ['result'], subject } = outcome;
  const result = bodies.line(entry).get('message', ...path) ?? JsonNode.of('{}');
  const method = kind === 'request' ? subject : '';
  return (
    <>
      {typeof app === 'string' && (
        <p className="warning wrapped">
          This step's App cannot be shown. <SafeText text={app} />
        </p>
      )}
      {typeof app === 'object' &&
        (printed ? (
          <p className="dim">This step has an App, which runs on screen.</p>
        ) : (
          <RecordedAppView app={app} toolArguments={outcome.arguments} result={result.raw} />
        ))}
      {printed || listOf(method) ? (
        <PlainResult parts={plainResultOf(method, result).map((part) => (printed ? shortened(part) : part))} />
      ) : (
        <ContentView captureId={CAPTURE_ID} entry={entry} path={path} />
      )}
    </>
  );
}

/** What a step sent, beside what came of it. */
export function StepBody({ step, printed }: Props): ReactNode {
  const { outcome } = step;
  return (
    <div className="grow page-step" data-app={typeof step.app === 'object'}>
      <StepRequest step={step} sent={outcome ?? { subject: step.subject, arguments: '{}' }} />
      <section className="stack" aria-label="Result" tabIndex={0}>
        <h2 className="dim">Result {outcome && <Verdict outcome={outcome} />}</h2>
        {outcome ? (
          <OutcomeNotes
            outcome={outcome}
            showsLeaks={isAboutLeaks(step)}
            aboveResult={outcome.response !== undefined}
          />
        ) : (
          <p className="dim">This step was not recorded.</p>
        )}
        <Guarded>
          <Result step={step} printed={printed} />
        </Guarded>
      </section>
    </div>
  );
}
