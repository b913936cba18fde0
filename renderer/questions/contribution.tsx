import { type ReactNode, useEffect } from 'react';
import { plural } from '../../shared/format.ts';
import type { ServerState } from '../../shared/servers.ts';
import { act, closeDialog, openDialog, useApp, viewedServer } from '../workbench/app-store.ts';
import { Banner } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import type { Contribution } from '../workbench/contribution.ts';
import { QuestionDialog } from './QuestionDialog.tsx';
import { forgetAllBut, takeUp, usePostponed } from './questions-store.ts';

/** A server interrupts only someone who is looking at it or waiting for it. Any other gets a banner. */
function Asking(): ReactNode {
  const postponed = usePostponed(({ ids }) => ids);
  const dialog = useApp((app) => app.dialog);
  const server = useApp((app) =>
    app.servers.find(
      (one) =>
        one.questions.length > 0 &&
        !one.questions.some((id) => postponed.includes(id)) &&
        (one.calls.length > 0 || (viewedServer(app) ?? one) === one),
    ),
  );
  const id = server?.questions[0];
  useEffect(() => {
    forgetAllBut(useApp.getState().servers.flatMap(({ questions }) => questions));
    if (id !== undefined && !dialog) openDialog('question');
    else if (id === undefined && dialog === 'question') closeDialog();
  }, [id, dialog]);
  return server && id !== undefined && dialog === 'question' && <QuestionDialog key={id} server={server} id={id} />;
}

function cancelAll({ profile, questions }: ServerState): void {
  for (const id of questions) void act('refuseQuestion', { serverId: profile.id, id, action: 'cancel' });
}

/** Some servers go on waiting after the call that led to the question has been cancelled. */
function WaitingServer({ server }: { server: ServerState }): ReactNode {
  const { name, questions, calls, activity } = server;
  const idle = calls.length === 0 && !activity;
  return (
    <Banner
      tone="warning"
      actions={
        <>
          {idle && (
            <button type="button" title="Tells the server that you made no choice" onClick={() => cancelAll(server)}>
              Dismiss
            </button>
          )}
          <button type="button" onClick={() => takeUp(server)}>
            Answer
          </button>
        </>
      }
    >
      <SafeText
        text={`${name} is waiting for ${plural(questions.length, 'answer')}${idle ? ', though no call is running' : ''}.`}
      />
    </Banner>
  );
}

function Waiting(): ReactNode {
  const servers = useApp((app) => app.servers);
  const answering = useApp(({ dialog }) => dialog === 'question');
  // No answer can reach a server that is being stopped.
  return servers
    .filter(({ questions, status }) => questions.length > 0 && status !== 'disconnecting' && !answering)
    .map((server) => <WaitingServer key={server.profile.id} server={server} />);
}

export const contribution: Contribution = {
  Overlay: Asking,
  ServerBanner: Waiting,
  commands: () =>
    useApp
      .getState()
      .servers.filter(({ questions }) => questions.length > 0)
      .map((server) => ({ title: `Answer ${server.name}`, group: 'Questions', run: () => takeUp(server) })),
};
