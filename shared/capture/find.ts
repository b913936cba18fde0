// Searches within one value, however large.
import type { JsonNode } from '../json.ts';
import { escapeRegExp } from '../spellings.ts';
import type { Steps } from '../steps.ts';
import { type Find, MOST_FINDS, TEXT_PAGE } from '../traffic.ts';
import { anyCasePattern } from './any-case.ts';
import { pageOf } from './outline.ts';

/** Characters that are searched in one step. */
const STEP = 2 ** 19;
/** More than one sought character takes, however it is escaped. */
const LONGEST_SPELLING = 64;

function* placesOf(source: string, sought: string, text: string): Steps<number[]> {
  const pattern = new RegExp(source, 'gi');
  const places: number[] = [];
  for (let from = 0; from < text.length;) {
    let next = from + STEP;
    for (const { index, 0: found } of text.slice(from, next + sought.length * LONGEST_SPELLING).matchAll(pattern)) {
      if (index >= STEP) break;
      if (places.push(from + index) === MOST_FINDS) return places;
      next = Math.max(next, from + index + found.length);
    }
    from = next;
    yield;
  }
  return places;
}

function countBetween(places: number[], from: number, to: number): number {
  return places.filter((place) => place >= from && place < to).length;
}

/** `turn` counts finds from 0, and wraps round at both ends. */
export function* findInText(text: string, sought: string, turn: number): Steps<Find> {
  const places = yield* placesOf(escapeRegExp(sought), sought, text);
  const place = places.at(turn % places.length);
  if (place === undefined) return { count: 0, trail: [], earlier: 0 };
  const page = Math.floor(place / TEXT_PAGE);
  const earlier = countBetween(places, page * TEXT_PAGE, place);
  return { count: places.length, trail: [], earlier, page: pageOf(text, page) };
}

export function* findInTree(root: JsonNode, sought: string, turn: number): Steps<Find> {
  const places = (yield* placesOf(anyCasePattern(sought), sought, root.raw)).map((place) => place + root.start);
  const place = places.at(turn % places.length);
  if (place === undefined) return { count: 0, trail: [], earlier: 0 };
  const trail: number[] = [];
  let node = root;
  for (let step = node.childAround(place); step; step = place > node.start ? node.childAround(place) : undefined) {
    trail.push(step[0]);
    node = step[1];
  }
  return { count: places.length, trail, earlier: countBetween(places, node.start, place) };
}
