import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { numberOrText } from '../../shared/defaults.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { applyChange, type Draft, editDraft } from './draft-store.ts';
import type { OptionSpec } from './option-specs.ts';

interface RowProps {
  /** The option's name in the docs and in errors. */
  name: string;
  label: string;
  help: ReactNode;
  faults?: string[];
  unused?: string;
  children: ReactNode;
}

export function Faults({ faults }: { faults: string[] }): ReactNode {
  return [...new Set(faults)].map((fault) => (
    <p key={fault} className="error wrapped" role="alert">
      <SafeText text={fault} />
    </p>
  ));
}

export function OptionRow({ name, label, help, faults = [], unused, children }: RowProps): ReactNode {
  return (
    <div className="option" role="group" aria-label={name}>
      <div className="option-label">
        <label htmlFor={`option-${name}`}>{label}</label>
        <code className="dim clipped" title={name}>
          {name.split('.').at(-1)}
        </code>
      </div>
      <div className="stack option-control">
        {children}
        <Faults faults={faults} />
      </div>
      <div className="option-help">
        <p className="dim">{help}</p>
        {unused && <p className="warning">{unused}</p>}
      </div>
    </div>
  );
}

export function BrowseButton({
  kind,
  onChoose,
}: {
  kind: 'file' | 'folder';
  onChoose: (path: string) => void;
}): ReactNode {
  return (
    <button type="button" onClick={() => void act('choosePath', { kind }).then((path) => path && onChoose(path))}>
      Browse…
    </button>
  );
}

interface FieldProps {
  name: string;
  spec: Omit<OptionSpec, 'key'>;
  value: string;
  faults: string[];
  /** `complete` is false while the user is typing. */
  onChange: (text: string, complete: boolean) => void;
  unused?: string;
  children?: ReactNode;
}

export function OptionField({ name, spec, value, faults, onChange, unused, children }: FieldProps): ReactNode {
  const { label, help, fallback, unit, choices, browse, secret } = spec;
  const common = { id: `option-${name}`, 'aria-invalid': faults.length > 0 };
  return (
    <OptionRow
      name={name}
      label={label}
      help={unit === undefined ? help : `${help} Default ${fallback}.`}
      faults={faults}
      unused={unused}
    >
      <div className="row">
        {choices ? (
          <select
            {...common}
            value={choices.some(([choice]) => choice === value) ? value : ''}
            onChange={({ target }) => onChange(target.value, true)}
          >
            <option value="">{fallback} (default)</option>
            {choices.map(([choice, text]) => (
              <option key={choice} value={choice}>
                {text}
              </option>
            ))}
          </select>
        ) : (
          <input
            {...common}
            className="mono"
            type={secret && !value.startsWith('${') ? 'password' : 'text'}
            placeholder={fallback}
            value={value}
            onChange={({ target }) => onChange(target.value, false)}
          />
        )}
        {unit && <span className="dim">{unit}</span>}
        {browse && <BrowseButton kind={browse} onChoose={(path) => onChange(path, true)} />}
      </div>
      {children}
    </OptionRow>
  );
}

export function Option({
  spec,
  draft,
  ...more
}: { spec: OptionSpec; draft: Draft } & Pick<FieldProps, 'unused' | 'children'>): ReactNode {
  const { key, unit } = spec;
  const required = key === 'command' || key === 'endpoint';
  const read = (text: string): string | number | undefined =>
    text === '' && !required ? undefined : unit === undefined || /^0\d|\s/.test(text) ? text : numberOrText(text);
  return (
    <OptionField
      {...more}
      name={key}
      spec={spec}
      value={String(draft.profile[key] ?? '')}
      faults={draft.faultsOf(key)}
      onChange={(text, complete) => (complete ? applyChange : editDraft)(draft.profile.id, { [key]: read(text) })}
    />
  );
}

export function OptionSwitch({
  on,
  onChange,
  ...row
}: Omit<RowProps, 'children'> & { on: boolean; onChange: (on: boolean) => void }): ReactNode {
  return (
    <OptionRow {...row}>
      <div className="list-add">
        <input
          id={`option-${row.name}`}
          type="checkbox"
          checked={on}
          onChange={({ target }) => onChange(target.checked)}
        />
      </div>
    </OptionRow>
  );
}

interface ListProps<Item> {
  noun: string;
  items: Item[];
  blank: Item;
  /** `complete` is false while the user is typing. */
  onChange: (items: Item[], complete: boolean) => void;
  renderItem: (item: Item, label: string, replace: (item: Item, complete?: boolean) => void) => ReactNode;
}

export function ListEditor<Item>({ noun, items, blank, onChange, renderItem }: ListProps<Item>): ReactNode {
  return (
    <>
      {items.map((item, index) => (
        <div key={index} className="row">
          {renderItem(item, `${noun} ${index + 1}`, (next, complete = false) =>
            onChange(items.with(index, next), complete),
          )}
          <IconButton
            label={`Remove ${noun} ${index + 1}`}
            Icon={X}
            onClick={() => onChange(items.toSpliced(index, 1), true)}
          />
        </div>
      ))}
      <div className="list-add">
        <button
          type="button"
          className="link"
          onClick={({ currentTarget }) => {
            onChange([...items, blank], false);
            setTimeout(() =>
              currentTarget.parentElement?.previousElementSibling
                ?.querySelector<HTMLElement>('input, textarea')
                ?.focus(),
            );
          }}
        >
          + Add {noun}
        </button>
      </div>
    </>
  );
}

/** A box that keeps line breaks, which an `input` would drop from a pasted key. */
export function ValueBox({
  label,
  value,
  placeholder,
  onChange,
}: {
  label: string;
  value: string;
  placeholder?: string;
  onChange: (value: string) => void;
}): ReactNode {
  return (
    <textarea
      className="mono"
      rows={1}
      aria-label={label}
      placeholder={placeholder}
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onKeyDown={(event) => {
        if (event.key !== 'Enter' || event.shiftKey) return;
        event.preventDefault();
        event.currentTarget.dispatchEvent(new FocusEvent('focusout', { bubbles: true }));
      }}
    />
  );
}

export function PairEditor<Pair extends { name: string; value: string | null; keptValue?: string }>(
  props: Pick<ListProps<Pair>, 'noun' | 'items' | 'blank' | 'onChange'>,
): ReactNode {
  return (
    <ListEditor
      {...props}
      renderItem={(pair, label, replace) => (
        <>
          <input
            className="mono pair-name"
            aria-label={`Name of ${label}`}
            placeholder="name"
            value={pair.name}
            onChange={({ target }) => replace({ ...pair, name: target.value })}
          />
          {pair.keptValue === undefined ? (
            <ValueBox
              label={`Value of ${label}`}
              placeholder={pair.value === null ? 'withheld' : 'value, or ${env:NAME}'}
              value={pair.value ?? ''}
              onChange={(value) => replace({ ...pair, value })}
            />
          ) : (
            <button
              type="button"
              className="link switch-on"
              aria-label={`Switch on ${label}`}
              title={`Switched off, keeping ${pair.keptValue}`}
              onClick={() => replace({ ...pair, value: pair.keptValue, keptValue: undefined }, true)}
            >
              Switched off. Switch on
            </button>
          )}
        </>
      )}
    />
  );
}
