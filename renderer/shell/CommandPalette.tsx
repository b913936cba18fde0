import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { Dialog } from '../ui/Dialog.tsx';
import { describeKey } from '../ui/keys.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { closeDialog } from '../workbench/app-store.ts';
import type { Command } from '../workbench/contribution.ts';
import { allCommands } from './commands.ts';

const MOST_SHOWN = 60;

function run(command: Command | undefined): void {
  closeDialog();
  // After the dialog has gone, so that the command can move the focus.
  setTimeout(() => command?.run());
}

export function CommandPalette(): ReactNode {
  const [commands] = useState(allCommands);
  const [query, setQuery] = useState('');
  const [active, setActive] = useState(0);
  const typed = query.toLowerCase().trim();
  const words = typed.split(/\s+/);
  const leads = ({ title }: Command): number => Number(title.toLowerCase().startsWith(typed));
  const matches = commands
    .filter(({ title, group }) => words.every((word) => `${title} ${group}`.toLowerCase().includes(word)))
    .toSorted((a, b) => leads(b) - leads(a))
    .slice(0, MOST_SHOWN);

  function onKeyDown(event: KeyboardEvent): void {
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || matches.length === 0) return;
    event.preventDefault();
    if (step === 0) return run(matches[active]);
    const next = (active + step + matches.length) % matches.length;
    setActive(next);
    document.getElementById(`command-${next}`)?.scrollIntoView({ block: 'nearest' });
  }

  return (
    <Dialog title="Command palette" bare onClose={closeDialog}>
      <input
        role="combobox"
        aria-label="Search or run"
        aria-expanded
        aria-controls="commands"
        aria-activedescendant={matches.length > 0 ? `command-${active}` : undefined}
        placeholder="Search commands, servers, tools and captures"
        value={query}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
        onKeyDown={onKeyDown}
      />
      <div id="commands" className="commands" role="listbox" aria-label="Commands">
        {matches.map((command, index) => (
          <div
            key={`${index} ${command.title}`}
            id={`command-${index}`}
            className="row"
            role="option"
            aria-selected={index === active}
            onClick={() => run(command)}
          >
            <span className="clipped grow">
              <SafeText text={command.title} />
            </span>
            <span className="dim small clipped">
              <SafeText text={command.group} />
            </span>
            {command.key && <kbd className="chip">{describeKey(command)}</kbd>}
          </div>
        ))}
      </div>
      {matches.length === 0 && <p className="dim">Nothing matches.</p>}
    </Dialog>
  );
}
