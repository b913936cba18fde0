// How Traffic is filtered, and what is chosen in it. The entries themselves stay in the main process.
import { createContext } from 'react';
import { create } from 'zustand';
import { type Group, GROUP_OF_KIND } from '../../shared/filter.ts';
import type { Row } from '../../shared/traffic.ts';
import { act, openDialog } from '../workbench/app-store.ts';

export const FILTER_BOX_ID = 'traffic-filter';
export const GROUP_CHOICES: { id: Group; label: string }[] = [
  { id: 'messages', label: 'Messages' },
  { id: 'http', label: 'HTTP' },
  { id: 'stderr', label: 'stderr' },
  { id: 'events', label: 'Events' },
];
const REMARK_TIME = 6000;

/** In a shared page the entries are all there is: nothing more comes, and nothing can be sent or stored. */
export const ReadOnly = createContext(false);

export interface Comparable {
  captureId: string;
  entry: number;
  title: string;
  text: string;
}

export type TrafficDialog =
  | { kind: 'send'; captureId: string; serverId: string | undefined; text: string; exact: boolean; times: number }
  | { kind: 'compare'; before: Comparable; after: Comparable }
  | { kind: 'keep' | 'remove'; captureId: string }
  | { kind: 'limits' };

interface TrafficState {
  query: string;
  /** The search was cancelled, so the query stands in its box without being applied. */
  suspended: boolean;
  groups: Group[];
  following: boolean;
  showsFigures: boolean;
  /** Shown also on the tabs that fold it. */
  unfolded: boolean;
  /** The row that `showEntry` last asked for. */
  wanted?: { captureId: string; entry: number; index: number };
  /** The capture on screen, and the row whose detail is open. */
  captureId?: string;
  chosen?: Row;
  /** The first of two entries to compare. */
  marked?: Comparable;
  dialog?: TrafficDialog;
  /** What the last action did, for the status bar. */
  remark?: string;
}

// HTTP starts hidden because each message's row already leads to its exchange.
export const useTraffic = create<TrafficState>(() => ({
  query: '',
  suspended: false,
  groups: ['messages', 'stderr', 'events'],
  following: true,
  showsFigures: false,
  unfolded: false,
}));

export const appliedQuery = ({ query, suspended }: TrafficState): string => (suspended ? '' : query);

export function setQuery(query: string): void {
  useTraffic.setState({ query, suspended: false });
}

export function toggleGroup(group: Group): void {
  useTraffic.setState(({ groups }) => ({
    groups: groups.includes(group) ? groups.filter((other) => other !== group) : [...groups, group],
  }));
}

export function toggleFigures(): void {
  useTraffic.setState(({ showsFigures }) => ({ showsFigures: !showsFigures }));
}

export function toggleUnfolded(): void {
  useTraffic.setState(({ unfolded }) => ({ unfolded: !unfolded }));
}

export function setFollowing(following: boolean): void {
  useTraffic.setState({ following });
}

export function openTrafficDialog(dialog: TrafficDialog): void {
  useTraffic.setState({ dialog });
  openDialog('traffic');
}

let remarkTimer: number | undefined;

export function say(remark: string): void {
  useTraffic.setState({ remark });
  clearTimeout(remarkTimer);
  remarkTimer = window.setTimeout(() => useTraffic.setState({ remark: undefined }), REMARK_TIME);
}

/** Scrolls to and selects the row of the entry numbered `number`, clearing any filter that hides it. */
export async function showEntry(captureId: string, number: number): Promise<void> {
  let [query, groups] = [appliedQuery(useTraffic.getState()), useTraffic.getState().groups];
  let place = await act('locateEntry', { captureId, query, groups, number });
  if (place && place.index === undefined) {
    [query, groups] = ['', [...new Set([...groups, GROUP_OF_KIND[place.kind]])]];
    place = await act('locateEntry', { captureId, query, groups, number });
  }
  if (place && place.index === undefined) {
    groups = [...groups, 'reloads'];
    place = await act('locateEntry', { captureId, query, groups, number });
  }
  if (place?.index === undefined) return;
  useTraffic.setState({
    query,
    suspended: false,
    groups,
    following: false,
    showsFigures: false,
    wanted: { captureId, entry: place.entry, index: place.index },
  });
}
