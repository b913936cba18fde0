import { BookmarkPlus } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { JsonNode } from '../../shared/json.ts';
import { STEP_METHODS } from '../../shared/scripts.ts';
import { offerCaptureAction, offerEntryAction } from '../traffic/entry-actions.ts';
import { withRecordedServer } from '../traffic/server-choice.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, show, useApp } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { scriptCommands } from './script-commands.ts';
import {
  followScripts,
  isPresenting,
  openScript,
  openScriptDialog,
  openTour,
  showComparison,
  useScripts,
  viewedScript,
} from './scripts-store.ts';

const ScriptPage = onDemand(() => import('./ScriptPage.tsx'));
const ScriptDialogs = onDemand(() => import('./ScriptDialogs.tsx'));
const Presenter = onDemand(() => import('./Presenter.tsx'));
const HANDSHAKES = ['initialize', 'server/discover', 'subscriptions/listen'];

function ScriptList(): ReactNode {
  const scripts = useScripts((state) => state.scripts);
  const viewed = useApp(({ viewing }) => viewing?.id);
  if (scripts.length === 0) return null;
  return (
    <>
      <div className="side-title">
        <h2>Scripts</h2>
      </div>
      {scripts.map(({ id, title }) => (
        <SideItem key={id} name={title} current={viewed === id} onClick={() => show('script', id)} />
      ))}
    </>
  );
}

function ScriptLinks(): ReactNode {
  return (
    <>
      <SideItem name="Take the tour" onClick={() => void openTour()} />
      <SideItem name="Open a script" onClick={() => void openScript()} />
    </>
  );
}

/** `porthole open SCRIPT` names a file, which has no id until it has been opened. */
function ScriptFile({ id: path }: { id: string }): ReactNode {
  useEffect(() => {
    useApp.setState({ viewing: undefined });
    void openScript(path);
  }, [path]);
  return null;
}

function Overlay(): ReactNode {
  useEffect(followScripts, []);
  const open = useApp((app) => app.dialog === 'scripts');
  const dialog = useScripts((state) => state.dialog);
  const run = useScripts((state) => state.run);
  const presenting = useScripts(isPresenting);
  return (
    <Guarded>
      {open && dialog && <ScriptDialogs dialog={dialog} />}
      {run && presenting && <Presenter key={run.captureId} run={run} />}
    </Guarded>
  );
}

function replay(captureId: string, atOnce: boolean): Promise<unknown> {
  return withRecordedServer(captureId, (server) => act('replayCapture', { captureId, server, atOnce }));
}

offerEntryAction({
  title: 'Save call…',
  Icon: BookmarkPlus,
  appliesTo: ({ row }) =>
    row.kind === 'request' &&
    row.dir === 'out' &&
    (row.note === 'app' ? row.method === STEP_METHODS.app : !HANDSHAKES.includes(row.method ?? '')),
  async run({ captureId, row, server }) {
    const draft = await act('getDraft', { captureId, entry: row.entry });
    if (draft === undefined) return;
    const message = JsonNode.of(draft);
    const [method = '', params = '{}'] = [
      row.note === 'app' ? row.method : message.get('method')?.string,
      message.get('params')?.raw,
    ];
    openScriptDialog({ kind: 'save', call: { captureId, serverId: server?.profile.id, method, params } });
  },
});
offerCaptureAction({
  title: 'Replay as a server',
  run: ({ captureId }) => replay(captureId, false),
});
offerCaptureAction({
  title: 'Replay as a server, without the waits',
  run: ({ captureId }) => replay(captureId, true),
});
offerCaptureAction({
  title: 'Compare with another capture…',
  run: async ({ captureId }) => showComparison(await act('compareCapture', { captureId })),
});

export const contribution: Contribution = {
  sidebar: { rank: 50, Section: ScriptList, Link: ScriptLinks },
  pages: { script: ScriptPage, 'script-file': ScriptFile },
  dropped: { name: /\.porthole\.ya?ml$/i, open: openScript },
  Overlay,
  commands() {
    const script = viewedScript();
    return [
      ...(script ? scriptCommands(script) : []),
      { title: 'Take the tour', group: 'Help', run: openTour },
      { title: 'Open a script…', group: 'Scripts', run: () => openScript() },
    ];
  },
  places: () =>
    useScripts.getState().scripts.map(({ id, title }) => ({ title, group: 'Script', run: () => show('script', id) })),
};
