import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { FOLD, HOOKED, OBSERVED, TRACE } from '../../shared/entries.ts';
import { formatCount, formatDuration, formatSize, showControls } from '../../shared/format.ts';
import type { Row } from '../../shared/traffic.ts';
import { Marked } from '../body/Marked.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { toggleGroup, useTraffic } from './traffic-store.ts';

const PROGRESS = 'notifications/progress';
const NOTE_MARKERS = new Map([
  [OBSERVED, ['↗', 'seen by the sandbox', 'accent']],
  [HOOKED, ['↗', 'sent by the server', 'accent']],
  [TRACE, ['≡', 'stack trace', 'error']],
]);
const STRAY_HINT = 'Not a message: log to stderr.';

function Marker({ row: { dir, level, note } }: { row: Row }): ReactNode {
  const undirected = NOTE_MARKERS.get(note ?? '') ?? ['•', '', 'dim'];
  const [symbol, label, tone] =
    dir === 'out' ? ['→', 'sent', 'outgoing'] : dir === 'in' ? ['←', 'received', 'accent'] : undirected;
  return (
    <span className="traffic-marker" role="img" aria-label={[label, level].filter(Boolean).join(', ') || 'note'}>
      <span className={tone}>{symbol}</span>
      {level && <b className={level}>{level === 'error' ? '✕' : '!'}</b>}
    </span>
  );
}

/** A row holds no buttons, so the keyboard's way to this is the palette. */
function FoldMarker({ row: { level } }: { row: Row }): ReactNode {
  const open = useTraffic(({ groups }) => groups.includes('reloads'));
  return (
    <span
      className="traffic-marker"
      role="img"
      aria-label={[open ? 'unfolded' : 'folded', level].filter(Boolean).join(', ')}
      title={`${open ? 'Hide' : 'Show'} the steps of reloads`}
      onPointerDown={(event) => {
        event.stopPropagation();
        toggleGroup('reloads');
      }}
    >
      <span>{open ? '▾' : '▸'}</span>
      {level && <b className={level}>✕</b>}
    </span>
  );
}

function Label({ row: { label, level, nested, times, byAudit } }: { row: Row }): ReactNode {
  return (
    <span className={`traffic-label ${level ?? ''}${nested ? ' nested' : ''}`}>
      {byAudit && (
        <span className="chip" title="From an audit's own run of the server, not from your connection">
          audit
        </span>
      )}
      <span className="clipped" title={showControls(label)}>
        <Marked text={nested && label === PROGRESS ? 'progress' : label} />
      </span>
      {times && (
        <b className="accent" title="Identical entries in a row. Any filter shows each of them.">
          ×{formatCount(times)}
        </b>
      )}
    </span>
  );
}

export function TrafficHead(): ReactNode {
  return (
    <div className="traffic-row list-head" aria-hidden>
      <span>Time</span>
      <span />
      <span className="traffic-words">
        <span className="traffic-label">Message</span>
        <span>Summary</span>
      </span>
      <span className="figure">Size</span>
      <span className="figure">Took</span>
      <span className="timeline">Timeline</span>
    </div>
  );
}

interface Props {
  row: Row;
  /** The times at the two ends of the timeline column. */
  from: number;
  to: number;
}

function TimelineBar({ row: { time, took = 0, pending, level }, from, to }: Props): ReactNode {
  const percentAt = (at: number): number => Math.round(Math.min(1, (at - from) / (to - from || 1)) * 100);
  const left = percentAt(time);
  return (
    <span className="timeline">
      <i
        className={level ?? (took > 0 || pending ? 'accent' : 'dim')}
        data-pending={pending || undefined}
        style={{ left: `${left}%`, width: `${percentAt(pending ? to : time + took) - left}%` }}
      />
    </span>
  );
}

export function TrafficRow({ row, from, to }: Props): ReactNode {
  const { time, kind, level, server, summary, outcome, note, eventId, size, took, pending, leak, pinned } = row;
  return (
    <div className="traffic-row mono" data-level={leak ? 'error' : level}>
      <span className="dim">{(time / 1000).toFixed(3)}</span>
      {kind === 'event' && row.method === FOLD ? <FoldMarker row={row} /> : <Marker row={row} />}
      <span className="traffic-words">
        <Label row={row} />
        <span className="traffic-summary">
          {pinned && <Pin size={12} className="accent" role="img" aria-label="pinned" />}
          {server && (
            <span className="clipped chip row-server" title="Server">
              <SafeText text={server} />
            </span>
          )}
          {leak && (
            <b className="clipped error leak">
              leaks <SafeText text={leak.join(', ')} />
            </b>
          )}
          <span className="clipped dim asked">
            <Marked text={summary} />
          </span>
          {outcome && (
            <span className={`clipped answered ${level === 'error' ? 'error' : summary ? '' : 'dim'}`}>
              {summary && '⇒ '}
              <Marked text={outcome} />
            </span>
          )}
          {kind === 'stdout' && <span className="clipped warning">{STRAY_HINT}</span>}
          {note && note !== 'app' && !NOTE_MARKERS.has(note) && (
            <span className={note === 'duplicate' ? 'warning' : 'accent'}>{note}</span>
          )}
          {eventId && (
            <span className="clipped chip event-id" title="Event id">
              <SafeText text={eventId} />
            </span>
          )}
        </span>
      </span>
      <span className="figure dim">{size !== undefined && formatSize(size)}</span>
      <span className={`figure${pending ? ' dim' : ''}`}>
        {pending
          ? row.method === 'subscriptions/listen'
            ? 'open'
            : 'waiting'
          : took !== undefined && formatDuration(took)}
      </span>
      <TimelineBar row={row} from={from} to={to} />
    </div>
  );
}
