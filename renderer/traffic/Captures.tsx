import type { ReactNode } from 'react';
import { formatWhen } from '../ui/format-when.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, show, useApp } from '../workbench/app-store.ts';
import { Traffic } from './Traffic.tsx';

export function CaptureList(): ReactNode {
  const app = useApp();
  if (app.captures.length === 0) return null;
  return (
    <>
      <div className="side-title">
        <h2>Captures</h2>
      </div>
      {app.captures.map(({ id, name, startedAt, file }) => (
        <SideItem
          key={id}
          name={name}
          title={file}
          current={app.viewing?.id === id}
          onClick={() => show('capture', id)}
        >
          <span className="small dim clipped side-detail">
            <SafeText text={file ?? formatWhen(startedAt)} />
          </span>
        </SideItem>
      ))}
    </>
  );
}

export function OpenCapture(): ReactNode {
  return <SideItem name="Open a capture file" onClick={() => void act('openCapture', {})} />;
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
          <span className="dim clipped">
            <SafeText
              text={`Capture from ${formatWhen(capture.startedAt)}${capture.file ? `, in ${capture.file}` : ''}`}
            />
          </span>
        </header>
        <div className="grow">
          <Traffic captureId={id} />
        </div>
      </>
    )
  );
}
