// What a view has asked for, and only the user can grant.
import { type ReactNode, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { clip, formatSize, plural } from '../../shared/format.ts';
import { ask, problemOf } from '../bridge.ts';
import { WebLink } from '../content/WebLink.tsx';
import { useAction } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import type { RunningView } from './running-view.tsx';
import { MODE_NAMES, type ViewState } from './view-state.ts';

interface DownloadProps extends NonNullable<ViewState['download']> {
  viewId: string;
}

function Download({ viewId, files, answer }: DownloadProps): ReactNode {
  const [taken, setTaken] = useState<number[]>([]);
  const [problem, setProblem] = useState<Problem>();

  function take(index: number): void {
    const now = [...new Set([...taken, index])];
    setTaken(now);
    if (now.length === files.length) answer(true);
  }

  function save(index: number): void {
    setProblem(undefined);
    ask('saveDownload', { viewId, index }).then(
      (isSaved) => isSaved && take(index),
      (error: unknown) => setProblem(problemOf(error)),
    );
  }

  return (
    <section className="stack app-offer" aria-label="Download">
      <div className="row">
        <strong className="grow" role="status">
          The view offers {plural(files.length, 'file')}.
        </strong>
        <button type="button" onClick={() => answer(false)}>
          {taken.length > 0 ? 'Refuse the rest' : 'Refuse'}
        </button>
      </div>
      {files.map(({ name, type = 'no stated type', size = 0, isMasked, url }, index) => (
        <div key={index} className="row">
          <span className="grow wrapped">
            <code>
              <SafeText text={name} />
            </code>{' '}
            <span className="dim">
              <SafeText
                text={url ? 'on the web' : `${type}, ${formatSize(size)}${isMasked ? ', secrets masked' : ''}`}
              />
            </span>
          </span>
          {url ? (
            <span onClick={({ target }) => target instanceof HTMLAnchorElement && take(index)}>
              <WebLink url={url}>Open in your browser</WebLink>
            </span>
          ) : taken.includes(index) ? (
            <span className="ok">saved</span>
          ) : (
            <button type="button" aria-label={`Save ${name}…`} onClick={() => save(index)}>
              Save…
            </button>
          )}
        </div>
      ))}
      {problem && <ProblemView problem={problem} />}
    </section>
  );
}

export function Offers({ view, state, viewId }: { view: RunningView; state: ViewState; viewId: string }): ReactNode {
  const { wantedMode, download, refusedDownload } = state;
  const dismiss = (changes: Partial<ViewState>): ReactNode => (
    <button
      type="button"
      onClick={() => {
        view.set(changes);
        view.focus();
      }}
    >
      Dismiss
    </button>
  );
  return (
    <>
      {wantedMode && (
        <div className="row app-offer" role="status">
          <span className="grow">The view asks for {MODE_NAMES[wantedMode].toLowerCase()}.</span>
          <button type="button" onClick={() => view.choose(wantedMode)}>
            Allow
          </button>
          {dismiss({ wantedMode: undefined })}
        </div>
      )}
      {download && (
        <Download
          viewId={viewId}
          files={download.files}
          answer={(isSaved) => {
            download.answer(isSaved);
            view.focus();
          }}
        />
      )}
      {refusedDownload && (
        <div className="row app-offer" role="status">
          <span className="grow wrapped">
            <SafeText text={`The view's download was refused. ${refusedDownload}`} />
          </span>
          {dismiss({ refusedDownload: undefined })}
        </div>
      )}
    </>
  );
}

function Message({
  view,
  id,
  text,
  chat,
}: Pick<ViewState, 'chat'> & ViewState['said'][number] & { view: RunningView }): ReactNode {
  const { running, problem, follow } = useAction<void>();
  function remove(): void {
    view.set({ said: view.state.said.filter((other) => other.id !== id) });
    view.focus();
  }
  return (
    <div className="stack">
      <div className="row">
        <p className="grow wrapped app-remark" role="status" tabIndex={0}>
          <span className="dim">The view's message{chat ? ' for the model' : ', which no model gets here'}:</span>{' '}
          <SafeText text={text} />
        </p>
        {chat && (
          <button type="button" disabled={running || !text.trim()} onClick={() => follow(chat.send(text).then(remove))}>
            Send to the model
          </button>
        )}
        <button type="button" onClick={remove}>
          Dismiss
        </button>
      </div>
      {problem && <ProblemView problem={problem} />}
    </div>
  );
}

export function Remarks({
  view,
  state: { link, said, context, chat },
}: {
  view: RunningView;
  state: ViewState;
}): ReactNode {
  const fate = !chat ? 'no model gets here' : context?.isSent ? 'the model was sent' : 'goes with your next message';
  return (
    <div className="stack app-remarks">
      {link && (
        <p className="wrapped app-remark" role="status">
          The view offers a link:{' '}
          <WebLink url={link}>
            <SafeText text={clip(link, 300)} />
          </WebLink>
        </p>
      )}
      {context && (
        <p className="wrapped app-remark" tabIndex={0}>
          <span className="dim">The view's context, which {fate}:</span> <SafeText text={context.text} />
        </p>
      )}
      {said.map((message) => (
        <Message key={message.id} view={view} chat={chat} {...message} />
      ))}
    </div>
  );
}
