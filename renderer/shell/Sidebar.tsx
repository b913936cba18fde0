import type { ReactNode } from 'react';
import { ServersSection } from '../server/ServersSection.tsx';
import { MODIFIER } from '../ui/keys.ts';
import { openDialog } from '../workbench/app-store.ts';
import { CONTRIBUTIONS } from './contributions.ts';

const SECTIONS = CONTRIBUTIONS.flatMap(({ sidebar }) => sidebar ?? []).toSorted((a, b) => a.rank - b.rank);

export function Sidebar(): ReactNode {
  return (
    <nav className="sidebar column" aria-label="Servers and captures">
      <button type="button" className="palette-button" onClick={() => openDialog('palette')}>
        <span className="clipped grow">Search or run…</span>
        <kbd className="chip">{MODIFIER} K</kbd>
      </button>
      <ServersSection contributions={CONTRIBUTIONS} />
      {SECTIONS.map(({ rank, Section }) => (
        <Section key={rank} />
      ))}
    </nav>
  );
}
