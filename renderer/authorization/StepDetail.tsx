import type { ReactNode } from 'react';
import type { HeaderList } from '../../shared/entries.ts';
import { indentJson, jsonObjectProblem } from '../../shared/json.ts';
import type { OAuthStep } from '../../shared/oauth.ts';
import type { ServerState } from '../../shared/servers.ts';
import { showEntry } from '../traffic/traffic-store.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { showAuthorization } from './authorization-store.ts';

function Pairs({ pairs, separator }: { pairs: HeaderList; separator: string }): ReactNode {
  return (
    <pre>
      {pairs.map(([name, value], index) => (
        <div key={index}>
          <span className="dim">
            <SafeText text={name + separator} />
          </span>
          <SafeText text={value} revealable />
        </div>
      ))}
    </pre>
  );
}

function Parameters({ query }: { query: string }): ReactNode {
  return <Pairs pairs={[...new URLSearchParams(query)]} separator=" = " />;
}

function Half({ line, headers = [], body }: { line: string; headers?: HeaderList; body?: string }): ReactNode {
  const isForm = headers.some(([name, value]) => name === 'content-type' && value.includes('x-www-form-urlencoded'));
  return (
    <>
      <div>
        <h3 className="mono wrapped">
          <SafeText text={line} />
        </h3>
        <Pairs pairs={headers} separator=": " />
      </div>
      {body && isForm && <Parameters query={body} />}
      {body && !isForm && (
        <pre>
          <SafeText text={jsonObjectProblem(body) ? body : indentJson(body)} revealable />
        </pre>
      )}
    </>
  );
}

/** The two steps that pass through the browser have an address in place of an exchange. */
function Summary({ text }: { text: string }): ReactNode {
  const [, address, query] = /^(\w\S*?:\S+?)\?(\S+)$/.exec(text) ?? [];
  return (
    <div>
      <p className={address ? 'mono wrapped' : 'wrapped'}>
        <SafeText text={address ?? text} />
      </p>
      {query && <Parameters query={query} />}
    </div>
  );
}

export function StepDetail({
  step,
  number,
  server,
}: {
  step: OAuthStep;
  number: number;
  server: ServerState;
}): ReactNode {
  const { title, summary, outcome, problem, exchange } = step;
  const { captureId, profile } = server;
  return (
    <section className="scrolls stack" aria-label="Step" tabIndex={0}>
      <div className="row">
        <h2 className="grow">
          {number}. {title}
        </h2>
        {problem && (
          <button type="button" className="link" onClick={() => showAuthorization(profile.id, 'settings')}>
            Edit the settings
          </button>
        )}
        {exchange && captureId && (
          <button type="button" className="link" onClick={() => void showEntry(captureId, exchange.entry)}>
            Show in Traffic
          </button>
        )}
      </div>
      {problem && <ProblemView problem={problem} />}
      {(!exchange || outcome === 'missed') && <Summary text={summary} />}
      {exchange && (
        <Half
          line={`${exchange.method} ${exchange.url}`}
          headers={exchange.requestHeaders}
          body={exchange.requestBody}
        />
      )}
      {exchange?.status && (
        <Half line={`Answered ${exchange.status}`} headers={exchange.responseHeaders} body={exchange.responseBody} />
      )}
    </section>
  );
}
