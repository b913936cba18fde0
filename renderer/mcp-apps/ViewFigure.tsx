// A view's frame, inside Porthole's own bar and caption, which its page can neither cover nor remove.
import './apps.css';
import { AppWindow, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { useStore } from 'zustand';
import { clip } from '../../shared/format.ts';
import type { OpenedView } from '../../shared/requests/views.ts';
import { Segmented } from '../ui/choices.tsx';
import { IconButton } from '../ui/IconButton.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { Offers, Remarks } from './Offers.tsx';
import type { RunningView } from './running-view.tsx';
import { floats, MODE_NAMES, type ViewState, type Width, WIDTHS } from './view-state.ts';

const ViewTools = onDemand(() => import('./ViewTools.tsx'));
const FIRST_HEIGHT = 320;

interface Props {
  view: RunningView;
  state: ViewState;
}

function Bar({ view, state, server }: Props & { server: string }): ReactNode {
  const { mode, modes, width, tools, showsTools = false } = state;
  return (
    <div className="row wraps app-bar">
      <span className="row grow app-origin">
        <AppWindow size={14} aria-hidden />
        <strong>{floats(state) ? 'MCP App, not Porthole' : 'MCP App'}</strong>
        <span className="dim clipped">
          from <SafeText text={clip(server, 100)} />
        </span>
      </span>
      {tools && (
        <button type="button" aria-expanded={showsTools} onClick={() => view.set({ showsTools: !showsTools })}>
          Its tools {tools.problem ? <span className="error">failed</span> : tools.listed.length}
        </button>
      )}
      <select
        aria-label="Width of the view"
        value={width}
        onChange={({ target }) => view.set({ width: target.value as Width })}
      >
        {Object.entries(WIDTHS).map(([id, { name, pixels }]) => (
          <option key={id} value={id}>
            {pixels ? `${name}, ${pixels} px` : name}
          </option>
        ))}
      </select>
      {modes.length > 1 && (
        <Segmented
          label="Display mode"
          choices={modes.map((id) => ({
            id,
            label: (
              <>
                {MODE_NAMES[id]} {id === 'inline' && floats(state) && <kbd className="dim">Esc</kbd>}
              </>
            ),
          }))}
          chosen={[mode]}
          onChoose={(id) => view.choose(id)}
        />
      )}
      <IconButton label="Close the view" Icon={X} onClick={() => void view.close('You closed the view.')} />
    </div>
  );
}

/** A width that there is no room for is drawn smaller. The page is still laid out at that width. */
function Frame({ view, state }: Props): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const [room, setRoom] = useState(Infinity);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setRoom(entry?.contentRect.width || Infinity));
    observer.observe(box.current as HTMLElement);
    return () => observer.disconnect();
  }, []);
  const { pixels } = WIDTHS[state.width];
  const height = state.height ?? FIRST_HEIGHT;
  // With `zoom`, the page would get a rounded width.
  const scale = Math.min(1, room / (pixels ?? 1));
  const scaled = { width: pixels, '--scale': scale, marginBottom: height * (scale - 1) };
  const isInSight = floats(state) || (state.slot && !state.closed);
  return (
    <div ref={box} className="app-frame">
      <iframe
        ref={view.start}
        title={isInSight ? 'MCP App' : 'MCP App, out of sight'}
        sandbox="allow-scripts allow-same-origin allow-forms"
        height={height}
        style={pixels ? scaled : undefined}
      />
    </div>
  );
}

function Reach({ opened: { allowed, refused } }: { opened: OpenedView }): ReactNode {
  return (
    <figcaption className="dim small wrapped">
      MCP App, sandboxed,{' '}
      {allowed.length > 0 ? <SafeText text={`which may reach ${allowed.join(', ')}.`} /> : 'with no network.'}{' '}
      {refused.length > 0 && (
        <span className="warning">
          <SafeText text={`It was refused ${refused.join(', ')}: too wide, no web address, or another server's.`} />
        </span>
      )}
    </figcaption>
  );
}

export function ViewFigure({ view }: { view: RunningView }): ReactNode {
  const state = useStore(view.store);
  const { opened, slot, tools, showsTools } = state;
  if (!opened) return <p className="dim">Loading the view…</p>;
  return (
    <figure aria-label={`MCP App from ${opened.server}`} tabIndex={-1}>
      <div className="app-head">
        {!slot?.isStage && <Bar view={view} state={state} server={opened.server} />}
        <Offers view={view} state={state} viewId={opened.viewId} />
      </div>
      <div className="app-body">
        {tools && showsTools !== undefined && (
          <ViewTools viewId={opened.viewId} {...tools} shown={showsTools && !slot?.isStage} />
        )}
        <Frame view={view} state={state} />
      </div>
      <Remarks view={view} state={state} />
      <Reach opened={opened} />
    </figure>
  );
}
