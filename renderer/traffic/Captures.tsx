import type { ReactNode } from 'react';
import { formatWhen } from '../ui/format-when.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, show, useApp } from '../workbench/app-store.ts';
import { Traffic } from './Traffic.tsx';

export function CaptureList(): ReactNode {
  const app = useApp();
  return (
    <>
      <div className="side-title">
        <h2>Captures</h2>
        <button
          type="button"
          className="link small"
          aria-label="Open a capture file"
          onClick={() => void act('openCapture', {})}
        >
          Open
        </button>
      </div>
      {app.captures.map(({ id, name, startedAt }) => (
        <SideItem key={id} name={name} current={app.viewing?.id === id} onClick={() => show('capture', id)}>
          <span className="small dim">{formatWhen(startedAt)}</span>
        </SideItem>
      ))}
      {app.captures.length === 0 && <p className="side-note">Traffic from earlier runs will be kept here.</p>}
    </>
  );
}

export function CapturePage({ id }: { id: string }): ReactNode {
  const capture = useApp(({ captures }) => captures.find((listed) => listed.id === id));
  return (
    capture && (
      <>
        <header className="toolbar ruled">
          <h1 className="clipped">
            <SafeText text={capture.name} />
          </h1>
          <span className="dim">Capture from {formatWhen(capture.startedAt)}</span>
        </header>
        <div className="grow">
          <Traffic captureId={id} />
        </div>
      </>
    )
  );
}
