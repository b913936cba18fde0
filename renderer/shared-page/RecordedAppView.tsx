import '../mcp-apps/apps.css';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { clip } from '../../shared/format.ts';
import type { RecordedApp } from '../../shared/shared-page.ts';
import { ViewHost } from '../mcp-apps/view-host.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { recordedLink } from './recorded-link.ts';

const FIRST_HEIGHT = 320;
const NOT_RECORDED = 'That was not done in a rehearsal, so the recording has no answer to it.';

interface Props {
  app: RecordedApp;
  /** Both JSON. */
  toolArguments: string;
  result: string;
}

function Frame({ app, toolArguments, result, onStop }: Props & { onStop: (reason: string) => void }): ReactNode {
  const frame = useRef<HTMLIFrameElement>(null);
  const [height, setHeight] = useState(FIRST_HEIGHT);
  const [remark, setRemark] = useState('');
  useEffect(() => {
    const link = recordedLink(app, {
      answered: (wasRecorded) => setRemark(wasRecorded ? '' : NOT_RECORDED),
      left: () => onStop('It tried to go to another page.'),
    });
    const host = new ViewHost(frame.current as HTMLIFrameElement, { tool: app.tool, toolArguments }, link, {
      resized: setHeight,
      offersLink: (url) => setRemark(`The App offers a link: ${url}`),
      says: (text) => setRemark(`The App's message, which no model gets here: ${text}`),
      givesContext: (text) => setRemark(text && `The App's context, which no model gets here: ${text}`),
      stopped: onStop,
    });
    // An App that is closed before it has its result needs none.
    host.finish({ result }).catch(() => {});
    return () => host.close();
  }, [app, toolArguments, result, onStop]);
  return (
    <figure className="app-view">
      <iframe ref={frame} title="MCP App" sandbox="allow-scripts allow-forms" height={height} />
      <figcaption className="dim small">MCP App, sandboxed, answered from the recording.</figcaption>
      <p className="wrapped" role="status">
        <SafeText text={clip(remark, 2000)} />
      </p>
    </figure>
  );
}

/** An App is a server's own code, so it runs only when the reader asks. */
export function RecordedAppView(props: Props): ReactNode {
  const [started, setStarted] = useState(false);
  const [stopped, setStopped] = useState<string>();
  if (started && stopped === undefined) return <Frame {...props} onStop={setStopped} />;
  function start(): void {
    setStopped(undefined);
    setStarted(true);
  }
  return (
    <p className="row wraps">
      <button type="button" className="primary" onClick={start}>
        Start the App
      </button>
      <span className={stopped ? 'warning' : 'dim'} role="status">
        {stopped ? `The App was closed. ${stopped}` : "It is the server's own code, and runs in a sandbox."}
      </span>
    </p>
  );
}
