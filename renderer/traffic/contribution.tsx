import { act, show, useApp } from '../shell/app-store.ts';
import type { Command, Contribution } from '../shell/contribution.ts';
import { formatWhen } from '../ui/format-when.ts';
import { CaptureList, CapturePage } from './Captures.tsx';
import { offerEntryAction } from './entry-actions.ts';
import { FILTER_BOX_ID, GROUP_CHOICES, setFollowing, toggleGroup, useTraffic } from './traffic-store.ts';

function trafficCommands(): Command[] {
  const { following } = useTraffic.getState();
  return [
    { title: 'Filter traffic', key: 'f', run: () => document.getElementById(FILTER_BOX_ID)?.focus() },
    { title: following ? 'Stop following new traffic' : 'Follow new traffic', run: () => setFollowing(!following) },
    ...GROUP_CHOICES.map(({ id, label }) => ({ title: `Show or hide ${label}`, run: () => toggleGroup(id) })),
  ].map((command) => ({ ...command, group: 'Traffic' }));
}

offerEntryAction({
  title: 'Copy as porthole command',
  appliesTo: ({ row }) => row.kind === 'request' && row.dir === 'out',
  run: ({ captureId, row }) => act('copyAsCommand', { captureId, entry: row.entry, program: 'porthole' }),
});

export const contribution: Contribution = {
  sidebar: { rank: 90, Section: CaptureList },
  dropped: { name: /\.jsonl$/i, open: (path) => act('openCapture', { path }) },
  pages: { capture: CapturePage },
  commands: () => [
    { title: 'Open a capture file…', group: 'Captures', key: 'o', run: () => act('openCapture', {}) },
    ...(document.getElementById(FILTER_BOX_ID) ? trafficCommands() : []),
  ],
  places: () =>
    useApp.getState().captures.map(({ id, name, startedAt }) => ({
      title: `${name}, ${formatWhen(startedAt)}`,
      group: 'Capture',
      run: () => show('capture', id),
    })),
};
