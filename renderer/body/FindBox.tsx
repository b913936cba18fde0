import { ChevronDown, ChevronUp, type LucideIcon } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useEffect, useEffectEvent, useState } from 'react';
import { formatCount } from '../../shared/format.ts';
import { type Find, type Locator, MOST_FINDS } from '../../shared/traffic.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { IconButton } from '../ui/IconButton.tsx';
import { hasModifier } from '../ui/keys.ts';

interface Props {
  locator: Locator;
  asText: boolean;
  sought: string;
  autoFocus: boolean;
  onSeek: (sought: string) => void;
  onFind: (find: Find) => void;
}

/** Whether the key asks to search within the body that has the focus. It is then kept from Traffic's filter. */
export function asksToFind(event: KeyboardEvent): boolean {
  if (event.key !== 'f' || !hasModifier(event)) return false;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.querySelector<HTMLInputElement>('.find-box input')?.select();
  return true;
}

/** Searches all of a value in the main process, since the window holds only a part of it. */
export function FindBox({ locator, asText, sought, autoFocus, onSeek, onFind }: Props): ReactNode {
  const [turn, setTurn] = useState(0);
  const { value: find, problem } = useLoaded(`${turn} ${sought}`, async () =>
    sought ? ask('findInValue', { ...locator, sought, turn, asText }) : undefined,
  );
  const report = useEffectEvent((found: Find) => onFind(found));
  useEffect(() => {
    if (find?.count) report(find);
  }, [find]);
  const count = find?.count ?? 0;
  const place = `${formatCount((((turn % count) + count) % count) + 1)} of ${formatCount(count)}${count === MOST_FINDS ? '+' : ''}`;
  const step = (label: string, by: number, Icon: LucideIcon): ReactNode => (
    <IconButton label={label} Icon={Icon} onClick={() => setTurn(turn + by)} />
  );
  return (
    <div className="row find-box">
      <input
        type="search"
        aria-label="Find in this value"
        placeholder="Find"
        maxLength={1000}
        autoFocus={autoFocus}
        value={sought}
        onChange={({ target }) => {
          onSeek(target.value);
          setTurn(0);
        }}
        onKeyDown={({ key, shiftKey }) => key === 'Enter' && setTurn(turn + (shiftKey ? -1 : 1))}
      />
      <span className="dim small" aria-live="polite">
        {problem?.message ?? (find && (count === 0 ? 'Not found' : place))}
      </span>
      {count > 1 && step('Earlier match', -1, ChevronUp)}
      {count > 1 && step('Later match', 1, ChevronDown)}
    </div>
  );
}
