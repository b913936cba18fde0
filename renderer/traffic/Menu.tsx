import { Ellipsis } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { flushSync } from 'react-dom';
import { IconButton } from '../ui/IconButton.tsx';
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
      <IconButton label={label} Icon={Ellipsis} size={15} aria-haspopup="menu" popoverTarget={id} />
      <div
        id={id}
        className="traffic-menu"
        role="menu"
        popover="auto"
        onBeforeToggle={({ newState }) => newState === 'open' && flushSync(() => setOpen(true))}
        onToggle={({ currentTarget, newState }) =>
          newState === 'open' ? currentTarget.querySelector('button')?.focus() : setOpen(false)
        }
        onKeyDown={moveFocus}
      >
        {open &&
          actions.map(({ title, run }) => (
            <button
              key={title}
              type="button"
              role="menuitem"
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
