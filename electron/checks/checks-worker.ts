import { parentPort } from 'node:worker_threads';
import { messageOf } from '../../shared/failure.ts';
import { JOBS, type Jobs } from './jobs.ts';

parentPort?.on('message', ({ id, name, input }: { id: number; name: keyof Jobs; input: never }) => {
  JOBS[name](input).then(
    (value) => parentPort?.postMessage({ id, value }, []),
    (error: unknown) => parentPort?.postMessage({ id, fault: messageOf(error) }, []),
  );
});
