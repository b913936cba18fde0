import './apps.css';
import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Problem } from '../../shared/failure.ts';
import { clip } from '../../shared/format.ts';
import type { Input } from '../../shared/ipc.ts';
import type { OpenedView } from '../../shared/requests/views.ts';
import { ask, problemOf } from '../bridge.ts';
import { WebLink } from '../content/WebLink.tsx';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { TALLEST, ViewHost } from './view-host.ts';
import { windowLink } from './window-link.ts';

const FIRST_HEIGHT = 320;

interface Props {
  /** Read once: give the component a key for each call. */
  wanted: Input<'openView'>;
  /** Absent while the call runs. */
  ending?: { result?: Input<'getViewResult'>; problem?: Problem };
  /** Takes the whole of its container, which needs a height, whatever height the view asks for. Read once. */
  fill?: boolean;
  /** Hears the height that the view asks for. */
  onHeight?: (height: number) => void;
}

function Frame({
  view,
  ending,
  fill,
  onHeight,
  onProblem,
}: Pick<Props, 'ending' | 'fill' | 'onHeight'> & {
  view: OpenedView;
  onProblem: (problem: Problem) => void;
}): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const host = useRef<ViewHost>(undefined);
  const [height, setHeight] = useState(FIRST_HEIGHT);
  const [link, setLink] = useState<string>();
  const [said, setSaid] = useState<string>();
  const [fills] = useState(fill);
  const fail = useEffectEvent(onProblem);
  const resized = useEffectEvent((wanted: number) => {
    const allowed = Math.max(40, Math.min(Math.ceil(wanted), TALLEST));
    setHeight(allowed);
    onHeight?.(allowed);
  });
  useEffect(() => {
    const created = new ViewHost(frame.current as HTMLIFrameElement, { ...view, fills }, windowLink(view), {
      resized: (wanted) => resized(wanted),
      offersLink: setLink,
      says: setSaid,
      stopped: (hint) => fail({ code: 'limit', message: 'The view was closed.', hint }),
    });
    host.current = created;
    return () => created.close();
  }, [view, fills]);
  const { captureId, entry = 0 } = ending?.result ?? {};
  const reason = ending?.problem?.message;
  useEffect(() => {
    const finish = async (): Promise<void> => {
      if (captureId) await host.current?.finish({ result: await ask('getViewResult', { captureId, entry }) });
      else if (reason) await host.current?.finish({ reason });
    };
    finish().catch((error: unknown) => fail(problemOf(error)));
  }, [captureId, entry, reason]);
  const { allowed, refused } = view;
  return (
    <>
      <iframe ref={frame} title="MCP App" sandbox="allow-scripts allow-same-origin allow-forms" height={height} />
      <figcaption className="dim small wrapped">
        MCP App, sandboxed,{' '}
        {allowed.length > 0 ? <SafeText text={`which may reach ${allowed.join(', ')}.`} /> : 'with no network.'}{' '}
        {refused.length > 0 && (
          <span className="warning">
            <SafeText text={`It was refused ${refused.join(', ')}: too wide, no web address, or another server's.`} />
          </span>
        )}
      </figcaption>
      {link && (
        <p className="wrapped" role="status">
          The view offers a link:{' '}
          <WebLink url={link}>
            <SafeText text={clip(link, 300)} />
          </WebLink>
        </p>
      )}
      {said && (
        <p className="wrapped" role="status">
          <span className="dim">The view says to the model:</span> <SafeText text={clip(said, 2000)} />
        </p>
      )}
    </>
  );
}

/** A tool's `ui://` view, in a frame with an origin of its own. */
export default function AppView({ wanted, ending, fill, onHeight }: Props): ReactNode {
  const [view, setView] = useState<OpenedView>();
  const [problem, setProblem] = useState<Problem>();
  const open = useEffectEvent(() => ask('openView', wanted));
  useEffect(() => {
    const opening = open();
    opening.then(setView, (error: unknown) => setProblem(problemOf(error)));
    return () => void opening.then(({ viewId }) => ask('closeView', { viewId })).catch(() => {});
  }, []);
  if (problem) return <ProblemView problem={problem} />;
  return (
    <figure className="app-view" data-fill={fill}>
      {view ? (
        <Frame view={view} ending={ending} fill={fill} onHeight={onHeight} onProblem={setProblem} />
      ) : (
        <p className="dim">Loading the view…</p>
      )}
    </figure>
  );
}
