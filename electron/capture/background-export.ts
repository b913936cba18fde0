// The window's way to export. An entry is masked whole, which for a large one takes seconds, so a worker does it.
import { once } from 'node:events';
import { fstatSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { Failure, type Problem } from '../../shared/failure.ts';
import type { ExportFormat } from '../../shared/traffic.ts';
import type { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { NamedSecret } from '../secrets/secret-rules.ts';
import type { Capture } from './capture.ts';
import { type ExportedRows, exportText, saveExport } from './exports.ts';

/** A smaller capture is exported sooner than a worker starts. */
const SMALLEST_FOR_WORKER = 2 ** 18;

export interface ExportJob {
  source: string;
  target: string;
  format: ExportFormat;
  entries: Uint32Array;
  secrets: NamedSecret[];
}

interface ExportOrder {
  view: ExportedRows;
  format: ExportFormat;
  masker: OutboundMasker;
  target: string;
}

/** A file that has been moved or deleted can be read only by the thread that has it open. */
function isStillAtItsPath({ path, fd }: Capture): boolean {
  return statSync(path, { throwIfNoEntry: false })?.ino === fstatSync(fd).ino;
}

export async function exportInBackground(order: ExportOrder, programFolder: string): Promise<void> {
  const { view, format, masker, target } = order;
  const { capture } = view;
  if (capture.index.bytes < SMALLEST_FOR_WORKER || !isStillAtItsPath(capture))
    return saveExport(exportText(view, format, masker), target, capture.path);
  const job: ExportJob = { source: capture.path, target, format, entries: view.entries(), secrets: masker.known() };
  const worker = new Worker(join(programFolder, 'export-worker.cjs'), { workerData: job });
  const [problem] = (await once(worker, 'message')) as [Problem | undefined];
  if (problem) throw new Failure(problem.code, problem.message, { hint: problem.hint });
}
