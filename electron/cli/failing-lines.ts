// Prints what a server says beside its messages, and the source that a stack trace on stderr leads to.
import { isDebuggable, readsLikeException } from '../../shared/debugging.ts';
import type { Report } from '../../shared/entries.ts';
import type { Launchable, LaunchPlan } from '../connections/launch-plan.ts';
import { reportPrinter } from './diagnostics.ts';
import type { Terminal } from './terminal.ts';

const hasProfile = (plan: Launchable | undefined): plan is LaunchPlan => plan !== undefined && 'profile' in plan;

export class FailingLines {
  /** Settles once all that was noted has been printed. */
  printed: Promise<void> = Promise.resolve();
  private plan: Launchable | undefined;
  private sawTrace = false;
  private readonly printReport;

  constructor(private readonly terminal: Terminal) {
    this.printReport = reportPrinter(terminal, (trace) => {
      const { plan } = this;
      this.sawTrace = true;
      if (hasProfile(plan)) this.printed = this.printed.then(() => this.print(trace, plan));
    });
  }

  readonly note = (report: Report, plan: Launchable | undefined): void => {
    this.plan = plan;
    this.printReport(report);
  };

  /** For a server that ran without hooks, once it has ended: a trace may come after the reply. */
  async suggestReload(error: string): Promise<void> {
    const { plan } = this;
    if (this.sawTrace || !hasProfile(plan) || !isDebuggable(plan.profile) || !readsLikeException(error)) return;
    const { sourceProjectOf } = await import('../reload/source-project.ts');
    if (sourceProjectOf(plan))
      this.terminal.note('This reads like an exception. Add --reload to see its stack and the failing line.');
  }

  private async print(trace: string, plan: LaunchPlan): Promise<void> {
    const { describeFailingLine, failingLine } = await import('../debugging/failing-line.ts');
    const { sourceProjectOf } = await import('../reload/source-project.ts');
    const masker = this.terminal.shown;
    const setting = { project: sourceProjectOf(plan), masker, thrownAt: Date.now() };
    const text = describeFailingLine(failingLine(masker.mask(trace), setting));
    if (text) this.terminal.note(text);
  }
}
