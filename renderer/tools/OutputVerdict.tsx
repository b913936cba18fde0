import type { ReactNode } from 'react';
import { describeViolation } from '../../shared/checks.ts';
import type { Locator } from '../../shared/traffic.ts';
import { ask } from '../bridge.ts';
import { useLoaded } from '../ui/hooks.ts';
import { SafeText } from '../ui/SafeText.tsx';

const MOST_SHOWN = 8;

/** Whether a result keeps to its tool's output schema. */
export function OutputVerdict(job: Locator & { schema: string; revision?: string }): ReactNode {
  const { value, problem } = useLoaded(JSON.stringify(job), () => ask('validateResult', job));
  const { violations = [], unchecked = problem?.message } = value ?? {};
  if (violations.length === 0) {
    if (unchecked === undefined)
      return (
        <p className={value ? 'ok' : 'dim'}>
          {value ? 'It matches its output schema.' : 'Checking its output schema…'}
        </p>
      );
    return (
      <p className="warning wrapped">
        <SafeText text={`It could not be checked against its output schema: ${unchecked}.`} />
      </p>
    );
  }
  return (
    <div className="stack problem" role="alert">
      <strong className={violations.every(({ soft }) => soft) ? 'warning' : 'error'}>
        It breaks its output schema.
      </strong>
      <pre>
        <SafeText
          text={violations
            .slice(0, MOST_SHOWN)
            .map((one) => describeViolation('structuredContent', one))
            .join('\n')}
        />
        {violations.length > MOST_SHOWN && '\nand more'}
      </pre>
    </div>
  );
}
