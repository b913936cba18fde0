// A field, and the groups that hold more fields.
import { X } from 'lucide-react';
import { type ReactNode, use, useId, useState } from 'react';
import { clip, formatCount, showControls } from '../../shared/format.ts';
import { pointerTo } from '../../shared/schema/references.ts';
import type { Shape, ShapeKind } from '../../shared/schema/shape.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { AddButton } from './AddButton.tsx';
import { ChoiceControl, type ControlProps, emptyMeaning, TextControl, TickBoxes, ticksOf } from './controls.tsx';
import { describeShape, nameBranch } from './describe.ts';
import { type Draft, EMPTY_OBJECT, type Entry, isBlank, isTag, leastPositions, opensUnasked } from './draft.ts';
import { type FieldProps, FormContext } from './field-props.ts';
import { SendAs } from './SendAs.tsx';

const FIELDS_AT_ONCE = 50;

/** Whether the form's first fault lies in a member or an item of what is `at` this place. */
function useBlocksSending(at: string): (key: string | number) => boolean {
  const [firstFault] = use(FormContext).faults?.keys() ?? [];
  return (key) => firstFault !== undefined && `${firstFault}/`.startsWith(`${pointerTo(at, key)}/`);
}

function ShowMore({ left, label, onClick }: { left: number; label: string; onClick: () => void }): ReactNode {
  return <AddButton text={`Show more (${formatCount(left)} left)`} to={label} onClick={onClick} />;
}

function Members({ shape, draft, at, label, inBranch, onChange }: FieldProps): ReactNode {
  const [most, setMost] = useState(FIELDS_AT_ONCE);
  const object = draft?.kind === 'object' ? draft : EMPTY_OBJECT;
  const entries: Entry[] = object.entries;
  // Choosing the branch has set its tag already.
  const fields = shape.fields.filter((field) => {
    const value = object.members.get(field.name);
    return !(
      inBranch &&
      isTag(field) &&
      (!value || (value.kind === 'picked' && value.json === field.shape.choices[0]?.json))
    );
  });
  const blocksSending = useBlocksSending(at);
  // One that blocks the call, or is being mended, shows wherever it stands.
  const pinned = fields.slice(most).filter(({ name }) => blocksSending(name) || object.members.get(name));
  const shown = [...fields.slice(0, most), ...pinned.slice(0, most)];
  const hidden = fields.length - shown.length + Math.max(0, entries.length - most);
  const pathOf = (name: string): string => (label ? `${label}.${name}` : name);
  const setEntries = (next: Entry[]): void => onChange({ ...object, entries: next });
  return (
    <>
      {shown.map(({ name, ...field }) => (
        <FieldView
          key={name}
          {...field}
          name={name}
          draft={object.members.get(name)}
          at={pointerTo(at, name)}
          label={pathOf(name)}
          onChange={(value) => onChange({ ...object, members: new Map(object.members).set(name, value) })}
        />
      ))}
      {entries.slice(0, most).map(({ name, value }, index) => (
        <FieldView
          key={index}
          shape={shape.rest}
          required
          name={
            <input
              className="mono"
              aria-label={`Name ${index + 1}${label && ` in ${label}`}`}
              placeholder="name"

              value={name}
              onChange={({ target }) => setEntries(entries.with(index, { name: target.value, value }))}
            />
          }
          draft={value}
          at={pointerTo(at, name)}
          label={pathOf(name || `entry ${index + 1}`)}
          onChange={(next) => setEntries(entries.with(index, { name, value: next }))}
          onRemove={() => setEntries(entries.toSpliced(index, 1))}
        />
      ))}
      {hidden > 0 ? (
        <ShowMore left={hidden} label={label} onClick={() => setMost(most * 2)} />
      ) : (
        (shape.isOpen || entries.length > 0) && (
          <AddButton text="Add an entry" to={label} onClick={() => setEntries([...entries, { name: '' }])} />
        )
      )}
    </>
  );
}

function Items({ shape, draft, required, at, label, onChange }: FieldProps): ReactNode {
  const { positions, rest } = shape;
  const given = draft?.kind === 'array' ? draft.items : [];
  const items = Array.from({ length: Math.max(given.length, positions.length) }, (_, index) => given[index]);
  const set = (next: (Draft | undefined)[]): void => onChange({ kind: 'array', items: next });
  const fresh = rest.kind === 'object' ? EMPTY_OBJECT : undefined;
  const least = required || !isBlank(draft) ? leastPositions(shape) : 0;
  const [most, setMost] = useState(FIELDS_AT_ONCE);
  const blocksSending = useBlocksSending(at);
  // One that blocks the call stays on show while it is being mended.
  const [pinned, setPinned] = useState(-1);
  const blocking = items.findIndex((_, index) => index >= most && blocksSending(index));
  if (blocking !== -1 && blocking !== pinned) setPinned(blocking);
  const add = (): void => {
    setMost(Math.max(most, items.length + 1));
    set([...items, fresh]);
  };
  return (
    <>
      {items.map(
        (item, index) =>
          (index < most || index === pinned) && (
            <FieldView
              key={index}
              shape={positions[index] ?? rest}
              required={index < least}
              name={`[${index}]`}
              draft={item}
              at={pointerTo(at, index)}
              label={`${label}[${index}]`}
              onChange={(value) => set(items.with(index, value))}
              onRemove={index < positions.length ? undefined : () => set(items.toSpliced(index, 1))}
            />
          ),
      )}
      {items.length > most ? (
        <ShowMore left={items.length - most} label={label} onClick={() => setMost(most * 2)} />
      ) : (
        shape.isOpen && <AddButton text="Add an item" to={label} onClick={add} />
      )}
    </>
  );
}

function kindOfMember(object: Shape | undefined, name: string): ShapeKind | undefined {
  return object?.fields.find((field) => field.name === name)?.shape.kind;
}

