// Searches within one value, however large.
import type { JsonNode } from '../json.ts';
import { escapeRegExp } from '../spellings.ts';
import { type Find, MOST_FINDS, TEXT_PAGE } from '../traffic.ts';
import { anyCasePattern } from './any-case.ts';
import { pageOf } from './outline.ts';

function placesOf(source: string, text: string): number[] {
  const places: number[] = [];
  for (const { index } of text.matchAll(new RegExp(source, 'gi'))) if (places.push(index) === MOST_FINDS) break;
  return places;
}

function countBetween(places: number[], from: number, to: number): number {
  return places.filter((place) => place >= from && place < to).length;
}

/** `turn` counts finds from 0, and wraps round at both ends. */
export function findInText(text: string, sought: string, turn: number): Find {
  const places = placesOf(escapeRegExp(sought), text);
  const place = places.at(turn % places.length);
  if (place === undefined) return { count: 0, trail: [], earlier: 0 };
  const page = Math.floor(place / TEXT_PAGE);
  const earlier = countBetween(places, page * TEXT_PAGE, place);
  return { count: places.length, trail: [], earlier, page: pageOf(text, page) };
}

export function findInTree(root: JsonNode, sought: string, turn: number): Find {
  const places = placesOf(anyCasePattern(sought), root.raw).map((place) => place + root.start);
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
