import { memo, type ReactNode, useState } from 'react';
import { formatDuration, formatSize, plural } from '../../shared/format.ts';
import type { CallOutcome, CallProgress } from '../../shared/servers.ts';
import { type CallResult, mediaUrl, type ResultPart } from '../../shared/traffic.ts';
import { CopyButton } from '../body/CopyButton.tsx';
import { JsonTree } from '../body/JsonTree.tsx';
import { PagedText } from '../body/PagedText.tsx';
import { Elapsed } from '../server/ServerHeader.tsx';
import { Empty, ProblemView } from '../ui/notices.tsx';
import { FillButton, Pane } from '../ui/panes.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { type Run, useTools } from './tools-store.ts';

function Part({ part, result: { captureId, entry } }: { part: ResultPart; result: CallResult }): ReactNode {
  const [asText, setAsText] = useState(false);
  const source = { captureId, entry };
  if (part.type === 'json') {
    return (
      <figure>
        <figcaption className="dim small">
          <SafeText text={part.label} />
        </figcaption>
        <JsonTree source={source} outline={part.outline} />
      </figure>
    );
  }
  const locator = { ...source, at: part.at };
  if (part.type === 'text') {
    return (
      <figure>
        {part.json && (
          <figcaption className="dim small">
            JSON in a text block{' '}
            <button type="button" className="link" onClick={() => setAsText(!asText)}>
              {asText ? 'as tree' : 'as text'}
            </button>
          </figcaption>
        )}
        {part.json && !asText ? (
          <JsonTree source={source} outline={part.json} />
        ) : (
          <PagedText locator={locator} first={part.first} />
        )}
      </figure>
    );
  }
  return (
    <figure>
      <figcaption className="dim small">{`${part.mimeType}, ${formatSize(part.size)}`}</figcaption>
      {part.type === 'image' ? (
        <img src={mediaUrl(locator)} alt="Returned by the tool" />
      ) : (
        <audio src={mediaUrl(locator)} controls />
      )}
    </figure>
  );
}

const Outcome = memo(function Outcome({
  outcome: { result, problem, stream },
  whole,
}: {
  outcome: CallOutcome;
  whole: boolean;
}): ReactNode {
  return (
    <div className="scrolls stack tool-result">
      {stream && result && (
        <p className="dim">
          Survived {plural(stream.drops, 'dropped stream')}: {plural(stream.replayed, 'event')} replayed,{' '}
          {plural(stream.duplicates, 'duplicate')}.
        </p>
      )}
      {problem &&
        (problem.code === 'cancelled' ? (
          <p className="dim">You cancelled this call.</p>
        ) : (
          <ProblemView problem={problem} />
        ))}
      {result && whole && (
        <JsonTree source={{ captureId: result.captureId, entry: result.entry }} outline={result.whole} />
      )}
      {result && !whole && result.parts.map((part, index) => <Part key={index} part={part} result={result} />)}
      {result?.parts.length === 0 && !whole && <p className="dim">The call finished, and its result is empty.</p>}
    </div>
  );
});

function Progress({ call }: { call: CallProgress | undefined }): ReactNode {
  const { progress, total, message = '' } = call ?? {};
  if (progress === undefined) return <Empty>Waiting for the reply.</Empty>;
  return (
    <div className="scrolls stack">
      <progress aria-label="Progress" value={total ? progress : undefined} max={total} />
      <p className="dim">
        {total === undefined ? progress : `${progress} of ${total}`} <SafeText text={message} />
      </p>
    </div>
  );
}

function Verdict({ run: { outcome, startedAt } }: { run: Run }): ReactNode {
  const { problem, result } = outcome ?? {};
  const [label, tone] = !outcome
    ? ['running', 'warning']
    : problem?.code === 'cancelled'
      ? ['cancelled', 'dim']
      : problem
        ? ['failed', 'error']
        : result?.isError
          ? ['tool error', 'error']
          : ['done', 'ok'];
  return (
    <>
      <span className={tone}>{label}</span>
      <span className="dim clipped">{outcome ? formatDuration(outcome.took) : <Elapsed since={startedAt} />}</span>
    </>
  );
}

export function ResultPane({ toolKey, calls }: { toolKey: string; calls: CallProgress[] }): ReactNode {
  const run = useTools(({ runs }) => runs[toolKey]);
  const [whole, setWhole] = useState(false);
  const result = run?.outcome?.result;
  return (
    <Pane name="Result">
      <div className="toolbar">
        <h2>Result</h2>
        {run && <Verdict run={run} />}
        <span className="grow" />
        {result && (
          <>
            <button
              type="button"
              className="chip"
              aria-pressed={whole}
              title="Show the whole result as JSON"
              onClick={() => setWhole(!whole)}
            >
              as sent
            </button>
            <CopyButton
              label="Copy the result"
              locator={{ captureId: result.captureId, entry: result.entry, at: result.whole.at }}
            />
          </>
        )}
        <FillButton pane="Result" />
      </div>
      {!run && <Empty>Run the tool to see its result.</Empty>}
      {run &&
        (run.outcome ? (
          <Outcome key={run.callId} outcome={run.outcome} whole={whole} />
        ) : (
          <Progress call={calls.find(({ callId }) => callId === run.callId)} />
        ))}
    </Pane>
  );
}
