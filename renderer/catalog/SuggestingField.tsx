// A text field that offers the server's completions while it has the focus.
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useId, useState } from 'react';
import type { Completions } from '../../shared/catalog.ts';
import type { Problem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import { isPasswordField } from '../../shared/tool-arguments.ts';
import { problemOf } from '../bridge.ts';
import { hasModifier } from '../ui/keys.ts';
import { SafeText } from '../ui/SafeText.tsx';
import type { TextField } from './items.ts';

const TYPING_PAUSE = 30;

interface Props {
  field: TextField;
  value: string;
  missing: boolean;
  /** Absent where the server offers none. */
  complete?: () => Promise<Completions>;
  onChange: (value: string) => void;
  onSubmit: () => void;
}

function useCompletions(
  wanted: boolean,
  value: string,
  complete: Props['complete'],
): Partial<Completions> & { problem?: Problem } {
  const [outcome, setOutcome] = useState<Partial<Completions> & { problem?: Problem }>({});
  const start = useEffectEvent((_value: string) => complete?.() ?? Promise.resolve({}));
  useEffect(() => {
    if (!wanted) return undefined;
    let current = true;
    const load = (): void =>
      void start(value)
        .catch((error: unknown) => ({ problem: problemOf(error) }))
        .then((next) => current && setOutcome(next));
    const timer = setTimeout(load, value === '' ? 0 : TYPING_PAUSE);
    return () => {
      current = false;
      clearTimeout(timer);
    };
  }, [wanted, value]);
  return wanted ? outcome : {};
}

const showPopover = (element: HTMLElement | null): void => element?.showPopover();
const keepInView = (element: HTMLElement | null): void => element?.scrollIntoView({ block: 'nearest' });

export function SuggestingField({ field, value, missing, complete, onChange, onSubmit }: Props): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  const [active, setActive] = useState(-1);
  const { values: offered = [], more, problem } = useCompletions(open && complete !== undefined, value, complete);
  const values = offered.length === 1 && offered[0] === value ? [] : offered;
  const edit = (text: string, stayOpen: boolean): void => {
    onChange(text);
    setActive(-1);
    setOpen(stayOpen);
  };
  // A folder is only a step on the way.
  const pick = (text: string): void => edit(text, text.endsWith('/'));

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.nativeEvent.isComposing || hasModifier(event)) return;
    if (step && values.length > 0)
      setActive((Math.max(active, step === 1 ? -1 : 0) + step + values.length) % values.length);
    else if (step === 1 && complete && !value.includes('\n')) setOpen(true);
    else if (event.key === 'Escape' && values.length > 0) setOpen(false);
    else if (event.key !== 'Enter' || event.shiftKey) return;
    else if (values[active] !== undefined) pick(values[active]);
    else {
      setOpen(false);
      onSubmit();
    }
    event.preventDefault();
  }

  const [Box, kind] = isPasswordField(field.name)
    ? (['input', { type: 'password' }] as const)
    : (['textarea', { rows: 1 }] as const);
  return (
    <div className="field suggesting">
      <div className="row">
        <label htmlFor={id} className="mono clipped">
          <SafeText text={clip(field.name, 200)} />
        </label>
        {field.required && <span className="dim">required</span>}
      </div>
      <Box
        {...kind}
        id={id}
        className="mono"
        spellCheck={false}
        placeholder={field.placeholder ?? (field.required ? undefined : 'not sent')}
        value={value}
        aria-invalid={missing}
        aria-required={field.required}
        aria-describedby={`${id}-notes`}
        aria-autocomplete={complete && 'list'}
        aria-controls={values.length > 0 ? `${id}-list` : undefined}
        aria-activedescendant={values[active] === undefined ? undefined : `${id}-${active}`}
        onChange={({ target }) => edit(target.value, true)}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {values.length > 0 && (
        <div ref={showPopover} popover="manual" className="suggestions" onMouseDown={(event) => event.preventDefault()}>
          <div id={`${id}-list`} role="listbox" aria-label="Suggestions" tabIndex={-1}>
            {values.map((text, index) => (
              <div
                key={index}
                id={`${id}-${index}`}
                ref={index === active ? keepInView : undefined}
                role="option"
                className="mono clipped"
                aria-selected={index === active}
                onClick={() => pick(text)}
              >
                <SafeText text={clip(text, 200)} />
              </div>
            ))}
          </div>
          {more && <p className="dim small">Type on to see the others.</p>}
        </div>
      )}
      <div id={`${id}-notes`} className="field-note wrapped">
        {missing && (
          <p className="error" role="alert">
            This is required.
          </p>
        )}
        {problem && problem.code !== 'cancelled' && (
          <p className="warning">
            <SafeText text={`No suggestions: ${problem.message}`} />
          </p>
        )}
        {field.help && (
          <p className="dim">
            <SafeText text={clip(field.help, 2000)} />
          </p>
        )}
      </div>
    </div>
  );
}
