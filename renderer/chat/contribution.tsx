import type { ReactNode } from 'react';
import { onDemand } from '../ui/on-demand.tsx';
import { SideItem } from '../ui/SideItem.tsx';
import { act, openDialog, show, useApp } from '../workbench/app-store.ts';
import type { Contribution } from '../workbench/contribution.ts';
import { scriptOf } from './saving.ts';

const showChat = (): void => show('chat', '');

function ChatLink(): ReactNode {
  const current = useApp((app) => app.viewing?.kind === 'chat');
  return (
    <SideItem
      name="Chat"
      title="Chat with a model that uses your servers' tools"
      current={current}
      onClick={showChat}
    />
  );
}

function chooseModel(): void {
  showChat();
  openDialog('model');
}

function startAfresh(): void {
  showChat();
  openDialog('new-chat');
}

async function saveAsScript(): Promise<void> {
  const chat = await act('getChat', undefined);
  const script = chat && scriptOf(chat);
  if (script) await act('saveChat', script);
  else useApp.setState({ problem: { code: 'state', message: 'No message of the chat has led to a call yet.' } });
}

async function decide(decision: 'once' | 'refuse'): Promise<void> {
  // A call is approved only where its arguments can be seen.
  if (useApp.getState().viewing?.kind !== 'chat') return showChat();
  const { items = [] } = (await act('getChat', undefined)) ?? {};
  const item = items.findIndex((one) => one.kind === 'call' && one.status === 'waiting');
  if (item >= 0) await act('decideCall', { item, decision });
  else useApp.setState({ problem: { code: 'state', message: 'No call waits for approval.' } });
}

export const contribution: Contribution = {
  sidebar: { rank: 45, Link: ChatLink },
  pages: { chat: onDemand<{ id: string }>(() => import('./ChatPage.tsx')) },
  commands: () => [
    { title: 'Chat with a model', group: 'Chat', run: showChat },
    { title: 'Choose the model…', group: 'Chat', run: chooseModel },
    { title: "Approve the model's call", group: 'Chat', run: () => decide('once') },
    { title: "Refuse the model's call", group: 'Chat', run: () => decide('refuse') },
    { title: 'Stop the model', group: 'Chat', run: () => act('stopChat', undefined) },
    { title: 'Save the chat as a script', group: 'Chat', run: saveAsScript },
    { title: 'New chat…', group: 'Chat', run: startAfresh },
  ],
};
