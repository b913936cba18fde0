import { type ReactNode, useState } from 'react';
import type { LeastQuestion } from '../../shared/undo.ts';
import { ask } from '../bridge.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { ChangeList } from './ChangeList.tsx';
import { saveDraft } from './draft-store.ts';

interface Answer {
  choice: '' | 'pass' | 'type' | 'leave out';
  typed: string;
}

const UNANSWERED: Answer = { choice: '', typed: '' };

function asSent([name, { choice, typed }]: [string, Answer]): [string, string | null][] {
  if (choice === 'pass') return [[name, `\${env:${name}}`]];
  if (choice === 'leave out') return [[name, null]];
  return choice === 'type' && typed !== '' ? [[name, typed]] : [];
}

interface QuestionProps {
  question: LeastQuestion;
  answer: Answer;
  onChange: (answer: Answer) => void;
}

function Question({ question: { name, isSet }, answer, onChange }: QuestionProps): ReactNode {
  return (
    <div className="stack">
      <p className="wrapped">
        It needs{' '}
        <code>
          <SafeText text={name} />
        </code>
        , and worked with a decoy.{' '}
        {isSet ? 'You have not chosen to give it your real one.' : 'You have no such variable to pass on.'}
      </p>
      <div className="row">
        <select
          aria-label={`What it gets for ${name}`}
          value={answer.choice}
          onChange={({ target }) => onChange({ ...answer, choice: target.value as Answer['choice'] })}
        >
          <option value="" disabled>
            Choose…
          </option>
          {isSet && <option value="pass">Pass my real one</option>}
          <option value="type">Type a value</option>
          <option value="leave out">Leave it out, though it may fail</option>
        </select>
        {answer.choice === 'type' && (
          <input
            type="password"
            aria-label={`Value of ${name}`}
            value={answer.typed}
            onChange={({ target }) => onChange({ ...answer, typed: target.value })}
          />
        )}
      </div>
    </div>
  );
}

interface Props {
  serverId: string;
  onClose: () => void;
  onApplied: () => void;
}

/** Shows what the least environment of the last audit would change, asks about its decoys, and applies it. */
export function LeastEnvironmentDialog({ serverId, onClose, onApplied }: Props): ReactNode {
  const [given, setGiven] = useState<ReadonlyMap<string, Answer>>(new Map());
  const answers = [...given].flatMap(asSent);
  const { value, problem } = useLoaded(JSON.stringify(answers), async () => {
    await saveDraft(serverId);
    return ask('previewLeastEnvironment', { serverId, answers });
  });
  return (
    <ConfirmDialog
      title="Give it only the least environment?"
      confirm="Apply"
      disabled={!value || answers.length < value.questions.length}
      onClose={onClose}
      onConfirm={() => void act('giveLeastEnvironment', { serverId, answers }).then(onApplied)}
    >
      {problem && <ProblemView problem={problem} />}
      {value?.questions.map((question) => (
        <Question
          key={question.name}
          question={question}
          answer={given.get(question.name) ?? UNANSWERED}
          onChange={(answer) => setGiven(new Map(given).set(question.name, answer))}
        />
      ))}
      {value && <ChangeList changes={value.changes} />}
      <p className="dim">
        Only the calls that succeeded in the search were checked, and others may need more. Values that you typed are
        switched off and kept, and “Undo changes…” goes back.
      </p>
    </ConfirmDialog>
  );
}
