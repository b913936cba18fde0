import { type ReactNode, useCallback, useEffect, useEffectEvent, useState } from 'react';
import { useStore } from 'zustand';
import { ProblemView } from '../ui/notices.tsx';
import { type Keeping, openViews } from './open-views.ts';
import type { Ending, RunningView, Wanted } from './running-view.tsx';
import { closeUnneeded, keepingOfStep, viewFor } from './view-keeper.ts';
import { floats, type InChat, MODE_NAMES } from './view-state.ts';

interface Props {
  /** Read when the view opens. */
  wanted: Wanted;
  /** Absent while the call runs. */
  ending?: Ending;
  /** Takes the whole of its container, which needs a height, whatever height the view asks for. */
  fill?: boolean;
  /** Hears the height that the view asks for. */
  onHeight?: (height: number) => void;
  /** What it is found by when it is shown again. A script's step needs none. */
  keeping?: Keeping;
  chat?: InChat;
}

/** Stands in for a view that is closed, or is shown over the window. */
function Absence({ view, onReopen }: { view: RunningView; onReopen: () => void }): ReactNode {
  const state = useStore(view.store);
  const { closed, problem, mode } = state;
  if (!closed && !floats(state)) return null;
  return (
    <div className="row wraps" role="status">
      {problem ? (
        <ProblemView problem={problem} />
      ) : (
        <span className="dim">{closed ?? `The view is shown in ${MODE_NAMES[mode].toLowerCase()}.`}</span>
      )}
      <button type="button" onClick={closed ? onReopen : () => view.choose('inline')}>
        {closed ? 'Open the view again' : 'Bring it back'}
      </button>
    </div>
  );
}

function Slot({ wanted, ending, fill = false, onHeight, place, call, chat }: Props & Keeping): ReactNode {
  const [view, setView] = useState<RunningView>();
  // A new one opens the view again.
  const [opening, setOpening] = useState({ wanted });
  // React lets go of an element while it is still in the document, in time to move the frame out of it.
  const hold = useCallback(
    (slot: HTMLDivElement) => {
      const found = viewFor({ place, call }, opening.wanted);
      const takeOut = found.showIn(slot, fill);
      setView(found);
      return () => {
        takeOut();
        queueMicrotask(closeUnneeded);
      };
    },
    [place, call, fill, opening],
  );
  useEffect(() => ending && view?.finish(ending), [view, ending]);
  useEffect(() => view?.set({ chat }), [view, chat]);
  const tell = useEffectEvent((height?: number) => height !== undefined && onHeight?.(height));
  useEffect(() => {
    tell(view?.state.height);
    return view?.store.subscribe(({ height }, before) => height !== before.height && tell(height));
  }, [view]);

  function reopen(): void {
    openViews.delete(place);
    setOpening({ wanted });
  }

  return (
    <div className="app-view" data-fill={fill}>
      <div ref={hold} className="app-slot" tabIndex={-1} />
      {view && <Absence view={view} onReopen={reopen} />}
    </div>
  );
}

/** The place of a tool's `ui://` view. The view runs on while its place is out of sight. */
export default function AppView(props: Props): ReactNode {
  const { wanted, ending, keeping = keepingOfStep('key' in wanted ? wanted.key : '', ending?.result) } = props;
  return <Slot key={`${keeping.place} ${keeping.call}`} {...props} {...keeping} />;
}
