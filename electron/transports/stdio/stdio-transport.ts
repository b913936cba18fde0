import { StringDecoder } from 'node:string_decoder';
import { defaultStdioName } from '../../../shared/defaults.ts';
import { noteEvent, type Timeline, warn } from '../../../shared/entries.ts';
import type { Verdict } from '../../../shared/environment.ts';
import { asFailure, Failure, messageOf } from '../../../shared/failure.ts';
import { formatDuration, plural } from '../../../shared/format.ts';
import { parseOptions, type StdioOptions, stdioOptions, type StdioOptionsInput } from '../../../shared/options.ts';
import { waitAtMost } from '../../base/waiting.ts';
import { currentMachine, type Machine } from '../../environment/machine.ts';
import { verifyEnvironment } from '../../environment/verify.ts';
import { type Launch, prepareLaunch } from '../../process/launch.ts';
import { type Exit, type Launcher, type RunningProcess, startProcess } from '../../process/launcher.ts';
import { type Outgoing, type Receiver, refuseAfterClose, type Transport } from '../transport.ts';
import { AnswerBacklog } from '../answer-backlog.ts';
import { utf8Check } from '../utf8-check.ts';
import { DebuggerWatch } from './debugger-watch.ts';
import { StderrReader } from './stderr-reader.ts';
import { StdoutReader } from './stdout-reader.ts';

/** How long pipes may stay open after the tree is gone, held by some process that escaped it. */
const DRAIN_PATIENCE = 1000;
const MOST_UNREAD_ANSWERS = 10_000;

interface Running {
  child: RunningProcess;
  receiver: Receiver;
  stdout: StdoutReader;
  stderr: StderrReader;
}

function describeExit(exit: Exit | undefined): string {
  if (!exit) return 'has not exited';
  return exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
}

export class StdioTransport implements Transport {
  readonly kind = 'stdio';
  readonly name: string;
  /** Told, soon after the start, whether the process received what it was meant to. */
  onVerdict: (verdict: Verdict) => void = () => {};
  readonly debugger = new DebuggerWatch();
  readonly pausedTime = this.debugger.pausedTime;
  private readonly options: StdioOptions;
  private running: Running | undefined;
  private stopping: Promise<void> | undefined;
  /** What is left in the pipe is then read without a pause, since it is waited for only so long. */
  private hasEnded = false;
  private readonly backlog = new AnswerBacklog(MOST_UNREAD_ANSWERS);
  private readonly hurrying = new AbortController();

  constructor(
    options: StdioOptionsInput,
    private readonly timeline: Timeline,
    private readonly machine: Machine = currentMachine(),
    private readonly launcher: Launcher = startProcess,
  ) {
    this.options = parseOptions(stdioOptions, options);
    this.name = this.options.name ?? defaultStdioName(this.options.command);
  }

  get pid(): number | undefined {
    return this.running?.child.pid;
  }

  async start(receiver: Receiver): Promise<void> {
    const child = await this.launch(prepareLaunch(this.options, this.machine));
    const { pid, launch } = child;
    const environment = new Map(launch.environment);
    const { additions } = launch;
    const own = additions && { own: { purpose: additions.purpose, variables: additions.variables } };
    void verifyEnvironment(pid, environment, this.machine.platform).then((verdict) =>
      this.onVerdict({ ...verdict, ...own }),
    );
    this.debugger.started(launch);
    noteEvent(
      this.timeline,
      'process started',
      `(pid ${pid}, ${plural(environment.size, 'variable')}, in ${launch.cwd}, named ${this.name})`,
      { command: [launch.executable, ...launch.arguments] },
    );

    const refuse = (failure: Failure): void => {
      receiver.lost(undefined, failure);
      child.stdout.destroy();
      child.stderr.destroy();
      void this.stop(failure);
    };
    const stdout = new StdoutReader(this.timeline, receiver, this.options.maxMessageSize, refuse);
    const stderr = new StderrReader(this.timeline, this.options.standardErrorLines, {
      onRecord: additions?.onRecord,
      onDebuggerLine: (line) => this.debugger.readLine(line),
    });
    const feed = (reader: StdoutReader | StderrReader) => (chunk: string) => {
      reader.push(chunk);
      // What cannot be kept is not read, so that nothing is dropped and memory does not fill.
      const refusal = this.timeline.refusal?.();
      if (refusal) refuse(refusal);
    };
    const [check, decoder, feedStdout] = [utf8Check(this.timeline), new StringDecoder(), feed(stdout)];
    child.stdout.on('data', (bytes: Buffer) => {
      check(bytes);
      feedStdout(decoder.write(bytes));
      if (stdout.hasReadMessage) this.debugger.answered();
      if (!this.backlog.full && (this.hasEnded || !stdout.queue.busy)) return;
      child.stdout.pause();
      Promise.all([this.backlog.room(), stdout.queue.idle()]).then(
        () => child.stdout.resume(),
        (error: unknown) => {
          // It is not reading its input, so it will not notice the end of it.
          this.hurry();
          refuse(asFailure(error));
        },
      );
    });
    child.stderr.setEncoding('utf8').on('data', feed(stderr));
    this.running = { child, receiver, stdout, stderr };
    child.stdout.once('end', () => {
      stdout.push(decoder.end());
      void this.stop('server');
    });
    void child.exited.then(() => this.stop('server'));
  }

