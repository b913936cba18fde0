import type { Capture } from '../capture/capture.ts';
import { wholeEntries } from '../capture/exports.ts';
import type { FilteredView } from '../capture/filtered-view.ts';
import { Failure } from '../../shared/failure.ts';
import { type PageSetup, pageText, requireRoomFor } from './page-file.ts';

interface About {
  name: string;
  /** The query that made the view. It stays out of the page, since it may name what was to be left out. */
  filter: string;
}

function rowsLeftOut({ index }: Capture, positions: number[]): number {
  const rowsOf = (chosen: Iterable<number>): number =>
    new Set(Array.from(chosen, (position) => index.rowOf(position))).size;
  return rowsOf(Array(index.count).keys()) - rowsOf(positions);
}

async function* piecesOf(
  view: FilteredView,
  positions: number[],
  { name, filter }: About,
  setup: PageSetup,
): AsyncGenerator<string> {
  const { capture } = view;
  const { mask } = setup.masker;
  const cleared = await setup.masker.studyCapture(capture);
  const contents = {
    title: mask(name),
    recordedAt: capture.header.startedAt,
    isFiltered: filter.trim() !== '',
    leftOut: rowsLeftOut(capture, positions),
    damage: capture.damage && mask(capture.damage),
  };
  yield* pageText(contents, capture, positions, setup, cleared);
}

/** The entries that pass a filter, as a page. Refuses at once where there are none, or too many. */
export function capturePage(view: FilteredView, about: About, setup: PageSetup): AsyncGenerator<string> {
  const positions = wholeEntries(view);
  if (positions.length === 0)
    throw new Failure(
      'state',
      `There is nothing to export: ${about.filter ? 'no entry passes the filter' : 'there are no entries'}.`,
    );
  requireRoomFor(
    view.capture,
    positions,
    'Export a part of them with a filter, such as is:error, time<60 or -size>1MB.',
  );
  return piecesOf(view, positions, about, setup);
}
