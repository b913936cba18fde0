import type { ReactNode } from 'react';
import { act, show, useApp } from '../workbench/app-store.ts';
import { formatWhen } from '../ui/format-when.ts';
import { onDemand } from '../ui/on-demand.tsx';
import type { Command, Contribution } from '../workbench/contribution.ts';
import { CaptureList, CapturePage, OpenCapture } from './Captures.tsx';
import { captureActions, entryActions } from './entry-actions.ts';
import { CAPTURE_ACTIONS, composeMessage, ENTRY_ACTIONS, LIMITS_ACTION } from './own-actions.ts';
import { ServerChoice } from './server-choice.tsx';
import { FILTER_BOX_ID, GROUP_CHOICES, setFollowing, toggleFigures, toggleGroup, useTraffic } from './traffic-store.ts';

const TrafficDialogs = onDemand(() => import('./TrafficDialogs.tsx'));

function Overlay(): ReactNode {
  const open = useApp((app) => app.dialog === 'traffic');
  const dialog = useTraffic((state) => state.dialog);
  return open && dialog ? <TrafficDialogs dialog={dialog} /> : <ServerChoice />;
}

function captureCommands(captureId: string): Omit<Command, 'group'>[] {
  const { chosen, showsFigures } = useTraffic.getState();
  const capture = { captureId, server: useApp.getState().servers.find((server) => server.captureId === captureId) };
  return [
    ...(chosen ? entryActions(ENTRY_ACTIONS, { ...capture, row: chosen }) : []),
    { title: 'Send a message…', run: () => composeMessage(capture) },
    { title: showsFigures ? 'Show the entries' : 'Show statistics by method', run: toggleFigures },
    ...captureActions(CAPTURE_ACTIONS, capture),
  ];
}

function trafficCommands(): Command[] {
  const { following, captureId } = useTraffic.getState();
  return [
    { title: 'Filter traffic', key: 'f', run: () => document.getElementById(FILTER_BOX_ID)?.focus() },
    { title: following ? 'Stop following new traffic' : 'Follow new traffic', run: () => setFollowing(!following) },
    { title: 'Show or hide the steps of reloads', run: () => toggleGroup('reloads') },
    ...GROUP_CHOICES.map(({ id, label }) => ({ title: `Show or hide ${label}`, run: () => toggleGroup(id) })),
    ...(captureId ? captureCommands(captureId) : []),
  ].map((command) => ({ ...command, group: 'Traffic' }));
}

export const contribution: Contribution = {
  sidebar: { rank: 90, Section: CaptureList, Link: OpenCapture },
  dropped: { name: /\.jsonl$/i, open: (path) => act('openCapture', { path }) },
  pages: { capture: CapturePage },
  Overlay,
  commands: () => [
    { title: 'Open a capture file…', group: 'Captures', key: 'o', run: () => act('openCapture', {}) },
    ...(document.getElementById(FILTER_BOX_ID) ? trafficCommands() : []),
    { ...LIMITS_ACTION, group: 'Captures' },
  ],
  places: () =>
    useApp.getState().captures.map(({ id, name, startedAt, file }) => ({
      title: `${name}, ${formatWhen(startedAt)}${file ? `, in ${file}` : ''}`,
      group: 'Capture',
      run: () => show('capture', id),
    })),
};
