// The data that is in the page, as text in two inert elements.
import { Bodies } from '../../shared/capture/bodies.ts';
import { CaptureIndex } from '../../shared/capture/capture-index.ts';
import type { StoredEntries } from '../../shared/capture/stored-entries.ts';
import { CONTENTS_ID, ENTRIES_ID, type PageContents } from '../../shared/shared-page.ts';

export const CAPTURE_ID = 'page';

/** The element goes, so that its text is not held twice. */
function takeText(id: string): string {
  const template = document.getElementById(id) as HTMLTemplateElement;
  template.remove();
  return template.content.textContent;
}

function entriesIn(bytes: Uint8Array): StoredEntries {
  const index = new CaptureIndex();
  const decoder = new TextDecoder();
  index.ingest(bytes);
  return {
    index,
    line(position, most = Infinity) {
      const start = index.offsets.get(position);
      return decoder.decode(bytes.subarray(start, start + Math.min(most, index.lengths.get(position))));
    },
    positionOf: (number) => index.positionOf(number) ?? index.count,
  };
}

export const contents = JSON.parse(takeText(CONTENTS_ID)) as PageContents;
export const entries = entriesIn(new TextEncoder().encode(takeText(ENTRIES_ID)));
export const bodies = new Bodies(entries, CAPTURE_ID);
