// The controls that hold one value.
import { type KeyboardEvent, type ReactNode, use, useState } from 'react';
import { clip, formatCount, showControls } from '../../shared/format.ts';
import type { Choice, Shape } from '../../shared/schema/shape.ts';
import { isPasswordField } from '../../shared/tool-arguments.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { blankValue, type Draft } from './draft.ts';
import { type FieldProps, FormContext } from './field-props.ts';

export type ControlProps = FieldProps & { id: string };

const BOOLEANS = ['true', 'false'].map((json) => ({ json, label: json }));
const MOST_TICK_BOXES = 24;
/** A longer list takes the browser too long to build, and nobody could scroll it. */
const MOST_OPTIONS = 300;
const FILLERS = new Map([
  ['date', { label: 'Today', make: () => localTime().slice(0, 10) }],
  ['date-time', { label: 'Now', make: () => `${new Date().toISOString().slice(0, 19)}Z` }],
  ['time', { label: 'Now', make: () => `${new Date().toISOString().slice(11, 19)}Z` }],
  ['uuid', { label: 'New', make: () => crypto.randomUUID() }],
]);

function localTime(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString();
}

/** What is sent while the control is empty. */
export function emptyMeaning({ shape, draft, required }: FieldProps): string {
  if (draft?.kind === 'picked') return draft.json;
  if (draft?.kind === 'omitted') return 'not sent';
  const { defaultValue } = shape;
  const example = shape.keyword('examples')?.items[0];
  const sent = required ? blankValue(shape)?.replace(/^""$/, '') : 'not sent';
  const aside = defaultValue
    ? !required && `the default is ${defaultValue}`
    : example && `such as ${example.string ?? example.raw}`;
  return showControls(clip([sent, aside].filter(Boolean).join('; '), 100));
}

function useControl({ id, at, label }: ControlProps): object {
  const invalid = use(FormContext).faults?.has(at) === true;
  return { id, 'aria-label': label, 'aria-invalid': invalid, 'aria-describedby': `${id}-about`, className: 'mono' };
}

export function TextControl(props: ControlProps): ReactNode {
  const { shape, draft, label, onChange } = props;
  const { onSubmit } = use(FormContext);
  const kind = draft?.kind === 'json' || shape.kind === 'json' ? 'json' : 'text';
  const format = kind === 'text' ? (shape.keyword('format')?.string ?? '') : '';
  const filler = FILLERS.get(format);
  const isHidden = kind === 'text' && isPasswordField(label.replace(/\[\d+\]$/, ''), shape);
  const common = {
    ...useControl(props),
    placeholder: emptyMeaning(props),
    value: draft?.kind === 'text' || draft?.kind === 'json' ? draft.text : '',
    onChange: ({ target }: { target: { value: string } }) => onChange({ kind, text: target.value }),
    onKeyDown(event: KeyboardEvent) {
      const plain = !(event.shiftKey || event.ctrlKey || event.metaKey || event.nativeEvent.isComposing);
      if (event.key !== 'Enter' || !plain || kind === 'json') return;
      event.preventDefault();
      onSubmit?.();
    },
  };
  return (
    <div className="row">
      {isHidden ? <input {...common} type="password" /> : <textarea {...common} rows={1} />}
      {filler && (
        <button
          type="button"
          aria-label={`${filler.label}: ${label}`}
          onClick={() => onChange({ kind, text: filler.make() })}
        >
          {filler.label}
        </button>
      )}
    </div>
  );
}

export function ChoiceControl(props: ControlProps): ReactNode {
  const { shape, draft, label, required, onChange } = props;
  const [sought, setSought] = useState('');
  const common = useControl(props);
  const picked = draft?.kind === 'picked' ? draft.json : '';
  if (shape.kind === 'boolean' && required && draft?.kind !== 'omitted' && picked !== 'null') {
    return (
      <input
        {...common}
        type="checkbox"
        checked={(picked || blankValue(shape)) === 'true'}
        onChange={({ target }) => onChange({ kind: 'picked', json: String(target.checked) })}
      />
    );
  }
  const choices: Choice[] = shape.kind === 'boolean' ? BOOLEANS : shape.choices;
  const isLong = choices.length > MOST_OPTIONS;
  const matches = isLong ? choicesMatching(choices, sought) : choices;
  const shown = matches.slice(0, MOST_OPTIONS);
  const isPicked = ({ json }: Choice): boolean => json === picked;
  if (picked !== '' && !shown.some(isPicked)) shown.push(choices.find(isPicked) ?? { json: picked, label: picked });
  const select = (
    <select
      {...common}
      value={picked}
      onChange={({ target }) => onChange(target.value ? { kind: 'picked', json: target.value } : undefined)}
    >
      <option value="">{emptyMeaning({ ...props, draft: picked ? undefined : draft })}</option>
      {shown.map((choice, index) => (
        <option key={index} value={choice.json}>
          {showControls(clip(choice.label, 200))}
        </option>
      ))}
      {matches.length === 0 && <option disabled>No value matches the search</option>}
      {matches.length > MOST_OPTIONS && (
        <option disabled>{formatCount(matches.length - MOST_OPTIONS)} more: search to narrow the list</option>
      )}
    </select>
  );
  if (!isLong) return select;
  return (
    <div className="row">
      <input
        type="search"
        aria-label={`Search the values of ${label}`}
        placeholder={`Search ${formatCount(choices.length)} values`}
        value={sought}
        onChange={({ target }) => setSought(target.value)}
      />
      {select}
    </div>
  );
}

/** The shortest first, so that a value which is part of many others can still be reached. */
function choicesMatching(choices: Choice[], sought: string): Choice[] {
  const wanted = sought.toLowerCase();
  if (wanted === '') return choices;
  return choices
    .filter(({ label }) => label.toLowerCase().includes(wanted))
    .toSorted((a, b) => a.label.length - b.label.length);
}

/** The values ticked, if the list is one that tick boxes can show: a few choices, each at most once. */
export function ticksOf(shape: Shape, draft: Draft | undefined): string[] | undefined {
  const { choices } = shape.rest;
  if (choices.length === 0 || choices.length > MOST_TICK_BOXES || shape.positions.length > 0) return undefined;
  const ticks = (draft?.kind === 'array' ? draft.items : []).map((item) => (item?.kind === 'picked' ? item.json : ''));
  return choices.filter(({ json }) => ticks.includes(json)).length === ticks.length ? ticks : undefined;
}

export function TickBoxes({ shape, label, ticks, onChange }: FieldProps & { ticks: string[] }): ReactNode {
  const set = (next: string[]): void =>
    onChange({ kind: 'array', items: next.map((json) => ({ kind: 'picked', json })) });
  return (
    <div className="row wraps tick-boxes" role="group" aria-label={label}>
      {shape.rest.choices.map((choice, index) => (
        <label key={index} className="row mono">
          <input
            type="checkbox"
            checked={ticks.includes(choice.json)}
            onChange={({ target }) =>
              set(target.checked ? [...ticks, choice.json] : ticks.filter((json) => json !== choice.json))
            }
          />
          <SafeText text={clip(choice.label, 80)} />
        </label>
      ))}
    </div>
  );
}
