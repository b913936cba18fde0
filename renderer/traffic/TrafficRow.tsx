import type { ReactNode } from 'react';
import { formatDuration, formatSize } from '../../shared/format.ts';
import type { Row } from '../../shared/traffic.ts';
import { SafeText } from '../ui/SafeText.tsx';

const PROGRESS = 'notifications/progress';
const STRAY_HINT = 'Not a message: log to stderr.';

function Marker({ row: { dir, level } }: { row: Row }): ReactNode {
  const [symbol, label, tone] =
    dir === 'out' ? ['→', 'sent', 'outgoing'] : dir === 'in' ? ['←', 'received', 'accent'] : ['•', '', 'dim'];
  return (
    <span className="traffic-marker" role="img" aria-label={[label, level].filter(Boolean).join(', ') || 'note'}>
      <span className={tone}>{symbol}</span>
      {level && <b className={level}>{level === 'error' ? '✕' : '!'}</b>}
    </span>
  );
}

export function TrafficHead(): ReactNode {
  return (
    <div className="traffic-row list-head" aria-hidden>
      <span>Time</span>
      <span />
      <span>Message</span>
      <span>Summary</span>
      <span className="figure">Size</span>
      <span className="figure">Took</span>
    </div>
  );
}

export function TrafficRow({ row }: { row: Row }): ReactNode {
  const { time, kind, level, label, summary, outcome, note, eventId, size, took, pending, leak } = row;
  return (
    <div className="traffic-row mono" data-level={leak ? 'error' : level}>
      <span className="dim">{(time / 1000).toFixed(3)}</span>
      <Marker row={row} />
      <span className={`clipped ${level ?? ''}${label === PROGRESS ? ' nested' : ''}`}>
        <SafeText text={label === PROGRESS ? 'progress' : label} />
      </span>
      <span className="traffic-summary">
        {leak && (
          <b className="clipped error leak">
            leaks <SafeText text={leak.join(', ')} />
          </b>
        )}
        <span className="clipped dim">
          <SafeText text={summary} />
        </span>
        {outcome && (
          <span className={`clipped ${level === 'error' ? 'error' : summary ? '' : 'dim'}`}>
            {summary && '⇒ '}
            <SafeText text={outcome} />
          </span>
        )}
        {kind === 'stdout' && <span className="clipped warning">{STRAY_HINT}</span>}
        {note && <span className={note === 'duplicate' ? 'warning' : 'accent'}>{note}</span>}
        {eventId && (
          <span className="clipped chip event-id" title="Event id">
            <SafeText text={eventId} />
          </span>
        )}
      </span>
      <span className="figure dim">{size !== undefined && formatSize(size)}</span>
      <span className={`figure${pending ? ' dim' : ''}`}>
        {pending ? 'waiting' : took !== undefined && formatDuration(took)}
      </span>
    </div>
  );
}
