import { dirname, resolve } from 'node:path';
import { GROUPS } from '../../shared/filter.ts';
import { formatCount, formatDuration, formatSize, oneLine, showControls, table } from '../../shared/format.ts';
import { EXPORT_FORMATS, type MethodFigures, type Row } from '../../shared/traffic.ts';
import { Capture } from '../capture/capture.ts';
import { exportText, inBatches } from '../capture/exports.ts';
import { FilteredView } from '../capture/filtered-view.ts';
import { readRow } from '../../shared/capture/rows.ts';
import { scan } from '../capture/scan.ts';
import { figuresOf } from '../../shared/capture/statistics.ts';
import { atOnce } from '../../shared/steps.ts';
import { currentMachine, parentVariables } from '../environment/machine.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import { captureNotes } from '../storage/capture-notes.ts';
import { dataFolder } from '../storage/data-folder.ts';
import { secretsOfVariables } from '../storage/profile-texts.ts';
import { usageError } from './grammar/command.ts';
import type { Context } from './planning.ts';
import { EXIT } from './terminal.ts';

const serverTag = (server: string | undefined): string => (server === undefined ? '' : `[${oneLine(server)}] `);

function describeRow(row: Row): string {
  const { time, dir, level, leak, nested, server, label, summary, outcome, took, note, pending } = row;
  const arrow = dir === 'out' ? '->' : dir === 'in' ? '<-' : '  ';
  const wait = took === undefined ? pending && 'no reply' : formatDuration(took);
  const remarks = [level, leak && `leaks ${leak.join(' ')}`, note, wait].filter(Boolean).join(', ');
  const words = [summary, outcome && `=> ${outcome}`, remarks && `(${remarks})`].filter(Boolean).join(' ');
  const name = `${nested ? '  ' : ''}${oneLine(label)}`.padEnd(26);
  return `${(time / 1000).toFixed(3).padStart(9)} ${arrow} ${name} ${serverTag(server)}${words}`.trimEnd();
}

function describeFigures(figures: MethodFigures[]): string {
  const time = (ms: number | undefined): string => (ms === undefined ? '' : formatDuration(ms));
  return table([
    ['METHOD', 'TOOL', 'COUNT', 'ERRORS', 'P50', 'P95', 'BYTES'],
    ...figures.map(({ server, method, tool = '', count, errors, p50, p95, bytes }) => [
      serverTag(server) + oneLine(method),
      oneLine(tool),
      formatCount(count),
      formatCount(errors),
      time(p50),
      time(p95),
      formatSize(bytes),
    ]),
  ]);
}

function* linesOf(view: FilteredView, { json, stats }: Context['invocation']['flags']): Generator<string> {
  const { capture } = view;
  const methods = stats && atOnce(figuresOf(view));
  if (methods) yield `${json ? JSON.stringify({ methods }) : describeFigures(methods)}\n`;
  else if (json) for (const position of view.entries()) yield `${capture.line(position)}\n`;
  else for (const position of view.rows.slice()) yield `${describeRow(readRow(capture, position))}\n`;
}

const FORMATS = [...EXPORT_FORMATS, 'html'] as const;

async function exportOf(
  view: FilteredView,
  format: (typeof FORMATS)[number],
  { invocation, programFolder }: Context,
): Promise<AsyncGenerator<string>> {
  const machine = currentMachine();
  if (format !== 'html')
    return exportText(view, format, new OutboundMasker(secretsOfVariables([...parentVariables(machine)])));
  const [{ capturePage }, { pageMaskerFor }] = await Promise.all([
    import('../sharing/capture-page.ts'),
    import('../sharing/page-masker.ts'),
  ]);
  const { hide: words = [], filter = '' } = invocation.flags;
  const { path, header } = view.capture;
  const masker = pageMaskerFor(machine, {
    secrets: [],
    words,
    folders: [dirname(resolve(path)), dirname(programFolder)],
  });
  return capturePage(view, { name: header.name, filter }, { masker, programFolder });
}

export async function log(context: Context): Promise<number> {
  const { invocation, terminal } = context;
  const { flags, operand = '' } = invocation;
  const format = FORMATS.find((known) => known === flags.export);
  if (flags.export !== undefined && !format) throw usageError('--export takes capture, har or html.');
  if (flags.hide && format !== 'html') throw usageError('--hide goes with --export html.');
  if (format && flags.stats) throw usageError('Give either --export or --stats.');
  const capture = await Capture.open(operand);
  const machine = currentMachine();
  const { pins } = captureNotes(dataFolder(machine), (message) => terminal.note(message)).get(capture.header);
  const view = new FilteredView(capture, flags.filter ?? '', GROUPS, async (job) => scan(job), pins);
  await view.catchUp();
  // Not through `terminal.write`, which would end each batch with a line end, also in the middle of a HAR string.
  for await (const batch of format ? await exportOf(view, format, context) : inBatches(linesOf(view, flags))) {
    await new Promise((done) => process.stdout.write(showControls(batch), done));
    if (terminal.closed) break;
  }
  if (capture.damage) terminal.note(`warning: ${capture.damage}`);
  capture.close();
  return EXIT.fine;
}
