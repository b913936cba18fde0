// Prints the source that a stack trace on stderr leads to.
import type { Report } from '../../shared/entries.ts';
import type { LaunchPlan } from '../connections/launch-plan.ts';
import type { Terminal } from './terminal.ts';

export class FailingLines {
  /** Settles once all that was noted has been printed. */
  printed: Promise<void> = Promise.resolve();

  constructor(
    private readonly terminal: Terminal,
    private readonly plan: LaunchPlan,
  ) {}

  note(report: Report): void {
    if (report.kind === 'stderr' && report.trace) this.printed = this.printed.then(() => this.print(report.text));
  }

  private async print(trace: string): Promise<void> {
    const { describeFailingLine, failingLine } = await import('../debugging/failing-line.ts');
    const { sourceProjectOf } = await import('../reload/source-project.ts');
    const masker = this.terminal.shown;
    const setting = { project: sourceProjectOf(this.plan), masker, thrownAt: Date.now() };
    const text = describeFailingLine(failingLine(masker.mask(trace), setting));
    if (text) this.terminal.note(text);
  }
}
