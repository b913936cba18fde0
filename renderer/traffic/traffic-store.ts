// How Traffic is filtered. The entries themselves stay in the main process.
import { create } from 'zustand';
import { type Group, GROUP_OF_KIND } from '../../shared/filter.ts';
import { act } from '../shell/app-store.ts';

export const FILTER_BOX_ID = 'traffic-filter';
export const GROUP_CHOICES: { id: Group; label: string }[] = [
  { id: 'messages', label: 'Messages' },
  { id: 'http', label: 'HTTP' },
  { id: 'stderr', label: 'stderr' },
  { id: 'events', label: 'Events' },
];

interface TrafficFilter {
  query: string;
  groups: Group[];
  following: boolean;
  /** The row that `showEntry` last asked for. */
  wanted?: { captureId: string; entry: number; index: number };
}

// HTTP starts hidden because each message's row already leads to its exchange.
export const useTraffic = create<TrafficFilter>(() => ({
  query: '',
  groups: ['messages', 'stderr', 'events'],
  following: true,
}));

export function toggleGroup(group: Group): void {
  useTraffic.setState(({ groups }) => ({
    groups: groups.includes(group) ? groups.filter((other) => other !== group) : [...groups, group],
  }));
}

export function setFollowing(following: boolean): void {
  useTraffic.setState({ following });
}

/** Scrolls to and selects the row of the entry numbered `number`, clearing any filter that hides it. */
export async function showEntry(captureId: string, number: number): Promise<void> {
  let { query, groups } = useTraffic.getState();
  let place = await act('locateEntry', { captureId, query, groups, number });
  if (place && place.index === undefined) {
    [query, groups] = ['', [...new Set([...groups, GROUP_OF_KIND[place.kind]])]];
    place = await act('locateEntry', { captureId, query, groups, number });
  }
  if (place?.index === undefined) return;
  useTraffic.setState({
    query,
    groups,
    following: false,
    wanted: { captureId, entry: place.entry, index: place.index },
  });
}
