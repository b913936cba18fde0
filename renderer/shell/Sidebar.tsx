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
      <div className="side-lists">
        <ServersSection contributions={CONTRIBUTIONS} />
        {SECTIONS.map(({ rank, Section }) => Section && <Section key={rank} />)}
      </div>
      <div className="side-links">{SECTIONS.map(({ rank, Link }) => Link && <Link key={rank} />)}</div>
    </nav>
  );
}
