import { Ellipsis } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import type { BoundAction } from './entry-actions.ts';

function moveFocus(event: KeyboardEvent<HTMLElement>): void {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step) return;
  event.preventDefault();
  const items = [...event.currentTarget.querySelectorAll('button')];
  items.at((items.indexOf(event.target as HTMLButtonElement) + step) % items.length)?.focus();
}

export function Menu({ label, actions }: { label: string; actions: BoundAction[] }): ReactNode {
  const id = useId();
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" className="icon" aria-label={label} title={label} aria-haspopup="menu" popoverTarget={id}>
        <Ellipsis size={15} />
      </button>
      <div
        id={id}
        className="traffic-menu"
        role="menu"
        popover="auto"
        onBeforeToggle={({ newState }) => setOpen(newState === 'open')}
        onKeyDown={moveFocus}
      >
        {open &&
          actions.map(({ title, run }, index) => (
            <button
              key={title}
              type="button"
              role="menuitem"
              autoFocus={index === 0}
              onClick={() => {
                document.getElementById(id)?.hidePopover();
                run();
              }}
            >
              {title}
            </button>
          ))}
      </div>
    </>
  );
}
