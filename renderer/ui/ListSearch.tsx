import { RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './IconButton.tsx';

interface Props {
  /** What the list holds, such as "tool". */
  noun: string;
  search: string;
  onSearch: (search: string) => void;
  onEnter: () => void;
  /** Absent while the server is not connected. */
  onRefresh: (() => unknown) | undefined;
}

/** The items whose text has every word of `search`. */
export function matching<Item>(items: Item[], search: string, textOf: (item: Item) => string): Item[] {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0) return items;
  return items.filter((item) => {
    const text = textOf(item).toLowerCase();
    return words.every((word) => text.includes(word));
  });
}

export function ListSearch({ noun, search, onSearch, onEnter, onRefresh }: Props): ReactNode {
  return (
    <div className="toolbar tool-search">
      <input
        type="search"
        aria-label={`Find a ${noun}`}
        placeholder={`Find a ${noun}`}
        value={search}
        onChange={({ target }) => onSearch(target.value)}
        onKeyDown={({ key }) => key === 'Enter' && onEnter()}
      />
      <IconButton
        label={`List the ${noun}s again`}
        Icon={RefreshCw}
        disabled={!onRefresh}
        onClick={() => onRefresh?.()}
      />
    </div>
  );
}
