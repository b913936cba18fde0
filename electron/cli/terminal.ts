// Results go to stdout and diagnostics to stderr. Neither lets a server's text drive the terminal.
import { asFailure, Failure, invalidOptions, toProblem } from '../../shared/failure.ts';
import { showControls } from '../../shared/format.ts';
import { Masker } from '../secrets/masker.ts';
import { FLAG_OF_OPTION } from './target.ts';

export const EXIT = { fine: 0, failed: 1, usage: 2, unreachable: 3, interrupted: 130 } as const;

const withFlag = (field: string): string => (FLAG_OF_OPTION[field] ? `${field} (--${FLAG_OF_OPTION[field]})` : field);

export class Terminal {
  /** Knows every secret. Captures always use it. */
  readonly secrets = new Masker();
  /** What is printed passes through this one, which knows nothing after `--reveal`. */
  shown = this.secrets;
  /** Set once nobody reads stdout any more, as after `| head`. */
  closed = false;
  /** Why results were lost, as on a full disk. */
  failure: Failure | undefined;
  /** When a result or a complaint was last written. */
  wroteAt = 0;
  /** A server's stderr has been printed as it came, so the complaint about its exit need not repeat it. */
  showsStderr = false;

  constructor() {
    process.stdout.on('error', (error: NodeJS.ErrnoException) => {
      this.closed = true;
      if (error.code !== 'EPIPE')
        this.failure = new Failure('storage', `The output could not be written: ${error.message}`);
    });
    process.stderr.on('error', () => {});
  }

  reveal(): void {
    this.shown = new Masker();
  }

  /** For text that is already masked. Resolves once it has been handed over. */
  write(text: string): Promise<void> {
    this.wroteAt = Date.now();
    return new Promise((resolve) =>
      process.stdout.write(showControls(text.endsWith('\n') ? text : `${text}\n`), () => resolve()),
    );
  }

  /** For JSON that is already masked. Between its tokens a carriage return is only white space. */
  writeJson(json: string): Promise<void> {
    return this.write(json.replaceAll('\r', ''));
  }

  printJson(json: string): Promise<void> {
    return this.writeJson(this.shown.maskJson(json));
  }

  note(text: string): void {
    process.stderr.write(`${showControls(text)}\n`);
  }

  complain(error: unknown): void {
    this.wroteAt = Date.now();
    const { code, message, evidence, hint } = toProblem(error, this.shown.mask);
    const { issues } = asFailure(error).details;
    const withFlags = issues ? toProblem(invalidOptions(issues, withFlag), this.shown.mask).message : message;
    const indented = (code === 'exited' && this.showsStderr ? undefined : evidence)
      ?.trimEnd()
      .replaceAll('\r\n', '\n')
      .replace(/^(?=.)/gm, '  ');
    this.note([`porthole: ${withFlags}`, indented, code === 'cancelled' ? '' : hint].filter(Boolean).join('\n'));
  }

  flush(): Promise<void> {
    return new Promise((resolve) => process.stderr.write('', () => resolve()));
  }
}
