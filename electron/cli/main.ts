#!/usr/bin/env -S node --
// Without the `--`, Node takes a server's --env-file as its own, and obeys the NODE_OPTIONS in it.
import packageJson from '../../package.json' with { type: 'json' };
import { asFailure, isRefusal } from '../../shared/failure.ts';
import { currentMachine } from '../environment/machine.ts';
import { OPEN, parseInvocation } from './arguments.ts';
import { helpFor } from './help.ts';
import { EXIT, Terminal } from './terminal.ts';

async function run(args: string[], terminal: Terminal): Promise<number> {
  try {
    const invocation = parseInvocation(args);
    const { command, flags } = invocation;
    if (flags.reveal) terminal.reveal();
    if (flags.help || flags.version) {
      await terminal.write(flags.help ? helpFor(command) : packageJson.version);
      return EXIT.fine;
    }
    // Given a capture, check looks for the server in there.
    const readsCapture = command?.name === 'check' && invocation.operand !== undefined;
    if (command?.target && flags.server !== undefined && !readsCapture) {
      const { configuredServer } = await import('./configured.ts');
      // `open` leaves any questions to the window.
      invocation.configured = await configuredServer(
        invocation,
        currentMachine(),
        command === OPEN ? undefined : terminal,
      );
    }
    const perform = await (command ?? OPEN).load();
    const context = { invocation, terminal, programFolder: __dirname };
    // A tap does not start over: its host has to stay connected.
    if (!flags.reload || command?.name === 'tap') return await perform(context, args);
    return await (await import('./reloading.ts')).repeatOnSave(context, (again) => perform(again, args));
  } catch (error) {
    terminal.complain(error);
    const failure = asFailure(error);
    return isRefusal(failure) || failure.code === 'storage' ? EXIT.usage : EXIT.failed;
  }
}

// The packaged command line sets this for its own runtime; a server must not inherit it.
if (process.versions.electron) delete process.env.ELECTRON_RUN_AS_NODE;
const terminal = new Terminal();
void run(process.argv.slice(2), terminal).then(async (status) => {
  await terminal.flush();
  if (terminal.failure) terminal.complain(terminal.failure);
  // A socket that is still connecting cannot be recalled, and would hold the process.
  process.exit(terminal.failure ? EXIT.usage : status);
});
