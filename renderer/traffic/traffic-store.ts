// How Traffic is filtered. The entries themselves stay in the main process.
import { create } from 'zustand';
import type { Group } from '../../shared/filter.ts';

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
