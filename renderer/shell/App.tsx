import './shell.css';
import { createElement, type ReactNode, useEffect } from 'react';
import { bridge } from '../bridge.ts';
import { saveAllDrafts } from '../options/draft-store.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { Banner, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { AddServer } from '../welcome/AddServer.tsx';
import { Welcome } from '../welcome/Welcome.tsx';
import { act, closeDialog, useApp, viewedServer } from '../workbench/app-store.ts';
import { CommandPalette } from './CommandPalette.tsx';
import { handleShortcut, runByTitle } from './commands.ts';
import { CONTRIBUTIONS } from './contributions.ts';
import { allowFileDrop, openDroppedFile } from './dropping.ts';
import { Frame } from './Frame.tsx';
import { ServerView } from './ServerView.tsx';
import { Shortcuts } from './Shortcuts.tsx';

const PAGES = Object.fromEntries(CONTRIBUTIONS.flatMap(({ pages }) => Object.entries(pages ?? {})));

function Content(): ReactNode {
  const server = useApp(viewedServer);
  const viewing = useApp((app) => app.viewing);
  if (server) return <ServerView key={server.profile.id} server={server} />;
  const page = viewing && PAGES[viewing.kind];
  return page ? createElement(page, { key: `${viewing.kind} ${viewing.id}`, id: viewing.id }) : <Welcome />;
}

function Notice({ text, onDismiss }: { text: string; onDismiss: () => void }): ReactNode {
  return (
    <Banner
      tone="warning"
      actions={
        <button type="button" onClick={onDismiss}>
          Dismiss
        </button>
      }
    >
      <p className="wrapped">
        <SafeText text={text} />
      </p>
    </Banner>
  );
}

const dropExportAdvice = (): void => useApp.setState({ exportAdvice: undefined });

function Notices(): ReactNode {
  const exportAdvice = useApp((app) => app.exportAdvice);
  const viewed = useApp(({ viewing }) => `${viewing?.kind} ${viewing?.id}`);
  useEffect(dropExportAdvice, [viewed]);
  const notices = useApp((app) => app.notices);
  const problem = useApp((app) => app.problem);
  return (
    <>
      {notices.length > 0 && (
        <Notice text={notices.join('\n')} onDismiss={() => void act('dismissNotices', undefined)} />
      )}
      {exportAdvice && <Notice text={exportAdvice} onDismiss={dropExportAdvice} />}
      {problem && (
        <Banner
          tone="error"
          actions={
            <button type="button" onClick={() => useApp.setState({ problem: undefined })}>
              Dismiss
            </button>
          }
        >
          <ProblemView problem={problem} />
        </Banner>
      )}
    </>
  );
}

export function App(): ReactNode {
  const dialog = useApp((app) => app.dialog);
  const viewed = useApp((app) => viewedServer(app)?.profile.id ?? app.viewing?.id);
  useEffect(() => {
    const mounted = new AbortController();
    const { signal } = mounted;
    window.addEventListener('keydown', handleShortcut, { signal });
    window.addEventListener('beforeunload', saveAllDrafts, { signal });
    window.addEventListener('dragover', allowFileDrop, { signal });
    window.addEventListener('drop', openDroppedFile, { signal });
    return () => mounted.abort();
  }, []);
  useEffect(() => bridge.on('command', runByTitle), []);
  return (
    <main className="column">
      <Frame>
        <div className="column">
          <Notices />
          <Guarded key={viewed}>
            <Content />
          </Guarded>
        </div>
      </Frame>
      {CONTRIBUTIONS.map(
        ({ Overlay }, index) =>
          Overlay && (
            <Guarded key={index}>
              <Overlay />
            </Guarded>
          ),
      )}
      {dialog === 'palette' && <CommandPalette />}
      {dialog === 'shortcuts' && <Shortcuts />}
      {dialog === 'add' && (
        <Dialog title="Add a server" onClose={closeDialog}>
          <AddServer />
        </Dialog>
      )}
    </main>
  );
}
