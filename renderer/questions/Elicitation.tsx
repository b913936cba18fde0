import { type ReactNode, useState } from 'react';
import { BROKEN_JSON } from '../../shared/tool-arguments.ts';
import { type Draft, defaultsOf, readForm } from '../forms/draft.ts';
import { SchemaForm } from '../forms/SchemaForm.tsx';
import { hasModifier, MODIFIER } from '../ui/keys.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { type AnswerProps, Buttons, Message } from './parts.tsx';
import { useKept } from './questions-store.ts';

export function FormAnswer(props: AnswerProps): ReactNode {
  const { about, params } = props;
  const schema = params.get('requestedSchema')?.raw ?? '{}';
  const wording = `${about.serverId} ${params.get('message')?.raw} ${schema}`;
  const [draft, setDraft] = useKept<Draft | undefined>(about.id, () => defaultsOf(schema), wording);
  const [refused, setRefused] = useState<string>();
  const { json, faults } = readForm(schema, draft);
  const send = (): void => props.onAccept(json);
  const submit = async (): Promise<void> => {
    const judged = faults.size === 0 && (await act('validateJson', { schema, json }));
    if (faults.size > 0 || (judged && judged.violations.length > 0)) setRefused(json);
    else send();
  };
  return (
    <>
      <div
        className="stack question-body"
        onKeyDown={(event) => event.key === 'Enter' && hasModifier(event) && void submit()}
      >
        <Message params={params} />
        <SchemaForm
          schema={schema}
          draft={draft}
          onChange={setDraft}
          showFaults={refused !== undefined}
          onSubmit={() => void submit()}
        />
      </div>
      <Buttons {...props}>
        {refused === json && ![...faults.values()].includes(BROKEN_JSON) && (
          <button type="button" title="Send it with its faults, to see what the server does" onClick={send}>
            Send anyway
          </button>
        )}
        <button type="button" className="primary" data-keys={`${MODIFIER} ↵`} onClick={() => void submit()}>
          Accept
        </button>
      </Buttons>
    </>
  );
}

export function PageAnswer(props: AnswerProps): ReactNode {
  const { about, params, question } = props;
  const { url = '', host, warning, awaited } = question.page ?? {};
  const [opened, setOpened] = useKept(about.id, () => false);
  const accept = (): void => props.onAccept();
  const open = async (): Promise<void> => {
    if (!(await act('openQuestionPage', about))) return;
    if (awaited) setOpened(true);
    else accept();
  };
  return (
    <>
      <div className="stack question-body">
        <Message params={params} />
        {host && (
          <p className="wrapped">
            The page is on{' '}
            <strong>
              <SafeText text={host} />
            </strong>
          </p>
        )}
        <code className="wrapped question-url">
          <SafeText text={url} />
        </code>
        {warning && (
          <p className="warning wrapped" role="alert">
            <SafeText text={warning} />
          </p>
        )}
        {opened && <p role="status">It is open in your browser. Continue once you are done there.</p>}
      </div>
      <Buttons {...props}>
        <button type="button" className={opened ? 'primary' : undefined} onClick={accept}>
          {opened ? 'Continue' : 'Accept unopened'}
        </button>
        {host && !opened && (
          <button type="button" className="primary" onClick={() => void open()}>
            Open in browser
          </button>
        )}
      </Buttons>
    </>
  );
}
