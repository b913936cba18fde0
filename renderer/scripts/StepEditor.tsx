// A step's fields. Each is written to the file when it loses the focus, or goes with its page or the window.
import { type ReactNode, type Ref, useEffect, useEffectEvent, useId, useRef, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { indentJson, jsonObject, jsonObjectProblem } from '../../shared/json.ts';
import type { ScriptEdit } from '../../shared/requests/scripts.ts';
import type { Expectations, Step } from '../../shared/scripts.ts';
import { ask } from '../bridge.ts';
import { useChangeCount, useLoaded } from '../ui/hooks.ts';
import { editScript, useScripts } from './scripts-store.ts';

type Changes = Extract<ScriptEdit, { action: 'change' }>['changes'];
type Refusal = Pick<Problem, 'message'> | undefined;

const SUBJECT_LABELS = {
  call: 'Tool',
  read: 'Resource',
  prompt: 'Prompt',
  request: 'Method',
  ask: 'Ask the model',
  app: "The App's tool",
};

interface FieldProps {
  label: string;
  value: string;
  save: (text: string) => Promise<Refusal> | Refusal;
  multiline?: boolean;
  mono?: boolean;
  placeholder?: string;
  ref?: Ref<HTMLTextAreaElement>;
}

function Field({ label, value, save, multiline, mono, placeholder, ref }: FieldProps): ReactNode {
  const id = useId();
  const [refusal, setRefusal] = useState<Refusal>();
  const [typed, setTyped] = useState<string>();
  const unsaved = useRef<string>(undefined);

  async function commit(text: string): Promise<void> {
    unsaved.current = undefined;
    const refused = text === value ? undefined : await save(text);
    setRefusal(refused);
    if (!refused) setTyped((latest) => (latest === text ? undefined : latest));
  }

  const leave = useEffectEvent(() => unsaved.current !== undefined && void commit(unsaved.current));
  useEffect(() => {
    const onUnload = (): unknown => leave();
    window.addEventListener('beforeunload', onUnload);
    return () => {
      window.removeEventListener('beforeunload', onUnload);
      leave();
    };
  }, []);

  return (
    <div>
      <label htmlFor={id}>{label}</label>
      <textarea
        id={id}
        ref={ref}
        className={mono ? 'mono' : undefined}
        rows={1}
        value={typed ?? value}
        placeholder={placeholder}
        aria-invalid={refusal !== undefined}
        onChange={({ target }) => setTyped((unsaved.current = target.value))}
        onBlur={({ target }) => void commit(target.value)}
        onKeyDown={(event) => {
          if (multiline || event.key !== 'Enter' || event.ctrlKey || event.metaKey) return;
          event.preventDefault();
          void commit(event.currentTarget.value);
        }}
      />
      {refusal && (
        <p className="error wrapped" role="alert">
          Not saved. {refusal.message}
        </p>
      )}
    </div>
  );
}

const valuesJson = ({ values = {} }: Expectations): string => jsonObject(Object.entries(values));

/** As the file has them. `values` is JSON. */
function expectJson(
  { error, contains, within, leaks }: Omit<Expectations, 'within'> & { within?: number | string },
  values: string,
): string {
  const members = Object.entries({
    error: error || undefined,
    contains: contains?.length ? contains : undefined,
    within,
    leaks,
  });
  return jsonObject([
    ...members.flatMap(([name, value]) => (value === undefined ? [] : [[name, JSON.stringify(value)] as const])),
    ...(/^\s*(\{\s*\})?\s*$/.test(values) ? [] : [['values', values] as const]),
  ]);
}

function ExpectFields({
  expect,
  change,
}: {
  expect: Expectations;
  change: (changes: Changes) => Promise<Refusal>;
}): ReactNode {
  const save = (changes: Partial<Parameters<typeof expectJson>[0]>, values = valuesJson(expect)): Promise<Refusal> =>
    change({ expect: expectJson({ ...expect, ...changes }, values) });
  return (
    <>
      <h3>Expect</h3>
      <div className="row wraps">
        <label className="row">
          <input
            type="checkbox"
            checked={Boolean(expect.error)}
            onChange={({ target }) => void save({ error: target.checked })}
          />
          An error
        </label>
        <label className="row">
          <input
            type="checkbox"
            checked={expect.leaks !== undefined}
            onChange={({ target }) => void save({ leaks: target.checked ? [] : undefined })}
          />
          {expect.leaks?.length ? `Leaks of ${expect.leaks.join(', ')}` : 'No leak'}
        </label>
      </div>
      <Field
        label="Texts that the result contains, one a line"
        multiline
        value={expect.contains?.join('\n') ?? ''}
        save={(text) => save({ contains: text.split('\n').filter(Boolean) })}
      />
      <Field
        label="Values, by path"
        multiline
        mono
        placeholder={'{"structuredContent.total": 3}'}
        value={expect.values ? indentJson(valuesJson(expect)) : ''}
        save={(text) => {
          const fault = text.trim() && jsonObjectProblem(text);
          return fault ? { message: `This ${fault}.` } : save({}, text);
        }}
      />
      <Field
        label="Longest wait, in milliseconds"
        value={String(expect.within ?? '')}
        save={(text) => save({ within: /^\s*\d+\s*$/.test(text) ? Number(text) : text.trim() || undefined })}
      />
    </>
  );
}

/** Types the reference at the caret, as a value of its own unless the caret is inside a string. */
function insertReference(box: HTMLTextAreaElement, reference: string): void {
  const quotes = box.value.slice(0, box.selectionStart).replace(/\\./g, '').split('"').length - 1;
  const json = JSON.stringify(reference);
  box.focus();
  // Unlike a change of the value, this can be undone.
  document.execCommand('insertText', false, quotes % 2 === 1 ? json.slice(1, -1) : json);
}

export function StepEditor({ scriptId, step, index }: { scriptId: string; step: Step; index: number }): ReactNode {
  const box = useRef<HTMLTextAreaElement>(null);
  const titleBox = useRef<HTMLTextAreaElement>(null);
  const wantsTitle = useScripts((state) => state.wantsTitle);
  useEffect(() => {
    if (!wantsTitle) return;
    titleBox.current?.focus();
    titleBox.current?.select();
    useScripts.setState({ wantsTitle: false });
  }, [wantsTitle]);
  const offered =
    useLoaded(`${step.key} ${useChangeCount('scriptRunChanged')}`, () =>
      ask('listOfferedValues', { scriptId, key: step.key }),
    ).value ?? [];
  const change = (changes: Changes): Promise<Refusal> => editScript(scriptId, { action: 'change', index, changes });
  const words = (
    <>
      <Field label="Title" ref={titleBox} value={step.title} save={(title) => change({ title })} />
      <Field
        label="Note"
        multiline
        placeholder="Shown under the title while presenting"
        value={step.note ?? ''}
        save={(note) => change({ note })}
      />
      <Field
        label="Speaker notes"
        multiline
        placeholder="Never shown to the audience"
        value={step.speakerNotes ?? ''}
        save={(speakerNotes) => change({ speakerNotes })}
      />
    </>
  );
  if (step.kind === 'slide') return <div className="scrolls stack script-fields">{words}</div>;
  return (
    <div className="scrolls stack script-fields">
      {words}
      <Field label={SUBJECT_LABELS[step.kind]} mono value={step.subject} save={(subject) => change({ subject })} />
      {step.kind === 'ask' && (
        <p className="dim wrapped">
          It has to call {step.tool} with these arguments in {step.atLeast ?? step.tries ?? 1} of {step.tries ?? 1}{' '}
          tries. Change <code>tool</code>, <code>tries</code> and <code>atLeast</code> in the file.
        </p>
      )}
      {step.kind !== 'read' && (
        <Field
          label="Arguments"
          multiline
          mono
          ref={box}
          value={indentJson(step.arguments)}
          save={(json) => change({ arguments: json })}
        />
      )}
      {step.meta !== undefined && (
        <Field label="_meta" multiline mono value={indentJson(step.meta)} save={(meta) => change({ meta })} />
      )}
      {step.kind !== 'read' && index > 0 && (
        <select
          aria-label="Insert a value from an earlier result"
          value=""
          disabled={offered.length === 0}
          onChange={({ target }) => box.current && insertReference(box.current, target.value)}
        >
          <option value="">
            {offered.length > 0
              ? 'Insert a value from an earlier result…'
              : 'Run an earlier step to use its values here'}
          </option>
          {offered.map(({ reference, preview }) => (
            <option key={reference} value={reference}>
              {reference.slice('${step:'.length, -1)} = {preview}
            </option>
          ))}
        </select>
      )}
      <Field label="Id, for later steps to use its result" mono value={step.id ?? ''} save={(id) => change({ id })} />
      <ExpectFields expect={step.expect} change={change} />
    </div>
  );
}
