import './body.css';
import { createContext, type ReactNode, use } from 'react';
import { MASKED } from '../../shared/entries.ts';
import { escapeRegExp } from '../../shared/spellings.ts';
import { SafeText } from '../ui/SafeText.tsx';

const MOST_MARKS = 2000;

/** What to highlight, as `hitsPattern` gives it. */
export const Hits = createContext('');

export function hitsPattern(hits: string[]): string {
  return hits
    .filter(Boolean)
    .toSorted((a, b) => b.length - a.length)
    .map(escapeRegExp)
    .join('|');
}

/** Every second piece is a hit. */
function cutAtHits(text: string, pattern: string): string[] {
  const pieces: string[] = [];
  let done = 0;
  // A placeholder is matched whole, so that no hit cuts it in two.
  for (const hit of pattern ? text.matchAll(new RegExp(`${MASKED.source}|${pattern}`, 'gi')) : []) {
    if (hit[1] !== undefined) continue;
    const count = pieces.push(text.slice(done, hit.index), hit[0]);
    done = hit.index + hit[0].length;
    if (count > 2 * MOST_MARKS) break;
  }
  return [...pieces, text.slice(done)];
}

/** Text from a server, with what is being sought highlighted. */
export function Marked({ text, revealable }: { text: string; revealable?: boolean }): ReactNode {
  const pattern = use(Hits);
  return cutAtHits(text, pattern).map((piece, index) => {
    const shown = <SafeText key={index} text={piece} revealable={revealable} />;
    return index % 2 === 0 ? shown : <mark key={index}>{shown}</mark>;
  });
}
