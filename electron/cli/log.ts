import { GROUPS } from '../../shared/filter.ts';
import { formatDuration } from '../../shared/format.ts';
import type { Row } from '../../shared/traffic.ts';
import { Capture } from '../capture/capture.ts';
import { FilteredView } from '../capture/filtered-view.ts';
import { readRow } from '../capture/rows.ts';
import { scan } from '../capture/scan.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

const BATCH = 2 ** 18;

function describeRow({ time, dir, level, label, summary, outcome, took, note, pending }: Row): string {
  const arrow = dir === 'out' ? '->' : dir === 'in' ? '<-' : '  ';
  const remarks = [level, note, took === undefined ? pending && 'no reply' : formatDuration(took)]
    .filter(Boolean)
    .join(', ');
  const words = [summary, outcome && `=> ${outcome}`, remarks && `(${remarks})`].filter(Boolean).join(' ');
  return `${(time / 1000).toFixed(3).padStart(9)} ${arrow} ${label.padEnd(26)} ${words}`.trimEnd();
}

export async function log({ invocation, terminal }: Context): Promise<number> {
  const { flags, operand = '' } = invocation;
  const capture = await Capture.open(operand);
  const view = new FilteredView(capture, flags.filter ?? '', GROUPS, async (job) => scan(job));
  await view.catchUp();
  const rows = view.rows.slice(0, Infinity);
  // A row is a request with its reply; as stored entries, the two stand apart in the order they happened.
  const positions = flags.json
    ? Uint32Array.from([
        ...rows,
        ...Array.from(rows, (row) => capture.index.reply(row)).filter((reply) => reply !== undefined),
      ]).toSorted()
    : rows;
  let batch = '';
  for (const position of positions) {
    batch += `${flags.json ? capture.line(position) : describeRow(readRow(capture, position))}\n`;
    if (batch.length < BATCH) continue;
    await terminal.write(batch);
    batch = '';
    if (terminal.closed) break;
  }
  if (batch) await terminal.write(batch);
  if (capture.damage) terminal.note(`warning: ${capture.damage}`);
  capture.close();
  return EXIT.fine;
}
