import './forms.css';
import { type ReactNode, useId, useMemo } from 'react';
import { type Draft, readForm, rootDraft, shapeOf } from './draft.ts';
import { FormContext } from './field-props.ts';
import { Complaint, Control } from './fields.tsx';

interface Props {
  /** A JSON Schema of an object, as text. */
  schema: string;
  draft: Draft | undefined;
  onChange: (draft: Draft | undefined) => void;
  /** Set it once the user has tried to send a form that has faults. */
  showFaults?: boolean;
  onSubmit?: () => void;
}

export function SchemaForm({ schema, draft, onChange, showFaults, onSubmit }: Props): ReactNode {
  const id = useId();
  const shape = shapeOf(schema);
  const { faults } = useMemo(() => readForm(schema, draft), [schema, draft]);
  return (
    <FormContext value={{ faults: showFaults ? faults : undefined, onSubmit }}>
      <div className="stack schema-form">
        <Control id={id} shape={shape} draft={rootDraft(shape, draft)} required at="" label="" onChange={onChange} />
        <Complaint at="" label="" />
      </div>
    </FormContext>
  );
}
