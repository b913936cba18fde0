// What can be done with the selected entry and with a capture. Each action has a control, and is in the palette.
import type { LucideIcon } from 'lucide-react';
import type { ServerState } from '../../shared/servers.ts';
import type { Row } from '../../shared/traffic.ts';

export interface ShownCapture {
  captureId: string;
  /** The server that is being recorded. An earlier capture has none. */
  server: ServerState | undefined;
}

export interface ChosenEntry extends ShownCapture {
  row: Row;
}

export interface Action<Subject> {
  title: string;
  /** Stands for the title on a button. */
  Icon?: LucideIcon;
  appliesTo?: (subject: Subject) => boolean;
  run: (subject: Subject) => unknown;
}

const offered = { entry: new Set<Action<ChosenEntry>>(), capture: new Set<Action<ShownCapture>>() };

/** Call it once, from a feature's contribution.tsx. */
export function offerEntryAction(action: Action<ChosenEntry>): void {
  offered.entry.add(action);
}

/** Call it once, from a feature's contribution.tsx. */
export function offerCaptureAction(action: Action<ShownCapture>): void {
  offered.capture.add(action);
}

export type BoundAction = Pick<Action<unknown>, 'title' | 'Icon'> & { run: () => unknown };

function bind<Subject>(actions: Action<Subject>[], subject: Subject): BoundAction[] {
  return actions
    .filter(({ appliesTo }) => appliesTo?.(subject) ?? true)
    .map(({ title, Icon, run }) => ({ title, Icon, run: () => run(subject) }));
}

export function entryActions(own: Action<ChosenEntry>[], entry: ChosenEntry): BoundAction[] {
  return bind([...own, ...offered.entry], entry);
}

export function captureActions(own: Action<ShownCapture>[], capture: ShownCapture): BoundAction[] {
  return bind([...own, ...offered.capture], capture);
}
