import type { MouseEvent, ReactNode } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { JsonNode } from '../../shared/json.ts';
import type { ShownQuestion } from '../../shared/questions.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { markAnswered } from './questions-store.ts';

export interface AnswerProps {
  about: { serverId: string; id: number };
  question: ShownQuestion;
  params: JsonNode;
  onLater: () => void;
  /** Sends the answer. If it is refused, the dialog stays open with the `refusal`. */
  onAccept: (json?: string) => void;
  refusal: Problem | undefined;
}

/** Takes the dialog's first focus, so that a key meant for something else answers nothing. */
export function Message({ params }: { params: JsonNode }): ReactNode {
  return (
    <p className="wrapped question-text" tabIndex={0}>
      <SafeText text={clip(params.get('message')?.string ?? 'The server gives no reason.', 10_000)} />
    </p>
  );
}

/** The second half of a double click would land on the next question. */
function ignoreSecondClick(event: MouseEvent): void {
  if (event.detail > 1) event.stopPropagation();
}

export function Buttons(props: AnswerProps & { children: ReactNode }): ReactNode {
  const { about, question, onLater, refusal, children } = props;
  const refuse = (action: 'decline' | 'cancel', label: string, title: string): ReactNode => (
    <button
      type="button"
      title={title}
      onClick={() => {
        markAnswered(about.id);
        void act('refuseQuestion', { ...about, action });
      }}
    >
      {label}
    </button>
  );
  return (
    <>
      {refusal && <ProblemView problem={refusal} />}
      <div className="row wraps dialog-buttons" onClickCapture={ignoreSecondClick}>
        <button type="button" title="The server goes on waiting (Esc)" onClick={onLater}>
          Later
        </button>
        <span className="grow" />
        {question.kind === 'sampling' ? (
          refuse('decline', 'Reject', 'Answers with the error -1')
        ) : (
          <>
            {refuse('cancel', 'Cancel', 'Tells the server that you made no choice')}
            {refuse('decline', 'Decline', 'Tells the server that you refuse')}
          </>
        )}
        {children}
      </div>
    </>
  );
}
