import { type ReactNode, useEffect, useState } from 'react';
import { type Group, quoteValue } from '../../shared/filter.ts';
import { formatCount, formatDuration, formatSize } from '../../shared/format.ts';
import type { MethodFigures } from '../../shared/traffic.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { setQuery, toggleFigures } from './traffic-store.ts';

const MOST_LINES = 500;
const REFRESH_INTERVAL = 1000;
const COLUMNS = { count: 'Count', errors: 'Errors', p50: 'p50', p95: 'p95', bytes: 'Bytes' };
type Column = keyof typeof COLUMNS;

interface Props {
  view: { captureId: string; query: string; groups: Group[] };
  /** The size of the capture. The figures are worked out again as it grows. */
  bytes: number;
}

function Line({ figures, query }: { figures: MethodFigures; query: string }): ReactNode {
  const { server, method, tool, count, errors, p50, p95, bytes } = figures;
  function showEntries(): void {
    const terms = Object.entries({ server, method, tool }).flatMap(([field, name]) =>
      name === undefined ? [] : `${field}:${quoteValue(name)}`,
    );
    setQuery([query, ...terms].join(' ').trim());
    toggleFigures();
  }
  return (
    <tr>
      <td className="clipped">
        <button type="button" className="link" title="Show these entries" onClick={showEntries}>
          <SafeText text={[server && `${server}:`, method, tool].filter(Boolean).join(' ')} />
        </button>
      </td>
      <td>{formatCount(count)}</td>
      <td className={errors > 0 ? 'error' : 'dim'}>{formatCount(errors)}</td>
      <td>{p50 !== undefined && formatDuration(p50)}</td>
      <td>{p95 !== undefined && formatDuration(p95)}</td>
      <td>{formatSize(bytes)}</td>
    </tr>
  );
}

/** Count, errors, latency and bytes for each method and tool among the rows that pass the filter. */
export function Figures({ view, bytes }: Props): ReactNode {
  const [order, setOrder] = useState<Column>('count');
  const [counted, setCounted] = useState(bytes);
  const [rested, setRested] = useState<unknown>();
  const outcome = useLoaded(JSON.stringify([view, counted]), () => ask('getFigures', view));
  useEffect(() => {
    const timer = setTimeout(() => setRested(outcome), REFRESH_INTERVAL);
    return () => clearTimeout(timer);
  }, [outcome]);
  if (rested === outcome && counted !== bytes && outcome.value) {
    setRested(undefined);
    setCounted(bytes);
  }
  const { value: figures, problem } = outcome;
  if (problem && problem.code !== 'cancelled')
    return (
      <div className="scrolls">
        <ProblemView problem={problem} />
      </div>
    );
  if (!figures?.length)
    return <Empty>{figures ? 'No request or notification passes this filter.' : 'Counting…'}</Empty>;
  return (
    <div className="scrolls">
      <table className="grid mono figures" aria-label="Statistics by method">
        <thead>
          <tr>
            <th>Method and tool</th>
            {Object.entries(COLUMNS).map(([column, label]) => (
              <th key={column} aria-sort={column === order ? 'descending' : undefined}>
                <button type="button" className="link" onClick={() => setOrder(column as Column)}>
                  {column === order ? `↓ ${label}` : label}
                </button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {figures
            .toSorted((a, b) => (b[order] ?? -1) - (a[order] ?? -1))
            .slice(0, MOST_LINES)
            .map((line) => (
              <Line key={JSON.stringify([line.server, line.method, line.tool])} figures={line} query={view.query} />
            ))}
        </tbody>
      </table>
      {figures.length > MOST_LINES && (
        <p className="dim">{`The first ${MOST_LINES} of ${formatCount(figures.length)}. Filter to see others.`}</p>
      )}
    </div>
  );
}
