import { plural } from '../../shared/format.ts';
import { type RunState, sendingSteps, type ShownScript } from '../../shared/scripts.ts';

interface RunSummary {
  text: string;
  /** Each fault once, with the numbers of its steps. */
  failed: { numbers: number[]; fault: string }[];
}

function faultlessCheck(sent: number, steps: number): string {
  if (sent === 0) return 'The check sent no step, so it cannot tell whether any would fail.';
  return sent < steps
    ? `The check sent ${plural(sent, 'step')}, which passed.`
    : 'The check found nothing that would fail.';
}

/** What a check or a rehearsal came to, if it tried any step. */
export function summaryOfRun(steps: ShownScript['steps'], run: RunState): RunSummary | undefined {
  const checked = run.purpose === 'check';
  const all = sendingSteps(steps).map(([index, { key, rehearsed }]) => {
    const [forecast, outcome] = [run.forecasts[key], run.outcomes[key]];
    const fault = forecast?.verdict === 'fails' ? forecast.reason : outcome?.failures[0];
    const unchecked = fault === undefined && outcome?.unchecked;
    return {
      index,
      fault,
      unchecked,
      rehearsed,
      ran: Boolean(forecast ?? outcome),
      unsure: forecast?.verdict === 'unsure',
    };
  });
  const tried = all.filter(({ ran }) => ran).length;
  if (tried === 0) return undefined;
  const failed = all.flatMap(({ index, fault }) => (fault === undefined ? [] : { index, fault }));
  const [unsure, left] = [all.filter((step) => step.unsure).length, all.length - tried];
  const unchecked = all.filter((step) => step.unchecked).length;
  const isCovered = all.every((step) => step.rehearsed || (step.ran && !step.unsure && step.fault === undefined));
  const sentences = [
    failed.length > 0
      ? `${plural(failed.length, 'step')} ${checked ? 'would fail' : 'failed'}.`
      : checked
        ? faultlessCheck(tried - unsure, all.length)
        : `${plural(tried - unchecked, 'step')} passed, and the answers are recorded.`,
    unsure > 0 && `${plural(unsure, 'step')} could not be tried safely.`,
    unchecked > 0 && `Rehearse again to check the new expectations of ${plural(unchecked, 'step')}.`,
    left > 0 && `${plural(left, 'step')} did not run.`,
    failed.length > 0 && isCovered && 'The recording still has an answer for each.',
  ];
  const byFault = new Map<string, number[]>();
  for (const { index, fault } of failed) byFault.set(fault, [...(byFault.get(fault) ?? []), index + 1]);
  return {
    text: sentences.filter(Boolean).join(' '),
    failed: Array.from(byFault, ([fault, numbers]) => ({ numbers, fault })),
  };
}
