import { type KeyboardEvent, type ReactNode, useId } from 'react';
import { clip } from '../../shared/format.ts';
import { JsonNode } from '../../shared/json.ts';
import type { Field } from '../../shared/tool-arguments.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { blankValue, type FieldValue } from './form-model.ts';

interface Props {
  field: Field;
  value: FieldValue | undefined;
  fault: string | undefined;
  onChange: (value: FieldValue | undefined) => void;
  onRun: () => void;
}

function describe({ type, accepts, choices, constraints, required }: Field): string {
  const kind =
    type === 'choice'
      ? `one of ${choices.length}`
      : type === 'json'
        ? `${accepts.join(' or ') || 'any'}, as JSON`
        : type;
  return [kind, ...constraints, required && 'required'].filter(Boolean).join(', ');
}

function emptyMeaning(field: Field): string {
  const sent = blankValue(field);
  if (sent !== undefined) return sent === '""' ? '' : sent;
  return field.required
    ? ''
    : `not sent${field.defaultValue ? `; the default is ${clip(field.defaultValue, 80)}` : ''}`;
}

function Control({ id, field, value, fault, onChange, onRun }: Props & { id: string }): ReactNode {
  const common = { id, className: 'mono', 'aria-invalid': fault !== undefined };
  const text = value?.text ?? '';
  if (field.type === 'boolean' && field.required && ['', 'true', 'false'].includes(text)) {
    return (
      <input
        id={id}
        type="checkbox"
        checked={(text || blankValue(field)) === 'true'}
        onChange={({ target }) => onChange({ text: String(target.checked), raw: true })}
      />
    );
  }
  if (field.type === 'choice' || field.type === 'boolean') {
    const choices = new Set([
      ...(field.type === 'boolean' ? ['true', 'false'] : field.choices),
      ...(text ? [text] : []),
    ]);
    return (
      <select
        {...common}
        value={text}
        onChange={({ target }) => onChange(target.value ? { text: target.value, raw: true } : undefined)}
      >
        <option value="">{emptyMeaning(field)}</option>
        {Array.from(choices, (choice) => (
          <option key={choice} value={choice}>
            {clip(JsonNode.of(choice).string || choice, 200)}
          </option>
        ))}
      </select>
    );
  }
  const onKeyDown = (event: KeyboardEvent): void => {
    if (
      event.key !== 'Enter' ||
      event.shiftKey ||
      event.ctrlKey ||
      event.metaKey ||
      event.nativeEvent.isComposing ||
      field.type === 'json'
    )
      return;
    event.preventDefault();
    onRun();
  };
  return (
    <textarea
      {...common}
      rows={1}
      placeholder={emptyMeaning(field)}
      value={text}
      onKeyDown={onKeyDown}
      onChange={({ target }) => onChange({ text: target.value, raw: target.value !== '' && value?.raw === true })}
    />
  );
}

export function ArgumentField(props: Props): ReactNode {
  const { field, value, fault, onChange } = props;
  const id = useId();
  // Typing cannot tell these apart from the word "null" or from sending nothing.
  const specials = [field.nullable && 'null', field.type === 'string' && !field.required && '""'].filter(
    (json) => json !== false,
  );
  return (
    <div className="argument">
      <div className="row">
        <label htmlFor={id} className="mono">
          <SafeText text={clip(field.name, 200)} />
        </label>
        <span className="dim clipped grow">{value?.raw && field.type === 'string' ? 'as JSON' : describe(field)}</span>
        {specials.map((json) => {
          const on = value?.raw === true && value.text === json;
          return (
            <button
              key={json}
              type="button"
              className="chip mono"
              aria-pressed={on}
              title={json === 'null' ? 'Send null' : 'Send an empty string'}
              onClick={() => onChange(on ? undefined : { text: json, raw: true })}
            >
              {json}
            </button>
          );
        })}
      </div>
      <Control id={id} {...props} />
      {fault && (
        <p className="error" role="alert">
          {field.name} {fault}
        </p>
      )}
      {field.description && (
        <p className="dim wrapped argument-help">
          <SafeText text={clip(field.description, 2000)} />
        </p>
      )}
    </div>
  );
}
