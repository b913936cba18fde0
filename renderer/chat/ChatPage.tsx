import './chat.css';
import { type ReactNode, useEffect, useState } from 'react';
import { type ChatState, describeTokens } from '../../shared/chat.ts';
import { closeViews } from '../mcp-apps/open-views.ts';
import { ConfirmDialog } from '../ui/Dialog.tsx';
import { useAction, useChangeCount } from '../ui/hooks.ts';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, closeDialog, openDialog, useApp } from '../workbench/app-store.ts';
import { Call, Reply } from './items.tsx';
import { ModelDialog } from './ModelDialog.tsx';
import { scriptOf } from './saving.ts';
import { sendMessage, useDraft } from './sending.ts';

function Composer({ chat: { model, busy, allowed } }: { chat: ChatState }): ReactNode {
  const { text, leftOut } = useDraft();
  const connected = useApp((app) => app.servers).filter(({ session }) => session);
  const sending = useAction<void>();
  const canSend = model !== undefined && !busy && !sending.running && text.trim() !== '';
  const send = (): void => {
    if (!canSend) return;
    const clear = (): void => useDraft.setState((draft) => (draft.text === text ? { text: '' } : draft));
    sending.follow(sendMessage(text).then(clear));
  };
  const offer = (id: string, offered: boolean): void =>
    useDraft.setState({ leftOut: offered ? leftOut.filter((one) => one !== id) : [...leftOut, id] });
  return (
    <div className="stack chat-composer">
      {sending.problem && <ProblemView problem={sending.problem} />}
      <div className="row wraps small" role="group" aria-label="Servers to offer">
        <span className="dim">
          {connected.length > 0 ? 'Tools of' : 'No server is connected, so there are no tools.'}
        </span>
        {connected.map(({ name, profile: { id } }) => (
          <label key={id} className="row">
            <input
              type="checkbox"
              disabled={busy}
              checked={!leftOut.includes(id)}
              onChange={({ target }) => offer(id, target.checked)}
            />
            <SafeText text={name} />
          </label>
        ))}
        {allowed.length > 0 && <span className="dim">Called without asking</span>}
        {allowed.map(({ serverId, server, tool }) => (
          <button
            key={`${serverId} ${tool}`}
            type="button"
            className="chip"
            aria-label={`Ask again before ${tool} of ${server}`}
            title={`Ask again before ${tool} of ${server}`}
            onClick={() => void act('disallowTool', { serverId, tool })}
          >
            <SafeText text={tool} /> ×
          </button>
        ))}
      </div>
      <div className="row chat-entry">
        <textarea
          id="chat-message"
          className="grow"
          aria-label="Message"
          placeholder="Ask for something that a tool can do"
          autoFocus
          value={text}
          onChange={({ target }) => useDraft.setState({ text: target.value })}
          onKeyDown={(event) => {
            if (event.key === 'Escape' && busy) void act('stopChat', undefined);
            if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
        />
        {busy ? (
          <button type="button" onClick={() => void act('stopChat', undefined)}>
            Stop
          </button>
        ) : (
          <button type="button" className="primary" disabled={!canSend} onClick={send}>
            Send
          </button>
        )}
      </div>
      <p className="dim small wrapped">
        <SafeText
          text={
            model
              ? `Messages, tool definitions and results go to ${model.url}, with secrets masked.`
              : 'Nothing is sent until you choose a model and send a message.'
          }
        />
      </p>
    </div>
  );
}

function Items({ chat: { items } }: { chat: ChatState }): ReactNode {
  const [openedAt] = useState(() => Date.now());
  return (
    <div className="chat-scroller" role="log" aria-label="Conversation" tabIndex={0}>
      <div className="stack chat-items">
        {items.map((item, position) => {
          if (item.kind === 'reply') return <Reply key={position} item={item} />;
          if (item.kind === 'call') return <Call key={position} item={item} position={position} openedAt={openedAt} />;
          return (
            <article key={position} className="chat-text chat-user" aria-label="You">
              <SafeText text={item.text} />
            </article>
          );
        })}
      </div>
    </div>
  );
}

/** Takes every answer, since while a reply streams the next change may always come before the last has loaded. */
function useChat(): ChatState | undefined {
  const [chat, setChat] = useState<ChatState>();
  const changes = useChangeCount('chatChanged');
  useEffect(() => {
    if (changes >= 0) void act('getChat', undefined).then(setChat);
  }, [changes]);
  return chat;
}

export default function ChatPage(): ReactNode {
  const chat = useChat();
  const dialog = useApp((app) => app.dialog);
  if (!chat) return null;
  const { model, items } = chat;
  const script = scriptOf(chat);
  const tokens = items.flatMap((item) => (item.kind === 'reply' && item.done && item.request ? [item.tokens] : []));
  return (
    <section className="column chat" aria-label="Chat">
      <header className="toolbar ruled">
        <h1>Chat</h1>
        <span className="dim mono clipped grow">
          <SafeText text={model?.name ?? ''} />
        </span>
        {tokens.length > 0 && <span className="dim small">In all: {describeTokens(tokens)}</span>}
        <button type="button" onClick={() => openDialog('model')}>
          Model…
        </button>
        <button type="button" disabled={!script} onClick={() => script && void act('saveChat', script)}>
          Save as script
        </button>
        <button type="button" disabled={items.length === 0} onClick={() => openDialog('new-chat')}>
          New chat
        </button>
      </header>
      {items.length > 0 ? (
        <Items key={chat.id} chat={chat} />
      ) : (
        <Empty>
          <h2>See how a model picks and fills your tools</h2>
          <p>Each call shows its arguments and waits for your approval.</p>
          {!model && (
            <button type="button" className="primary" onClick={() => openDialog('model')}>
              Choose a model
            </button>
          )}
        </Empty>
      )}
      <Composer chat={chat} />
      {dialog === 'model' && <ModelDialog chat={chat} />}
      {dialog === 'new-chat' && (
        <ConfirmDialog
          title="Start a new chat?"
          confirm="Start a new chat"
          onClose={closeDialog}
          onConfirm={() => {
            closeViews((_, place) => place.startsWith('chat '), 'The chat has been cleared.');
            void act('clearChat', undefined);
          }}
        >
          <p>These messages are deleted, and every tool needs approval again. The calls stay in Traffic.</p>
        </ConfirmDialog>
      )}
    </section>
  );
}
