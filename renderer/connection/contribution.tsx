import type { Contribution } from '../workbench/contribution.ts';
import { ConnectionTab } from './ConnectionTab.tsx';

export const contribution: Contribution = {
  tabs: [{ id: 'connection', label: 'Connection', rank: 40, View: ConnectionTab }],
};
