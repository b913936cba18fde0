import type { ReactNode } from 'react';
import { formatCount, formatDuration, plural } from '../../shared/format.ts';
import type { Sending } from '../../shared/traffic.ts';

const FEWEST_COLUMNS = 20;

/** A bar for each call, in the order they ended. Where a bar stands for several, its paler part is their spread. */
export function LatencyPlot({ sending }: { sending: Sending }): ReactNode {
  const { done, errors, elapsed, p50 = 0, p95 = 0, slowest = 0, plot } = sending;
  const width = Math.max(FEWEST_COLUMNS, plot.length);
  const height = (ms: number): number => Math.max(0.01, ms / (slowest || 1));
  const bars = (failed: boolean, end: 'low' | 'high'): string =>
    plot.map((bar, at) => (bar.failed === failed ? `M${at} 1h.8v-${height(bar[end]).toFixed(3)}h-.8z` : '')).join('');
  const rate = formatCount(Math.round((done * 1000) / Math.max(elapsed, 0.1)));
  return (
    <figure className="latency">
      <svg role="img" aria-label="Latency of each call" viewBox={`0 0 ${width} 1`} preserveAspectRatio="none">
        {[false, true].map((failed) => (
          <g key={String(failed)} className={failed ? 'error' : 'accent'}>
            <path opacity={0.4} d={bars(failed, 'high')} />
            <path d={bars(failed, 'low')} />
          </g>
        ))}
        {[p50, p95].map((ms, index) => (
          <line key={index} x2={width} y1={1 - height(ms)} y2={1 - height(ms)} />
        ))}
      </svg>
      <figcaption>
        {`${formatCount(done)} done in ${formatDuration(elapsed)} (${rate}/s), `}
        <span className={errors > 0 ? 'error' : undefined}>{plural(errors, 'error')}</span>
        {`. p50 ${formatDuration(p50)}, p95 ${formatDuration(p95)}, slowest ${formatDuration(slowest)}.`}
      </figcaption>
    </figure>
  );
}