function Branches(props: ControlProps): ReactNode {
  const { id, shape, draft, required, label, onChange } = props;
  const implied = !draft && required && shape.defaultValue === undefined && opensUnasked(shape) ? 0 : -1;
  const { index = implied, value } = draft?.kind === 'branch' ? draft : {};
  const branch = shape.branches[index];
  function choose(next: number): void {
    const chosen = shape.branches[next];
    // What was typed stays where the new branch has the same field.
    const kept = [...(value?.kind === 'object' ? value.members : [])].filter(
      ([name, member]) => member?.kind === 'text' && kindOfMember(chosen, name) === kindOfMember(branch, name),
    );
    const opened = chosen?.kind === 'object' ? { ...EMPTY_OBJECT, members: new Map(kept) } : undefined;
    onChange(chosen && { kind: 'branch', index: next, value: opened });
  }
  return (
    <>
      <select
        id={id}
        className="mono"
        aria-label={`Kind of ${label || 'input'}`}
        value={index}
        onChange={({ target }) => choose(Number(target.value))}
      >
        {(!required || !branch) && (
          <option value={-1}>{emptyMeaning({ ...props, draft: branch ? undefined : draft })}</option>
        )}
        {shape.branches.map((one, position) => (
          <option key={position} value={position}>
            {showControls(nameBranch(one, shape))}
          </option>
        ))}
      </select>
      {branch && (
        <Control
          {...props}
          key={index}
          id={`${id}-branch`}
          shape={branch}
          inBranch
          draft={value}
          onChange={(next) => onChange({ kind: 'branch', index, value: next })}
        />
      )}
    </>
  );
}

function Group(props: ControlProps): ReactNode {
  const { shape, draft, required, at, label, onChange } = props;
  const isList = shape.kind === 'array' && shape.positions.length === 0;
  const isMap = shape.kind === 'object' && shape.fields.length === 0;
  const opened = draft?.kind === 'object' || draft?.kind === 'array';
  const implied = !draft && required && shape.defaultValue === undefined && opensUnasked(shape);
  const ticks = isList ? ticksOf(shape, draft) : undefined;
  if (ticks) return <TickBoxes {...props} ticks={ticks} />;
  const parts = shape.kind === 'object' ? <Members {...props} /> : <Items {...props} />;
  if (at === '') return parts;
  const open = (): void => onChange(shape.kind === 'object' ? EMPTY_OBJECT : { kind: 'array', items: [] });
  return (
    <div className="stack field-group" role="group" aria-label={label}>
      {opened || implied || isList || isMap ? parts : <AddButton text="Fill in" to={label} onClick={open} />}
      {!opened && !implied && <span className="dim small mono clipped group-state">{emptyMeaning(props)}</span>}
    </div>
  );
}

export function Control(props: ControlProps): ReactNode {
  const { kind } = props.shape;
  if (props.draft?.kind === 'json') return <TextControl {...props} />;
  if (kind === 'union') return <Branches {...props} />;
  if (kind === 'object' || kind === 'array') return <Group {...props} />;
  return kind === 'choice' || kind === 'boolean' ? <ChoiceControl {...props} /> : <TextControl {...props} />;
}

/** With `asJson`, there are no fields further in, so what is wrong there is told here. */
export function Complaint({ at, label, asJson }: Pick<FieldProps, 'at' | 'label'> & { asJson?: boolean }): ReactNode {
  const { faults, warnings } = use(FormContext);
  const fault = faults?.get(at);
  const warning = warnings?.find((one) => one.at === at || (asJson && one.at.startsWith(`${at}/`)));
  const words = fault ? ` ${fault}` : warning && `${warning.at.slice(at.length)} ${warning.message}`;
  return (
    words && (
      <p className={`wrapped field-note ${fault ? 'error' : 'warning'}`} role={fault ? 'alert' : 'status'}>
        <SafeText text={`${clip(label, 200) || 'The input'}${words}`} />
      </p>
    )
  );
}

function FieldView({ name, onRemove, ...props }: FieldProps & { name: ReactNode; onRemove?: () => void }): ReactNode {
  const { shape, required, at, label } = props;
  const id = useId();
  const title = shape.keyword('title')?.string ?? '';
  const squeezed = (text: string): string => text.toLowerCase().replace(/[\s_-]/g, '');
  // Generated schemas give every field its own name as a title.
  const titled = typeof name === 'string' && title !== '' && squeezed(title) !== squeezed(name);
  const rules = describeShape(shape, required && !onRemove);
  const description = onRemove ? undefined : shape.keyword('description')?.string;
  return (
    <div className="field">
      <div className="row field-head">
        {typeof name === 'string' ? (
          <label htmlFor={id} className="mono clipped">
            <SafeText text={clip(name, 200)} />
          </label>
        ) : (
          name
        )}
        <span className="dim clipped grow" title={rules}>
          <SafeText text={titled ? `${clip(title, 200)} · ${rules}` : rules} />
        </span>
      </div>
      <Control id={id} {...props} />
      <div className="row field-tools">
        <SendAs {...props} inList={onRemove !== undefined} />
        {onRemove && <IconButton label={`Remove ${label}`} Icon={X} title="Remove" onClick={onRemove} />}
      </div>
      <Complaint at={at} label={label} asJson={props.draft?.kind === 'json'} />
      {shape.unresolved !== undefined && (
        <p className="warning wrapped field-note">
          <SafeText text={`${clip(shape.unresolved, 200)} is not in the schema, and is not fetched.`} />
        </p>
      )}
      <p id={`${id}-about`} className="dim wrapped field-note field-about" hidden={!description}>
        <SafeText text={clip(description ?? '', 2000)} />
      </p>
    </div>
  );
}
