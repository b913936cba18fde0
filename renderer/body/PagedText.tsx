import './body.css';
import { type ReactNode, use, useEffect, useRef, useState } from 'react';
import { formatCount } from '../../shared/format.ts';
import type { Find, Locator, TextPage } from '../../shared/traffic.ts';
import { FromCapture } from '../ui/SafeText.tsx';
import { act } from '../workbench/app-store.ts';
import { asksToFind, FindBox } from './FindBox.tsx';
import { Hits, hitsPattern, Marked } from './Marked.tsx';

/** A shorter text has a search box only on request. */
const LONGEST_AT_A_GLANCE = 1000;

interface Props {
  locator: Locator;
  first: TextPage;
  initiallySought?: string;
}

/** Text of any length, a page at a time. */
export function PagedText({ locator, first, initiallySought = '' }: Props): ReactNode {
  const [{ text, page, pages }, setShown] = useState(first);
  const [sought, setSought] = useState(initiallySought);
  const [findAsked, setFindAsked] = useState(false);
  const [found, setFound] = useState<Find>();
  const filterHits = use(Hits);
  const body = useRef<HTMLPreElement>(null);
  useEffect(() => {
    const mark = found && body.current?.querySelectorAll('mark')[found.earlier];
    mark?.setAttribute('aria-current', 'true');
    mark?.scrollIntoView({ block: 'center' });
    return () => mark?.removeAttribute('aria-current');
  }, [found]);
  const turn = (label: string, to: number): ReactNode => (
    <button
      type="button"
      className="link"
      disabled={to === page || to < 0 || to >= pages}
      onClick={() => void act('getText', { ...locator, page: to }).then((next) => next && setShown(next))}
    >
      {label}
    </button>
  );
  return (
    <div className="paged-text" tabIndex={-1} onKeyDown={(event) => asksToFind(event) && setFindAsked(true)}>
      {(findAsked || sought || first.text.length > LONGEST_AT_A_GLANCE) && (
        <div className="row wraps body-bar">
          <FindBox
            locator={locator}
            asText
            sought={sought}
            autoFocus={findAsked}
            onSeek={setSought}
            onFind={(find) => {
              setShown(find.page ?? first);
              setFound(find);
            }}
          />
          {pages > 1 && (
            <div className="row pager">
              <span className="dim">
                Page {formatCount(page + 1)} of {formatCount(pages)}
              </span>
              {turn('First', 0)}
              {turn('Previous', page - 1)}
              {turn('Next', page + 1)}
              {turn('Last', pages - 1)}
            </div>
          )}
        </div>
      )}
      <Hits value={sought ? hitsPattern([sought]) : filterHits}>
        <pre ref={body}>
          <FromCapture id={locator.captureId}>
            {text === '' ? <span className="dim">(empty text)</span> : <Marked text={text} revealable />}
          </FromCapture>
        </pre>
      </Hits>
    </div>
  );
}
