// A step's App lives as long as its run, whatever is on screen. Each is drawn into an element of its own, which
// `moveBefore` takes to where it is wanted: any other way of moving a frame loads it anew.
import './kept-apps.css';
import { type ReactNode, type RefObject, useEffect, useLayoutEffect, useRef, useState } from 'react';
import { createPortal } from 'react-dom';
import { create } from 'zustand';
import type { RunState } from '../../shared/scripts.ts';
import { Guarded } from '../ui/Guarded.tsx';
import { onDemand } from '../ui/on-demand.tsx';

const AppView = onDemand(() => import('../mcp-apps/AppView.tsx'));
/** On stage, an App is magnified less than the slide. To fit, it may shrink to this much of its size in a host. */
const ZOOM = { ofSlide: 0.7, least: 0.6 };

interface Kept {
  element: HTMLElement;
  /** What the App asks for, in its own pixels. */
  height?: number;
}

/** An App is started only once it has been looked at. */
const useKept = create<Partial<Record<string, Kept>>>(() => ({}));
const idOf = (captureId: string, entry: number): string => `${captureId} ${entry}`;

function move(element: HTMLElement, parent: HTMLElement): void {
  if (element.isConnected) parent.moveBefore(element, null);
  else parent.append(element);
}

/** It keeps its size out of sight, so that the App does not lay itself out again. */
function park(element: HTMLElement): void {
  if (!element.isConnected) return;
  const { clientWidth, clientHeight } = element;
  Object.assign(element.style, { width: `${clientWidth}px`, height: `${clientHeight}px` });
  element.inert = true;
  move(element, document.body);
}

function useSlot(id: string): RefObject<HTMLDivElement | null> {
  const slot = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const element = useKept.getState()[id]?.element ?? document.createElement('div');
    element.className = 'kept-app';
    element.inert = false;
    Object.assign(element.style, { width: '', height: '' });
    move(element, slot.current as HTMLElement);
    useKept.setState((kept) => ({ [id]: { ...kept[id], element } }));
    return () => park(element);
  }, [id]);
  return slot;
}

interface Place {
  captureId: string;
  /** Of the result that the App shows. */
  entry: number;
}

export function InlineApp({ captureId, entry }: Place): ReactNode {
  return <div ref={useSlot(idOf(captureId, entry))} />;
}

/** Takes the room that is left, and shrinks an App that wants more. Give it a key for each size of the stage. */
export function StagedApp({ captureId, entry }: Place): ReactNode {
  const id = idOf(captureId, entry);
  const slot = useSlot(id);
  const wanted = useKept((kept) => kept[id]?.height);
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
  }, [slot, wanted, zoom]);
  return <div ref={slot} className="grow staged-app" style={{ zoom }} />;
}

function KeptApp({ run, stepKey, entry }: { run: RunState; stepKey: string; entry: number }): ReactNode {
  const { scriptId, captureId, purpose } = run;
  const id = idOf(captureId, entry);
  const element = useKept((kept) => kept[id]?.element);
  useEffect(
    () => () => {
      useKept.getState()[id]?.element.remove();
      useKept.setState(({ [id]: _ended, ...others }) => others, true);
    },
    [id],
  );
  const view = (
    <Guarded>
      <AppView
        wanted={{ scriptId, key: stepKey }}
        ending={{ result: { captureId, entry } }}
        fill={purpose === 'presentation'}
        onHeight={(height) => useKept.setState((kept) => (kept[id] ? { [id]: { ...kept[id], height } } : kept))}
      />
    </Guarded>
  );
  return element && createPortal(view, element);
}

export function KeptApps({ run }: { run: RunState }): ReactNode {
  return Object.entries(run.outcomes).map(
    ([key, { view, entry } = {}]) =>
      view && entry !== undefined && <KeptApp key={idOf(run.captureId, entry)} run={run} stepKey={key} entry={entry} />,
  );
}
