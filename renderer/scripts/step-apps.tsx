// A step's App, which lives as long as its run, whatever is on screen.
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { RunState } from '../../shared/scripts.ts';
import { Guarded } from '../ui/Guarded.tsx';
import { onDemand } from '../ui/on-demand.tsx';

const AppView = onDemand(() => import('../mcp-apps/AppView.tsx'));
/** On stage, an App is magnified less than the slide. To fit, it may shrink to this much of its size in a host. */
const ZOOM = { ofSlide: 0.7, least: 0.6 };

interface Props {
  run: RunState;
  stepKey: string;
  /** Of the result that the App shows. */
  entry: number;
}

export function StepApp({ run, stepKey, entry, onHeight }: Props & { onHeight?: (height: number) => void }): ReactNode {
  const { scriptId, captureId, purpose } = run;
  return (
    <Guarded>
      <AppView
        wanted={{ scriptId, key: stepKey }}
        ending={{ result: { captureId, entry } }}
        fill={purpose === 'presentation'}
        onHeight={onHeight}
      />
    </Guarded>
  );
}

/** Takes the room that is left, and shrinks an App that wants more. Give it a key for each size of the stage. */
export function StagedApp(props: Props): ReactNode {
  const slot = useRef<HTMLDivElement>(null);
  /** In the App's own pixels. */
  const [wanted, setWanted] = useState<number>();
  const [zoom, setZoom] = useState(ZOOM.ofSlide);
  useLayoutEffect(() => {
    const frame = slot.current?.querySelector('iframe');
    if (!frame || wanted === undefined) return;
    const observer = new ResizeObserver(() => {
      const least = (ZOOM.least * zoom) / frame.currentCSSZoom;
      // It never grows again: an App gets wider as it shrinks, may then want less height, and would flicker.
      const fitting = Math.max(least, (zoom * frame.clientHeight) / (wanted + 1));
      if (frame.clientHeight < wanted && fitting < zoom - 0.001) setZoom(fitting);
    });
    observer.observe(frame);
    return () => observer.disconnect();
  }, [wanted, zoom]);
  return (
    <div ref={slot} className="grow" style={{ zoom }}>
      <StepApp {...props} onHeight={setWanted} />
    </div>
  );
}
