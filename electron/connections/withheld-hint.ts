// Safe defaults withhold the key that many servers need, and such a server usually names it as it exits.
import { Failure } from '../../shared/failure.ts';
import type { placeVariables } from '../environment/policy.ts';

export function withWithheldHint(failure: Failure, variables: () => ReturnType<typeof placeVariables>): Failure {
  if (failure.code !== 'exited') return failure;
  // One-word names such as LANG or USER turn up in ordinary text.
  const words = new Set(failure.details.evidence?.match(/\w+/g)?.filter((word) => /^[A-Z\d]+_/.test(word)));
  const withheld = variables().find(
    ({ name, origin, passed }) => origin === 'inherited' && !passed && words.has(name),
  )?.name;
  if (!withheld) return failure;
  const hint = `It names ${withheld}, which you have but did not give it. If you trust it with that, set the variable to \${env:${withheld}}.`;
  return new Failure(failure.code, failure.message, { ...failure.details, hint, withheld });
}
