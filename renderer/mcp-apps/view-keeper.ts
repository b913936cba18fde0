// Keeps views running while their place is out of sight, closes those that are over, and hands them their events.
import type { Events } from '../../shared/ipc.ts';
import { bridge } from '../bridge.ts';
import { act, useApp } from '../workbench/app-store.ts';
import { closeViews, type Keeping, openViews } from './open-views.ts';
import { RunningView, type Wanted } from './running-view.tsx';
import { floats } from './view-state.ts';

/** Each is a process. Those of a script do not count: they last as long as its run. */
const MOST_OUT_OF_SIGHT = 8;

export function keepingOfStep(key: string, result: { captureId: string; entry: number } | undefined): Keeping {
  return { place: `step ${key}`, call: `${result?.captureId} ${result?.entry}` };
}

/** The call's view, which takes the place of any other there. */
export function viewFor({ place, call }: Keeping, wanted: Wanted): RunningView {
  closeViews((other, its) => its === place && other.call !== call, 'Another call took its place.');
  const view = openViews.get(place) ?? new RunningView(call, wanted);
  openViews.delete(place);
  openViews.set(place, view);
  return view;
}

export function closeUnneeded(): void {
  closeViews(
    ({ state, hasLostServer }) => !state.slot && (hasLostServer || Boolean(state.problem)),
    'Its server has gone.',
  );
  const unseen = [...openViews.values()].filter(
    ({ state, wanted }) => 'serverId' in wanted && !state.slot && !state.closed && !floats(state),
  );
  const oldest = unseen.slice(0, -MOST_OUT_OF_SIGHT);
  closeViews((view) => oldest.includes(view), 'It made room for newer views.');
}

/** Starts it out of sight if need be, and says when it can be called. */
export function openStepView({ ticket, scriptId, key, ...result }: Events['stepViewWanted']): void {
  const view = viewFor(keepingOfStep(key, result), { scriptId, key });
  view.element.toggleAttribute('data-scripted', true);
  view.finish({ result });
  const stop = view.store.subscribe(report);
  report();

  function report(): void {
    const { opened, closed, hasResult } = view.state;
    if (!closed && !hasResult) return;
    stop();
    void act('reportStepView', { ticket, viewId: closed ? undefined : opened?.viewId, reason: closed });
  }
}

function leaveOnEscape(): void {
  const view = [...openViews.values()].find(
    ({ state, element }) => floats(state) && (state.mode === 'fullscreen' || element.contains(document.activeElement)),
  );
  if (!document.querySelector(':modal')) view?.choose('inline');
}

useApp.subscribe(closeUnneeded);
window.addEventListener('keydown', ({ key }) => key === 'Escape' && leaveOnEscape());
bridge.on('viewKey', (pressed) => {
  const view = [...openViews.values()].find(({ element }) => element.contains(document.activeElement));
  // A page can keep Tab to itself, so this is the way out of one.
  if (pressed.key === 'F6') view?.focus();
  window.dispatchEvent(new KeyboardEvent('keydown', { ...pressed, cancelable: true }));
});
bridge.on('viewMessage', ({ viewId, text }) => {
  for (const view of openViews.values()) if (view.state.opened?.viewId === viewId) view.post(text);
});
bridge.on('viewEnded', ({ viewId, reason }) => closeViews(({ state }) => state.opened?.viewId === viewId, reason));
