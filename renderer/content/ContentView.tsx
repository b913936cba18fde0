import './content.css';
import { type ReactNode, useState } from 'react';
import { type Content, type ContentPart, withoutRepeats } from '../../shared/content.ts';
import type { CallOutcome } from '../../shared/servers.ts';
import { JsonTree } from '../body/JsonTree.tsx';
import { ask } from '../bridge.ts';
import { useAction, useLoaded } from '../ui/hooks.ts';
import { ProblemView } from '../ui/notices.tsx';
import { SafeText } from '../ui/SafeText.tsx';
import { Caption, EncodedPart, JsonPart, type Source, TextPart } from './parts.tsx';
import { WebLink } from './WebLink.tsx';

const PARTS_AT_ONCE = 20;

interface Props extends Source {
  /** The server that can read the resources linked to. */
  serverId?: string;
  /** Shows the JSON as it was sent, not its parts. */
  whole?: boolean;
  forAudience?: boolean;
}

/** A link is followed only when the user asks, and then through the server. */
function LinkPart({ part, serverId }: { part: ContentPart & { type: 'link' }; serverId?: string }): ReactNode {
  const reading = useAction<CallOutcome>();
  const { result, problem = reading.problem } = reading.value ?? {};
  const { uri, name, description } = part;
  return (
    <figure className="resource-link">
      <Caption part={part} kind="resource link">
        {serverId && (
          <button
            type="button"
            className="link"
            disabled={reading.running}
            onClick={() => reading.follow(ask('readResource', { serverId, uri }))}
          >
            {reading.running ? 'Reading…' : result ? 'Read again' : 'Read'}
          </button>
        )}
      </Caption>
      <p className="wrapped">
        {name && (
          <strong>
            <SafeText text={name} />{' '}
          </strong>
        )}
        <code>
          <WebLink url={uri} spelt>
            <SafeText text={uri} />
          </WebLink>
        </code>
      </p>
      {description && (
        <p className="dim wrapped">
          <SafeText text={description} />
        </p>
      )}
      {problem && <ProblemView problem={problem} />}
      {result && <ContentView captureId={result.captureId} entry={result.entry} />}
    </figure>
  );
}

/** For content that has been fetched already. */
export function Parts({
  content,
  serverId,
  whole,
  forAudience,
  captureId,
  entry,
}: Props & { content: Content }): ReactNode {
  const [most, setMost] = useState(PARTS_AT_ONCE);
  const source = { captureId, entry };
  if (whole) return <JsonTree source={source} outline={content.whole} />;
  const parts = forAudience ? withoutRepeats(content.parts) : content.parts;
  return (
    <div className="stack content">
      {parts.slice(0, most).map((part, index) => {
        if (part.type === 'text')
          return <TextPart key={index} part={part} source={source} alone={parts.length === 1} />;
        if (part.type === 'json') return <JsonPart key={index} part={part} source={source} />;
        if (part.type === 'link') return <LinkPart key={index} part={part} serverId={serverId} />;
        return <EncodedPart key={index} part={part} source={source} />;
      })}
      {parts.length > most && (
        <button type="button" onClick={() => setMost(most + PARTS_AT_ONCE)}>
          Show more ({parts.length - most} left)
        </button>
      )}
      {parts.length === 0 && <p className="dim">The call finished, and its result is empty.</p>}
    </div>
  );
}

function Fetched({ path, ...props }: Props & { path: string[] }): ReactNode {
  const { captureId, entry } = props;
  const { value, problem } = useLoaded('', () => ask('getContent', { captureId, entry, path }));
  return problem ? <ProblemView problem={problem} /> : value && <Parts {...props} content={value} />;
}

/** A tool's result, a prompt's messages or a resource's contents. `path` leads to them from the entry's message. */
export function ContentView({ path = ['result'], ...props }: Props & { path?: string[] }): ReactNode {
  return <Fetched key={[props.captureId, props.entry, ...path].join()} {...props} path={path} />;
}
