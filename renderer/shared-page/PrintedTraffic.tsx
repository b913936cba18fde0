import { type ReactNode, useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { formatCount } from '../../shared/format.ts';
import { appliedQuery, useTraffic } from '../traffic/traffic-store.ts';
import { TrafficHead, TrafficRow } from '../traffic/TrafficRow.tsx';
import { useRows } from '../traffic/use-rows.ts';
import { CAPTURE_ID } from './page-data.ts';

const MOST_PRINTED = 2000;

function useIsPrinting(): boolean {
  const [isPrinting, setIsPrinting] = useState(false);
  useEffect(() => {
    const listening = new AbortController();
    // The browser lays the pages out as soon as the listener returns.
    window.addEventListener('beforeprint', () => flushSync(() => setIsPrinting(true)), listening);
    window.addEventListener('afterprint', () => setIsPrinting(false), listening);
    return () => listening.abort();
  }, []);
  return isPrinting;
}

/** The rows that pass the filter, for paper. The list on screen draws only those in view. */
export function PrintedTraffic(): ReactNode {
  const [query, groups] = [useTraffic(appliedQuery), useTraffic((state) => state.groups)];
  const { page } = useRows({ captureId: CAPTURE_ID, query, groups, start: 0, count: MOST_PRINTED });
  if (!useIsPrinting() || !page) return null;
  const { rows, matching, passing, total, busy, overview } = page;
  return (
    <section className="printed-traffic" aria-label="Printed entries">
      <p className="dim">
        {formatCount(rows.length)} of {formatCount(total)} entries.
        {passing < total && ` The filter leaves out ${formatCount(total - passing)}.`}
        {passing > matching &&
          ` Repeats and the steps of reloads fold ${formatCount(passing - matching)} into other rows.`}
        {matching > rows.length && ` A printout stops after ${formatCount(MOST_PRINTED)}: use a filter for the rest.`}
        {busy && ' The search had not finished.'}
      </p>
      <TrafficHead />
      {rows.map((row) => (
        <TrafficRow key={row.entry} row={row} from={0} to={overview.end} />
      ))}
    </section>
  );
}
