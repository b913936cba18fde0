import { type PointerEvent, type ReactNode, useState } from 'react';
import { timeRangeOf, withTimeRange } from '../../shared/filter-editing.ts';
import { formatCount, formatDuration } from '../../shared/format.ts';
import type { Overview } from '../../shared/traffic.ts';
import { setQuery } from './traffic-store.ts';

/** A shorter drag, as a share of the width, is a click. */
const SHORTEST_DRAG = 0.003;

/** Heights go by the square root, so that one entry still shows beside a flood. */
function bars(counts: number[], peak: number): string {
  return counts
    .map((count, at) =>
      count === 0 ? '' : `M${at} 1h.85v-${Math.max(0.15, Math.sqrt(count / peak)).toFixed(2)}h-.85z`,
    )
    .join('');
}

function shareAt({ currentTarget, clientX }: PointerEvent): number {
  const { left, width } = currentTarget.getBoundingClientRect();
  return Math.max(0, Math.min(1, (clientX - left) / width));
}

/** Entries and errors over time. A drag writes a range into the filter, and a click takes it out. */
/** A floor for the most entries in one second: a burst can straddle two stretches, or hide in a long one. */
function peakRate({ entries, end }: Overview): number {
  const stretch = end / entries.length;
  const together = Math.max(1, Math.floor(1000 / stretch));
  const sums = entries.map((_, at) => entries.slice(at, at + together).reduce((sum, count) => sum + count, 0));
  return Math.ceil(Math.max(0, ...sums) / Math.max(1, Math.ceil(stretch / 1000)));
}

export function OverviewStrip({ overview, query }: { overview: Overview | undefined; query: string }): ReactNode {
  const [drag, setDrag] = useState<[anchor: number, now: number]>();
  if (!overview) return <div className="overview ruled" />;
  const { end, entries, errors } = overview;
  const { from, to } = timeRangeOf(query);
  const [left, right] = drag ? [Math.min(...drag), Math.max(...drag)] : [(from ?? 0) / end, (to ?? end) / end];
  const peak = Math.max(1, ...entries);
  const rate = `at least ${formatCount(peakRate(overview))}/s`;

  function finishDrag(): void {
    const range = { from: left > 0 ? left * end : undefined, to: right < 1 ? right * end : undefined };
    if (drag) setQuery(withTimeRange(query, right - left < SHORTEST_DRAG ? {} : range));
    setDrag(undefined);
  }

  return (
    <div className="row overview ruled">
      <svg
        role="img"
        aria-label={`Overview of ${formatDuration(end)}, with a peak of ${rate}`}
        viewBox={`0 0 ${entries.length} 1`}
        preserveAspectRatio="none"
        onPointerDown={(event) => {
          event.currentTarget.setPointerCapture(event.pointerId);
          setDrag([shareAt(event), shareAt(event)]);
        }}
        onPointerMove={(event) => drag && setDrag([drag[0], shareAt(event)])}
        onPointerUp={finishDrag}
        onPointerCancel={() => setDrag(undefined)}
      >
        <title>Entries and errors over time. Drag to choose a range; click to clear it.</title>
        {(drag ?? from ?? to) !== undefined && (
          <rect x={left * entries.length} width={Math.max(0, right - left) * entries.length} height={1} />
        )}
        <path d={bars(entries, peak)} />
        <path className="error" d={bars(errors, peak)} />
      </svg>
      <span className="dim small figure">{`${formatDuration(end)}, peak ${rate}`}</span>
    </div>
  );
}
