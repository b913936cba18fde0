import { Plus } from 'lucide-react';
import type { MouseEvent, ReactNode } from 'react';
import { flushSync } from 'react-dom';

/** Adds fields to the group that it stands in, and moves the focus to the first of them. */
export function AddButton({ text, to, onClick }: { text: string; to: string; onClick: () => void }): ReactNode {
  function add({ currentTarget: { parentElement: group } }: MouseEvent): void {
    const controls = (): HTMLElement[] => [
      ...(group?.querySelectorAll<HTMLElement>('input, textarea, select.mono, .add-row') ?? []),
    ];
    const before = new Set(controls());
    flushSync(onClick);
    controls()
      .find((control) => !before.has(control))
      ?.focus();
  }
  return (
    <button type="button" className="link row add-row" aria-label={to ? `${text}: ${to}` : text} onClick={add}>
      <Plus size={12} /> {text}
    </button>
  );
}
