import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import { Failure } from '../../shared/failure.ts';
import { showControls } from '../../shared/format.ts';

/** What is typed for a `hidden` question is not echoed. */
export type Ask = (question: string, hidden?: boolean) => Promise<string>;

/** Lets `interview` ask whoever is at the terminal. */
export async function prompting<Value>(interview: (ask: Ask) => Promise<Value>, signal?: AbortSignal): Promise<Value> {
  let echoes = true;
  const output = new Writable({
    write(chunk: Buffer, _encoding, done) {
      if (echoes) process.stderr.write(chunk);
      done();
    },
  });
  const reader = createInterface({ input: process.stdin, output, terminal: true, historySize: 0, signal });
  // While a line is being edited, Ctrl+C is only a key.
  reader.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const lines = reader[Symbol.asyncIterator]();
  try {
    return await interview(async (question, hidden = false) => {
      reader.setPrompt(showControls(question));
      reader.prompt();
      echoes = !hidden;
      const line = await lines.next();
      echoes = true;
      if (hidden) process.stderr.write('\n');
      signal?.throwIfAborted();
      if (line.done) throw new Failure('protocol', 'The input ended before the question was answered.');
      return line.value;
    });
  } finally {
    reader.close();
  }
}
