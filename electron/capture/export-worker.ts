import { parentPort, workerData } from 'node:worker_threads';
import { toProblem } from '../../shared/failure.ts';
import { OutboundMasker } from '../secrets/outbound-masker.ts';
import type { ExportJob } from './background-export.ts';
import { Capture } from './capture.ts';
import { exportText, saveExport } from './exports.ts';

const { source, target, format, entries, secrets } = workerData as ExportJob;
const masker = new OutboundMasker(secrets);

Capture.open(source)
  .then((capture) => saveExport(exportText({ capture, entries: () => entries }, format, masker), target, source))
  .then(
    () => parentPort?.postMessage(undefined, []),
    (error: unknown) => parentPort?.postMessage(toProblem(error, masker.mask), []),
  );
