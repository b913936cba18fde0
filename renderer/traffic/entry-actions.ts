// What can be done with the selected entry. Each action is in the detail pane and in the command palette.
import type { ServerState } from '../../shared/servers.ts';
import type { Row } from '../../shared/traffic.ts';

export interface ChosenEntry {
  captureId: string;
  row: Row;
  /** The server that is being recorded. An earlier capture has none. */
  server: ServerState | undefined;
}

export interface EntryAction {
  title: string;
  appliesTo: (entry: ChosenEntry) => boolean;
  run: (entry: ChosenEntry) => unknown;
}

const offered = new Set<EntryAction>();

/** Call it once, from a feature's contribution.tsx. */
export function offerEntryAction(action: EntryAction): void {
  offered.add(action);
}

export function actionsFor(entry: ChosenEntry): EntryAction[] {
  return [...offered].filter(({ appliesTo }) => appliesTo(entry));
}
