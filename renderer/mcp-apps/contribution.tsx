import { bridge } from '../bridge.ts';
import type { Command, Contribution } from '../workbench/contribution.ts';
import { openViews } from './open-views.ts';
import type { RunningView } from './running-view.tsx';
import { floats, MODE_NAMES, type Width, WIDTHS } from './view-state.ts';

/** The one over the window, or else the newest on the page. */
function viewInSight(): RunningView | undefined {
  const views = [...openViews.values()].filter(({ state }) => state.opened && !state.closed);
  return views.find(({ state }) => floats(state)) ?? views.findLast(({ state }) => state.slot);
}

function commandsOf(view: RunningView): Omit<Command, 'group'>[] {
  const { mode, modes, width, tools, showsTools } = view.state;
  return [
    ...modes
      .filter((other) => other !== mode)
      .map((other) => ({ title: `App display: ${MODE_NAMES[other]}`, run: () => view.choose(other) })),
    ...Object.entries(WIDTHS)
      .filter(([id]) => id !== width)
      .map(([id, { name }]) => ({ title: `App width: ${name}`, run: () => view.set({ width: id as Width }) })),
    ...(tools
      ? [{ title: `${showsTools ? 'Hide' : 'Show'} the App's tools`, run: () => view.set({ showsTools: !showsTools }) }]
      : []),
    { title: 'Close the App', run: () => view.close('You closed the view.') },
  ];
}

bridge.on('stepViewWanted', (wanted) => void import('./view-keeper.ts').then((keeper) => keeper.openStepView(wanted)));

export const contribution: Contribution = {
  commands() {
    const view = viewInSight();
    return view ? commandsOf(view).map((command) => ({ ...command, group: 'MCP App' })) : [];
  },
};
