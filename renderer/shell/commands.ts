// Everything that can be done, for the palette and the keyboard.
import type { ServerState } from '../../shared/servers.ts';
import { connect, connectionActions, retryAction } from '../server/actions.ts';
import { hasModifier } from '../ui/keys.ts';
import { toggleFill, usePanes } from '../ui/panes.tsx';
import { auditDemo, startDemo } from '../welcome/AddServer.tsx';
import { closeDialog, openDialog, showServer, useApp, viewedServer } from '../workbench/app-store.ts';
import type { Command } from '../workbench/contribution.ts';
import { CONTRIBUTIONS, tabsOf } from './contributions.ts';

function serverCommands(server: ServerState): Command[] {
  const actions = [...connectionActions(server), retryAction(server)].flatMap((action) =>
    action?.enabled ? action : [],
  );
  return [
    ...actions.map(({ label, key, run }) => ({ title: label, group: server.name, key, run })),
    ...tabsOf(server).map(({ id, label }, index) => ({
      title: `Show ${label}`,
      group: server.name,
      key: index < 9 ? String(index + 1) : undefined,
      run: () => showServer(server.profile.id, id),
    })),
    { title: 'Remove this server…', group: server.name, run: () => openDialog('remove') },
  ];
}

function windowCommands(): Command[] {
  const panes = Array.from(document.querySelectorAll<HTMLElement>('[data-pane]'), (pane) => pane.dataset.pane ?? '');
  return [
    { title: 'Add a server…', group: 'Servers', key: 'n', run: () => openDialog('add') },
    { title: 'Search or run…', group: 'Help', key: 'k', run: () => openDialog('palette') },
    { title: 'Keyboard shortcuts', group: 'Help', key: '?', bare: true, run: () => openDialog('shortcuts') },
    { title: 'Start the demo over stdio', group: 'Servers', run: () => startDemo('stdio') },
    { title: 'Start the demo over HTTP', group: 'Servers', run: () => startDemo('http') },
    { title: 'Audit the demo', group: 'Servers', run: auditDemo },
    ...panes.map((pane) => ({ title: `Fill the window with ${pane}`, group: 'Layout', run: () => toggleFill(pane) })),
  ];
}

export function actionCommands(): Command[] {
  const server = viewedServer(useApp.getState());
  return [
    ...(server ? serverCommands(server) : []),
    ...CONTRIBUTIONS.flatMap(({ commands }) => commands?.(server) ?? []),
    ...windowCommands(),
  ];
}

export function allCommands(): Command[] {
  const app = useApp.getState();
  return [
    ...actionCommands(),
    ...app.servers.map(({ name, profile }) => ({ title: name, group: 'Server', run: () => showServer(profile.id) })),
    ...app.detached.map(({ serverId, sessionId }) => ({
      title: `Resume session ${sessionId}`,
      group: 'Detached',
      run() {
        showServer(serverId, 'tools');
        return connect(serverId, { sessionId });
      },
    })),
    ...CONTRIBUTIONS.flatMap(({ places }) => places?.(viewedServer(app)) ?? []),
  ];
}

function isTyping({ target, key }: KeyboardEvent): boolean {
  return (
    key.length === 1 &&
    target instanceof HTMLElement &&
    (target.isContentEditable || target.matches('input, textarea, select'))
  );
}

export function handleShortcut(event: KeyboardEvent): void {
  const { dialog } = useApp.getState();
  if (event.key === 'Escape' && !dialog) usePanes.setState({ filling: undefined });
  const modified = hasModifier(event);
  if (event.defaultPrevented && !modified) return;
  if (event.altKey || (modified ? event.shiftKey : isTyping(event))) return;
  const bound = (): Command | undefined =>
    actionCommands().find(({ key, bare = false }) => key === event.key && bare !== modified);
  const run = dialog === 'palette' && modified && event.key === 'k' ? closeDialog : dialog ? undefined : bound()?.run;
  if (!run) return;
  event.preventDefault();
  run();
}

export function runByTitle(wanted: string): void {
  if (useApp.getState().dialog === 'presenter') return;
  actionCommands()
    .find(({ title }) => title === wanted)
    ?.run();
}
