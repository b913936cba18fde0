import { type ReactNode, useEffect, useState } from 'react';
import type { CallSpan, DuringCall as Story, FailingLine } from '../../shared/debugging.ts';
import { plural } from '../../shared/format.ts';
import { ask, bridge } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';
import { FailingLineView } from './FailingLineView.tsx';

/** A trace, or what a sandbox saw, may come after the reply. */
const LATE_NEWS = 3000;
const LOOK_INTERVAL = 60;

/** Grows while the capture does, for a moment after the call. */
function useLateNews(captureId: string): number {
  const [count, setCount] = useState(0);
  useEffect(() => {
    let look: number | undefined;
    const stop = bridge.on('traffic', (grown) => {
      if (!grown.includes(captureId)) return;
      look ??= window.setTimeout(() => {
        look = undefined;
        setCount((last) => last + 1);
      }, LOOK_INTERVAL);
    });
    const end = setTimeout(stop, LATE_NEWS);
    return () => {
      stop();
      clearTimeout(end);
      clearTimeout(look);
    };
  }, [captureId]);
  return count;
}

function Happenings({ story: { happenings, earlier, overlapped } }: { story: Story }): ReactNode {
  return (
    <section className="during-call" aria-label="During this call">
      <h3>During this call</h3>
      {earlier > 0 && <p className="dim">Traffic has {plural(earlier, 'earlier line')}.</p>}
      <dl className="mono">
        {happenings.map(({ entry, kind, text, outcome, troubled }) => (
          <div key={entry}>
            <dt className="dim">{kind}</dt>
            <dd className="wrapped">
              <SafeText text={text} />{' '}
              {outcome && (
                <span className={troubled ? 'warning' : 'ok'}>
                  <SafeText text={outcome} />
                </span>
              )}
            </dd>
          </div>
        ))}
      </dl>
      {overlapped && <p className="dim">Another request was sent meanwhile, and some of this may be its doing.</p>}
    </section>
  );
}

interface Props {
  serverId: string;
  span: CallSpan;
  /** Takes the place of the failing line where there is none. */
  children?: ReactNode;
}

/** Stands below a result: the line that failed, and what the server did and said. */
export function DuringCall({ serverId, span, children }: Props): ReactNode {
  const news = useLateNews(span.captureId);
  const { value: story } = useLoaded(`${span.from} ${news}`, () => ask('getDuringCall', { serverId, ...span }));
  // The source stays as it was first read: the next save may come at once.
  const [kept, keep] = useState<FailingLine>();
  if (!kept && story?.failing?.frames[0]) keep(story.failing);
  const failing = kept ?? story?.failing;
  return (
    <>
      {failing ? <FailingLineView serverId={serverId} failing={failing} /> : story && children}
      {story && story.happenings.length > 0 && <Happenings story={story} />}
    </>
  );
}
