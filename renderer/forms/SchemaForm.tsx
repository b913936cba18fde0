import './forms.css';
import { type ReactNode, useEffect, useId, useMemo, useRef } from 'react';
import { type Draft, readForm, rootDraft, shapeOf } from './draft.ts';
import { FormContext } from './field-props.ts';
import { Complaint, Control } from './fields.tsx';
import { useWarnings } from './use-warnings.ts';

interface Props {
  /** A JSON Schema of an object, as text. */
  schema: string;
  draft: Draft | undefined;
  onChange: (draft: Draft | undefined) => void;
  /** Set it once the user has tried to send a form that has faults. A count of tries shows the first fault at each. */
  showFaults?: boolean | number;
  onSubmit?: () => void;
}

export function SchemaForm({ schema, draft, onChange, showFaults, onSubmit }: Props): ReactNode {
  const id = useId();
  const shape = shapeOf(schema);
  const { json, faults } = useMemo(() => readForm(schema, draft), [schema, draft]);
  const violations = useWarnings(schema, draft && json);
  // An empty field tells of that itself, once the user has tried to send the form.
  const warnings = faults.size > 0 ? violations.filter(({ message }) => !message.startsWith('lacks')) : violations;
  const form = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (showFaults) form.current?.querySelector('[role=alert]')?.parentElement?.scrollIntoView({ block: 'nearest' });
  }, [showFaults]);
  return (
    <FormContext value={{ faults: showFaults ? faults : undefined, warnings, onSubmit }}>
      <div ref={form} className="stack schema-form">
        <Control id={id} shape={shape} draft={rootDraft(shape, draft)} required at="" label="" onChange={onChange} />
        <Complaint at="" label="" />
      </div>
    </FormContext>
  );
}
