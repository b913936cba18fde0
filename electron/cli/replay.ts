import { once } from 'node:events';
import { Failure } from '../../shared/failure.ts';
import { plural } from '../../shared/format.ts';
import { Recording } from '../capture/recording.ts';
import { replayOnLoopback, replayOnStreams } from '../replay/serving.ts';
import { onInterrupt } from './interruption.ts';
import type { Context } from './planning.ts';
import { portOf } from './port.ts';
import { EXIT } from './terminal.ts';

export async function replay({ invocation: { flags, operand = '' }, terminal }: Context): Promise<number> {
  const { port, instant = false } = flags;
  const wantedPort = portOf(flags);
  const recording = await Recording.open(operand, flags.server);
  const { exchanges, handshake, capture } = recording;
  if (exchanges.length === 0 && !handshake)
    throw new Failure('storage', `${operand} has nothing to replay: no request in it was answered.`);
  if (capture.damage) terminal.note(`warning: ${capture.damage}`);
  terminal.note(`Replaying ${plural(exchanges.length, 'recorded answer')} of ${recording.name}.`);
  const options = { instant, onMiss: (explanation: string) => terminal.note(`warning: ${explanation}`) };
  if (port === undefined) await replayOnStreams(recording, options, process.stdin, process.stdout);
  else {
    const interrupted = once(onInterrupt(), 'abort');
    const listener = await replayOnLoopback(recording, options, wantedPort);
    await terminal.write(`${listener.origin}/mcp`);
    await interrupted;
    await listener.close();
  }
  return EXIT.fine;
}
