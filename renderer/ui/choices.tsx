import type { KeyboardEvent, ReactNode } from 'react';

export interface Choice<Id extends string> {
  id: Id;
  label: ReactNode;
}

interface Props<Id extends string> {
  label: string;
  choices: Choice<Id>[];
  onChoose: (id: Id) => void;
}

/** Buttons side by side, of which any number can be on. */
export function Segmented<Id extends string>({
  label,
  choices,
  chosen,
  onChoose,
}: Props<Id> & { chosen: readonly Id[] }): ReactNode {
  return (
    <div className="segmented" role="group" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice.id}
          type="button"
          aria-pressed={chosen.includes(choice.id)}
          onClick={() => onChoose(choice.id)}
        >
          {choice.label}
        </button>
      ))}
    </div>
  );
}

export function Tabs<Id extends string>({ label, choices, chosen, onChoose }: Props<Id> & { chosen: Id }): ReactNode {
  function onKeyDown(event: KeyboardEvent<HTMLButtonElement>, index: number): void {
    const step = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    const next = event.currentTarget.parentElement?.children[
      (index + step + choices.length) % choices.length
    ] as HTMLElement;
    next.focus();
    next.click();
  }

  return (
    <div className="tabs" role="tablist" aria-label={label}>
      {choices.map((choice, index) => (
        <button
          key={choice.id}
          type="button"
          role="tab"
          aria-selected={choice.id === chosen}
          tabIndex={choice.id === chosen ? 0 : -1}
          onClick={() => onChoose(choice.id)}
          onKeyDown={(event) => onKeyDown(event, index)}
        >
          {choice.label}
        </button>
      ))}
    </div>
  );
}
