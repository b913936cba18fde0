import './debugging.css';
import { type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import type { FailingLine, SourceFrame } from '../../shared/debugging.ts';
import { plural } from '../../shared/format.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';

function Line({
  line: { number, text, marked },
  fails,
}: {
  line: SourceFrame['excerpt'][number];
  fails: boolean;
}): ReactNode {
  const [start, end] = marked ?? [text.length, text.length];
  return (
    <div className="source-line" aria-current={fails || undefined}>
      <span className="source-number">{number}</span>
      <span>
        <SafeText text={text.slice(0, start)} />
        {marked && (
          <u>
            <SafeText text={text.slice(start, end)} />
          </u>
        )}
        <SafeText text={text.slice(end)} />
      </span>
    </div>
  );
}

/** Scrolls only the lines, sideways, and only if the marked part does not fit. */
function revealColumn(lines: HTMLElement | null): void {
  if (!lines) return;
  lines.scrollLeft = 0;
  const [box, marked] = [lines.getBoundingClientRect(), lines.querySelector('u')?.getBoundingClientRect()];
  if (marked && marked.right > box.right) lines.scrollLeft = marked.left - box.left - box.width / 2;
}

function Excerpt({
  serverId,
  frame,
  headline,
}: {
  serverId: string;
  frame: SourceFrame;
  headline?: string;
}): ReactNode {
  const { path, line, column, name, excerpt, changed } = frame;
  const [noEditor, setNoEditor] = useState(false);
  const lines = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => revealColumn(lines.current), [path, line, column]);
  const open = async (): Promise<void> =>
    setNoEditor((await act('openInEditor', { serverId, path, line, column })) === false);
  return (
    <figure className="source" aria-label="Failing line">
      <figcaption className="row">
        <span className="mono wrapped">
          <SafeText text={`${path}:${line}${column ? `:${column}` : ''}`} />
        </span>
        <span className={`clipped grow ${headline ? 'error' : 'dim'}`} title={headline}>
          <SafeText text={headline ?? (name ? `in ${name}` : '')} />
        </span>
        <button type="button" className="link open-in-editor" onClick={() => void open()}>
          Open in editor
        </button>
      </figcaption>
      <div ref={lines} className="source-lines mono" tabIndex={0}>
        {excerpt.map((each) => (
          <Line key={each.number} line={each} fails={each.number === line} />
        ))}
      </div>
      {changed && <p className="warning">The file was saved since, so the line may have moved.</p>}
      {noEditor && (
        <p className="dim" role="status">
          No editor here opens links to files, as VS Code, Cursor and Zed do. The file is shown in its folder.
        </p>
      )}
    </figure>
  );
}

interface Props {
  serverId: string;
  failing: FailingLine;
  /** Where the whole trace is on screen already. */
  bare?: boolean;
}

export function FailingLineView({ serverId, failing, bare }: Props): ReactNode {
  const { headline, frames, elsewhere, inLibraries } = failing;
  const [chosen, setChosen] = useState(0);
  const shown = frames[chosen];
  return (
    <div className="stack failing">
      {!bare && (
        <p className="mono error wrapped">
          <SafeText text={headline} />
        </p>
      )}
      {shown && <Excerpt serverId={serverId} frame={shown} headline={bare ? headline : undefined} />}
      <div className="frames">
        {frames.length > 1 &&
          frames.map(({ path, line, name }, index) => (
            <div key={index} className="mono wrapped">
              <button
                type="button"
                className="link mono"
                aria-pressed={index === chosen}
                onClick={() => setChosen(index)}
              >
                <SafeText text={`${path}:${line}`} />
              </button>
              <span className="dim">{name && <SafeText text={` in ${name}`} />}</span>
            </div>
          ))}
        {elsewhere.length > 0 && !bare && (
          <details className="dim">
            <summary>
              {plural(elsewhere.length, shown ? 'more frame' : 'frame')}
              {inLibraries && ' in libraries'}
            </summary>
            <pre>
              <SafeText text={elsewhere.join('\n')} />
            </pre>
          </details>
        )}
      </div>
    </div>
  );
}

/** The source of a trace in Traffic or, without `entry`, of the one that the server ended with. */
export function TraceSource(request: { serverId: string; captureId: string; entry?: number }): ReactNode {
  const { value } = useLoaded(JSON.stringify(request), () => ask('getFailingLine', request));
  return value?.frames[0] && <FailingLineView key={request.entry} serverId={request.serverId} failing={value} bare />;
}
