import type { Contribution } from '../workbench/contribution.ts';
import { DebuggerBanner } from './DebuggerBanner.tsx';

export const contribution: Contribution = {
  ServerBanner: DebuggerBanner,
  commands(server) {
    // The last on the page is the nearest to what the user was doing.
    const button = [...document.querySelectorAll<HTMLElement>('.open-in-editor')].at(-1);
    return server && button
      ? [{ title: 'Open the failing line in the editor', group: server.name, run: () => button.click() }]
      : [];
  },
};
