// A reply and a tool call, as the chat shows them.
import { type ReactNode, useMemo, useState } from 'react';
import { type CallItem, describeTokens, MASKED_SINCE, type ReplyItem } from '../../shared/chat.ts';
import { formatDuration, formatSize } from '../../shared/format.ts';
import { indentJson, jsonObjectProblem } from '../../shared/json.ts';
import { ask } from '../bridge.ts';
import { ContentView } from '../content/ContentView.tsx';
import { isOpen } from '../mcp-apps/open-views.ts';
import { Dialog } from '../ui/Dialog.tsx';
import { Guarded } from '../ui/Guarded.tsx';
import { useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { act, showServer } from '../workbench/app-store.ts';
import { sendMessage } from './sending.ts';

const AppView = onDemand(() => import('../mcp-apps/AppView.tsx'));
const MarkdownText = onDemand(async () => ({ default: (await import('../content/Markdown.tsx')).MarkdownText }));
const PAGE = 50_000;

const TONES: Partial<Record<CallItem['status'], string>> = {
  waiting: 'warning',
  done: 'ok',
  'tool error': 'error',
  failed: 'error',
};

/** Lays out a page at a time, so that all of a long text can be read and none of it freezes the window. */
function LongText({ text, label }: { text: string; label: string }): ReactNode {
  const [most, setMost] = useState(PAGE);
  return (
    <pre className="chat-json" role="group" aria-label={label} tabIndex={0}>
      <SafeText text={text.slice(0, most)} />
      {text.length > most && (
        <button type="button" className="link" onClick={() => setMost(most + PAGE)}>
          Show more ({formatSize(text.length - most)} left)
        </button>
      )}
    </pre>
  );
}

function SentDialog({ request, onClose }: { request: number; onClose: () => void }): ReactNode {
  const { value, problem } = useLoaded('', () => ask('getSentRequest', { request }));
  return (
    <Dialog title="What the model was sent" onClose={onClose}>
      <div className="stack chat-sent">
        {problem && <ProblemView problem={problem} />}
        {value && (
          <>
            <p className="dim wrapped">
              POST <SafeText text={value.url} />, {formatSize(value.body.length)}, indented here. Each •••• stands for
              the text [masked:NAME].
            </p>
            {value.maskedSince && <p className="warning wrapped">{MASKED_SINCE}</p>}
            <LongText label="Request" text={indentJson(value.body)} />
          </>
        )}
        <div className="row dialog-buttons">
          <button type="button" onClick={onClose}>
            Close
          </button>
        </div>
      </div>
    </Dialog>
  );
}

export function Reply({ item: { text, done, request, tokens, problem } }: { item: ReplyItem }): ReactNode {
  const [showsSent, setShowsSent] = useState(false);
  const stopped = problem?.code === 'cancelled';
  const status = !done ? 'answering…' : stopped ? 'stopped' : problem && !tokens ? 'failed' : describeTokens([tokens]);
  const plain = (
    <p className="chat-text">
      <SafeText text={text} />
    </p>
  );
  return (
    <article className="stack chat-reply" aria-label="Model">
      {text &&
        (done ? (
          <div>
            <MarkdownText text={text} plain={plain} />
          </div>
        ) : (
          plain
        ))}
      {problem && !stopped && <ProblemView problem={problem} />}
      <p className="row dim small">
        <span>Model: {status}</span>
        {request !== undefined && (
          <button type="button" className="link small" onClick={() => setShowsSent(true)}>
            What was sent
          </button>
        )}
      </p>
      {showsSent && request !== undefined && <SentDialog request={request} onClose={() => setShowsSent(false)} />}
    </article>
  );
}

export function Call({ item, position, openedAt }: { item: CallItem; position: number; openedAt: number }): ReactNode {
  const { serverId, server, tool, toolArguments, status, outcome, problem, hasView } = item;
  const result = outcome?.result;
  const keeping = { place: `chat ${position}`, call: `${result?.captureId} ${result?.entry}` };
  // A view can call tools, so that of an earlier visit to the page does not start by itself.
  const [wanted, setWanted] = useState(isOpen(keeping));
  const chat = useMemo(() => ({ item: position, send: sendMessage }), [position]);
  const showsView = wanted || (outcome?.stamp?.at ?? 0) >= openedAt;
  const decide = (decision: 'once' | 'always' | 'refuse') => (): void => {
    void act('decideCall', { item: position, decision });
    document.getElementById('chat-message')?.focus();
  };
  return (
    <article className="stack chat-call" aria-label={`Call of ${tool}`} data-status={status}>
      <header className="row wraps">
        <strong className="mono wrapped">
          <SafeText text={tool} />
        </strong>
        <span className="dim grow wrapped">
          <SafeText text={server} />
        </span>
        <span className={TONES[status] ?? 'dim'}>{status === 'waiting' ? 'waits for your approval' : status}</span>
        {outcome && (
          <>
            <span className="dim">{formatDuration(outcome.took)}</span>
            <button type="button" className="link small" onClick={() => showServer(serverId)}>
              Traffic
            </button>
          </>
        )}
      </header>
      <LongText label="Arguments" text={jsonObjectProblem(toolArguments) ? toolArguments : indentJson(toolArguments)} />
      {status === 'waiting' && (
        <div className="row wraps">
          <button type="button" className="primary" onClick={decide('once')}>
            Approve
          </button>
          <button type="button" onClick={decide('always')}>
            Allow this tool
          </button>
          <button type="button" onClick={decide('refuse')}>
            Refuse
          </button>
        </div>
      )}
      {problem && <ProblemView problem={problem} />}
      {result && hasView && !showsView && (
        <p>
          <button type="button" onClick={() => setWanted(true)}>
            Show the view
          </button>
        </p>
      )}
      {result && hasView && showsView && (
        <Guarded>
          <AppView
            wanted={{ serverId, tool, toolArguments, captureId: result.captureId }}
            ending={outcome}
            keeping={keeping}
            chat={chat}
          />
        </Guarded>
      )}
      {result && (
        <details open={!hasView}>
          <summary className="dim small">Result</summary>
          <div className="chat-result">
            <ContentView captureId={result.captureId} entry={result.entry} path={outcome.path} serverId={serverId} />
          </div>
        </details>
      )}
    </article>
  );
}
