import { type ReactNode, useEffect } from 'react';
import { GROUPS } from '../../shared/filter.ts';
import { formatCount } from '../../shared/format.ts';
import { FILTER_BOX_ID, ReadOnly, setFollowing, showEntry, useTraffic } from '../traffic/traffic-store.ts';
import { Traffic } from '../traffic/Traffic.tsx';
import { hasModifier } from '../ui/keys.ts';
import { usePanes } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { CAPTURE_ID, contents } from './page-data.ts';
import { PrintedTraffic } from './PrintedTraffic.tsx';

// What a filter chose may be HTTP alone, which otherwise starts hidden.
if (contents.isFiltered) useTraffic.setState({ groups: [...GROUPS] });

export function recordedWhen(): string {
  return new Date(contents.recordedAt).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });
}

function onKeyDown(event: KeyboardEvent): void {
  if (event.key === 'Escape') usePanes.setState({ filling: undefined });
  // The browser's own search would see only the rows on screen.
  if (event.key !== 'f' || !hasModifier(event)) return;
  event.preventDefault();
  document.getElementById(FILTER_BOX_ID)?.focus();
}

/** Starts at the first entry, or at the one with the number `at`. */
export function PageTraffic({ at }: { at?: number }): ReactNode {
  useEffect(() => {
    setFollowing(false);
    if (at !== undefined) void showEntry(CAPTURE_ID, at);
  }, [at]);
  useEffect(() => {
    window.addEventListener('keydown', onKeyDown);
    return () => window.removeEventListener('keydown', onKeyDown);
  }, []);
  return (
    <ReadOnly value>
      <Traffic captureId={CAPTURE_ID} />
    </ReadOnly>
  );
}

export function CaptureView(): ReactNode {
  const { title, leftOut = 0 } = contents;
  return (
    <>
      <header className="toolbar ruled wraps">
        <h1 className="clipped">
          <SafeText text={title} />
        </h1>
        <span className="dim wrapped">
          Captured by Porthole, {recordedWhen()}.{' '}
          {leftOut > 0 &&
            `This is a part of the capture: it leaves out ${formatCount(leftOut)} ${leftOut === 1 ? 'entry' : 'entries'}.`}
        </span>
      </header>
      <div className="grow not-printed">
        <PageTraffic />
      </div>
      <PrintedTraffic />
    </>
  );
}
