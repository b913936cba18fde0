// Everything that can be done, for the palette and the keyboard.
import { chooseBase, BASE_CHOICES } from '../environment/BasePicker.tsx';
import { connect, connectionActions, retryAction, tabsOf } from '../server/actions.ts';
import { cancelSelected, runSelected, selectTool, useTools } from '../tools/tools-store.ts';
import { FILTER_BOX_ID, GROUP_CHOICES, setFollowing, toggleGroup, useTraffic } from '../traffic/traffic-store.ts';
import { hasModifier } from '../ui/keys.ts';
import { toggleFill, usePanes } from '../ui/panes.tsx';
import { startDemo } from './AddServer.tsx';
import { act, closeDialog, openDialog, showCapture, showServer, useApp, viewedServer } from './app-store.ts';
import type { ServerState } from '../../shared/servers.ts';
import { formatWhen } from './Sidebar.tsx';

export interface Command {
  title: string;
  group: string;
  /** The key that runs it, together with Ctrl or ⌘. */
  key?: string;
  run: () => unknown;
}

function serverCommands(server: ServerState): Command[] {
  const { id, transport } = server.profile;
  const actions = [...connectionActions(server), retryAction(server)]
    .filter((action) => action?.enabled)
    .filter((action) => action !== undefined);
  return [
    ...actions.map(({ label, key, run }) => ({ title: label, group: server.name, key, run })),
    ...tabsOf(server).map(({ id: tab, label }, index) => ({
      title: `Show ${label}`,
      group: server.name,
      key: String(index + 1),
      run: () => showServer(id, tab),
    })),
    ...(transport === 'stdio' ? BASE_CHOICES : []).map(({ id: base, label }) => ({
      title: `Environment: start from ${label.toLowerCase()}`,
      group: server.name,
      run: () => chooseBase(id, base),
    })),
    ...(server.session
      ? [
          { title: 'Run the selected tool', group: server.name, key: 'Enter', run: () => runSelected(id) },
          { title: 'Cancel the running call', group: server.name, key: '.', run: () => cancelSelected(id) },
          { title: 'List the tools again', group: server.name, run: () => act('refreshTools', { serverId: id }) },
        ]
      : []),
    { title: 'Remove this server…', group: server.name, run: () => openDialog('remove') },
  ];
}

function windowCommands(): Command[] {
  const { following } = useTraffic.getState();
  const panes = Array.from(document.querySelectorAll<HTMLElement>('[data-pane]'), (pane) => pane.dataset.pane ?? '');
  const traffic = [
    { title: 'Filter traffic', key: 'f', run: () => document.getElementById(FILTER_BOX_ID)?.focus() },
    { title: following ? 'Stop following new traffic' : 'Follow new traffic', run: () => setFollowing(!following) },
    ...GROUP_CHOICES.map(({ id, label }) => ({ title: `Show or hide ${label}`, run: () => toggleGroup(id) })),
  ];
  return [
    { title: 'Add a server…', group: 'Servers', key: 'n', run: () => openDialog('add') },
    { title: 'Start the demo over stdio', group: 'Servers', run: () => startDemo('stdio') },
    { title: 'Start the demo over HTTP', group: 'Servers', run: () => startDemo('http') },
    { title: 'Open a capture file…', group: 'Captures', key: 'o', run: () => act('chooseCapture', undefined) },
    ...(panes.includes('Traffic') ? traffic : []).map((command) => ({ ...command, group: 'Traffic' })),
    ...panes.map((pane) => ({ title: `Fill the window with ${pane}`, group: 'Layout', run: () => toggleFill(pane) })),
  ];
}

function actionCommands(): Command[] {
  const server = viewedServer(useApp.getState());
  return [...(server ? serverCommands(server) : []), ...windowCommands()];
}

export function allCommands(): Command[] {
  const app = useApp.getState();
  const viewedId = viewedServer(app)?.profile.id ?? '';
  const showAnd = (serverId: string, run: () => unknown) => (): unknown => {
    showServer(serverId, 'tools');
    return run();
  };
  return [
    ...actionCommands(),
    ...app.servers.map(({ name, profile }) => ({ title: name, group: 'Server', run: () => showServer(profile.id) })),
    ...app.detached.map(({ serverId, sessionId }) => ({
      title: `Resume session ${sessionId}`,
      group: 'Detached',
      run: showAnd(serverId, () => connect(serverId, { sessionId })),
    })),
    ...(useTools.getState().lists[viewedId]?.tools ?? []).map(({ name }) => ({
      title: name,
      group: 'Tool',
      run: showAnd(viewedId, () => selectTool(viewedId, name)),
    })),
    ...app.captures.map(({ id, name, startedAt }) => ({
      title: `${name}, ${formatWhen(startedAt)}`,
      group: 'Capture',
      run: () => showCapture(id),
    })),
  ];
}

export function handleShortcut(event: KeyboardEvent): void {
  const { dialog } = useApp.getState();
  if (event.key === 'Escape' && !dialog) usePanes.setState({ filling: undefined });
  if (!hasModifier(event) || event.altKey || event.shiftKey) return;
  const togglePalette = dialog === 'palette' ? closeDialog : () => openDialog('palette');
  const run =
    event.key === 'k' ? togglePalette : dialog ? undefined : actionCommands().find(({ key }) => key === event.key)?.run;
  if (!run) return;
  event.preventDefault();
  run();
}
