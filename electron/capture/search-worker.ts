import { parentPort } from 'node:worker_threads';
import { scan, type ScanJob } from './scan.ts';

parentPort?.on('message', (job: ScanJob) => parentPort?.postMessage(scan(job), []));
