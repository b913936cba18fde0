import { plural } from '../../shared/format.ts';
import { type RunState, sendingSteps, type ShownScript } from '../../shared/scripts.ts';

interface RunSummary {
  text: string;
  failed: { index: number; fault: string }[];
}

/** What a check or a rehearsal came to, if it tried any step. */
export function summaryOfRun(steps: ShownScript['steps'], run: RunState): RunSummary | undefined {
  const checked = run.purpose === 'check';
  const all = sendingSteps(steps).map(([index, { key, rehearsed }]) => {
    const [forecast, outcome] = [run.forecasts[key], run.outcomes[key]];
    const fault = forecast?.verdict === 'fails' ? forecast.reason : outcome?.failures[0];
    return { index, fault, rehearsed, ran: Boolean(forecast ?? outcome), unsure: forecast?.verdict === 'unsure' };
  });
  const tried = all.filter(({ ran }) => ran).length;
  if (tried === 0) return undefined;
  const failed = all.flatMap(({ index, fault }) => (fault === undefined ? [] : { index, fault }));
  const [unsure, left] = [all.filter((step) => step.unsure).length, all.length - tried];
  const isCovered = all.every((step) => step.rehearsed || (step.ran && !step.unsure && step.fault === undefined));
  const sentences = [
    failed.length > 0
      ? `${plural(failed.length, 'step')} ${checked ? 'would fail' : 'failed'}.`
      : checked
        ? 'The check found nothing that would fail.'
        : `${plural(tried, 'step')} passed, and the answers are recorded.`,
    unsure > 0 && `${plural(unsure, 'step')} could not be tried safely.`,
    left > 0 && `${plural(left, 'step')} did not run.`,
    failed.length > 0 && isCovered && 'The recording still has an answer for each.',
  ];
  return { text: sentences.filter(Boolean).join(' '), failed };
}
