// Giving a saved server the least environment that its audit found.
import type { AuditReport } from '../../shared/audit.ts';
import { Failure } from '../../shared/failure.ts';
import type { Profile } from '../../shared/profile.ts';
import type { LeastQuestion } from '../../shared/undo.ts';
import type { SavedServer } from '../workspace/saved-server.ts';
import { leastProfile, leastQuestions } from './least-profile.ts';

export interface LeastChange {
  /** Without the variables that are still to be answered. */
  profile: Profile;
  questions: LeastQuestion[];
  unanswered: string[];
}

export async function planLeastChange(
  server: SavedServer,
  report: AuditReport | undefined,
  given: ReadonlyMap<string, string | null>,
): Promise<LeastChange> {
  const needed = report?.leastEnvironment;
  if (!needed) throw new Failure('state', 'No least environment has been found.');
  const plan = await server.plan(server.profile);
  const questions = leastQuestions(plan, needed, report.policy.variables);
  const answers = new Map(questions.map(({ name }) => [name, given.get(name) ?? null]));
  return {
    profile: leastProfile(server.profile, plan, needed, answers),
    questions,
    unanswered: [...answers.keys()].filter((name) => !given.has(name)),
  };
}