  async send(message: Outgoing): Promise<void> {
    if (!this.running || this.stopping) {
      // Requests are failed by the shutdown under way, which knows the exit code.
      await this.stopping;
      throw refuseAfterClose(this.timeline, message);
    }
    // Recorded first: the write wakes the server, which may answer before this process runs again.
    this.timeline.message({ dir: 'out', text: message.text, value: message.value });
    const taken = message.value.method === undefined ? this.backlog.add(message.text) : undefined;
    this.running.child.stdin.write(`${message.text}\n`, taken);
  }

  async caughtUp(): Promise<void> {
    await this.running?.stderr.caughtUp();
  }

  close(): Promise<void> {
    return this.stop('us');
  }

  hurry(): void {
    this.hurrying.abort();
  }

  private async launch(launch: Launch): Promise<RunningProcess> {
    try {
      return await this.launcher(launch, this.machine);
    } catch (error) {
      if (error instanceof Failure) throw error;
      const hints: Record<string, string> = {
        ENOENT: 'The file exists, so the interpreter on its #! line is probably missing, or that line ends in CRLF.',
        E2BIG: 'The arguments and the environment are too large for this system.',
      };
      throw new Failure('spawn', `${launch.executable} could not be started: ${messageOf(error)}`, {
        hint: hints[(error as NodeJS.ErrnoException).code ?? ''],
      });
    }
  }

  private stop(cause: 'us' | 'server' | Failure): Promise<void> {
    return this.running ? (this.stopping ??= this.shutDown(this.running, cause)) : Promise.resolve();
  }

  private async shutDown(
    { child, receiver, stdout, stderr }: Running,
    cause: 'us' | 'server' | Failure,
  ): Promise<void> {
    const { pid } = child;
    const { lingered, means } = await child.end(this.options.shutdownTimeout, this.hurrying.signal);
    this.hasEnded = true;
    await stdout.queue.idle();
    await waitAtMost(DRAIN_PATIENCE, child.drained);
    for (const pipe of [child.stdin, child.stdout, child.stderr]) pipe.destroy();
    await stdout.queue.idle();
    stdout.end();
    stderr.end();
    this.debugger.enter(undefined);

    if (means) {
      const outstayed = this.hurrying.signal.aborted
        ? 'The server was stopped without waiting for it'
        : `The server did not exit within ${formatDuration(this.options.shutdownTimeout)} of its input closing`;
      const who = lingered ? outstayed : 'The server left processes behind';
      warn(this.timeline, 'process tree ended', `${who}. Sent ${means}.`);
    }
    const ending = describeExit(await Promise.race([child.exited, Promise.resolve(undefined)]));
    const evidence = stderr.lastLines.join('\n');
    const lastWords = cause === 'server' && evidence ? `.\nLast lines on stderr:\n${evidence}` : '';
    noteEvent(this.timeline, 'process exited', `pid ${pid} ${ending}${lastWords}`, {
      level: cause === 'us' ? undefined : 'error',
    });
    if (cause !== 'server') return receiver.closed(cause === 'us' ? undefined : cause);
    const suspicion = stdout.hasReadMessage
      ? 'It had been answering, so it crashed or was stopped. The last request that it got may be the cause.'
      : 'Check that this command starts an MCP server on stdio.';
    const hint = evidence
      ? (child.advise?.(evidence) ?? 'Its last lines on stderr may say why.')
      : `It wrote nothing to stderr. ${suspicion}`;
    receiver.closed(
      new Failure('exited', `The server (pid ${pid}) ${lingered ? 'closed its stdout and ' : ''}${ending}.`, {
        hint,
        evidence,
      }),
    );
  }
}
