import type { ReactNode } from 'react';
import { indentJson, JsonNode, tryParseJson } from '../../shared/json.ts';
import { type Draft, draftFrom, isBlank, readValue } from './draft.ts';
import type { FieldProps } from './field-props.ts';

const EMPTY_VALUES = new Map([
  ['string', '""'],
  ['array', '[]'],
  ['object', '{}'],
]);

/** What typing cannot say: null rather than the word, empty rather than absent, or a value of another type. */
export function SendAs({
  shape,
  draft,
  required,
  label,
  onChange,
  inList,
}: FieldProps & { inList: boolean }): ReactNode {
  const empty = EMPTY_VALUES.get(shape.kind);
  let mode = 'value';
  if (draft?.kind === 'omitted' || (draft?.kind === 'json' && shape.kind !== 'json')) mode = draft.kind;
  else if (draft?.kind === 'picked' && ['null', empty].includes(draft.json)) mode = draft.json;

  function convert(to: string): Draft | undefined {
    if (to === 'omitted') return required ? { kind: 'omitted' } : undefined;
    if (to === 'json')
      return { kind: 'json', text: isBlank(draft) ? '' : indentJson(readValue(shape, draft, required).json ?? '') };
    if (to !== 'value') return { kind: 'picked', json: to };
    if (draft?.kind !== 'json' || draft.text.trim() === '') return undefined;
    const held = tryParseJson(draft.text) === undefined ? draft : draftFrom(shape, JsonNode.of(draft.text), 1);
    const typed = ['string', 'number', 'integer'].includes(shape.kind);
    return held.kind === 'json' && typed ? { kind: 'text', text: draft.text } : held;
  }

  return (
    <select
      className="send-as"
      aria-label={`How to send ${label}`}
      title="How to send it"
      data-plain={mode === 'value'}
      value={mode}
      onChange={({ target }) => onChange(convert(target.value))}
    >
      <option value="value">value</option>
      {!inList && <option value="omitted">not sent</option>}
      <option value="null">null</option>
      {empty && <option value={empty}>empty</option>}
      {shape.kind !== 'json' && <option value="json">JSON</option>}
    </select>
  );
}
