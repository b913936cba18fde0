import './body.css';
import { type ReactNode, useState } from 'react';
import { formatCount } from '../../shared/format.ts';
import type { Locator, TextPage } from '../../shared/traffic.ts';
import { act } from '../shell/app-store.ts';
import { SafeText } from '../ui/SafeText.tsx';

/** Text of any length, a page at a time. */
export function PagedText({ locator, first }: { locator: Locator; first: TextPage }): ReactNode {
  const [{ text, page, pages }, setShown] = useState(first);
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
    <div className="paged-text">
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
      <pre>{text === '' ? <span className="dim">(empty text)</span> : <SafeText text={text} revealable />}</pre>
    </div>
  );
}
