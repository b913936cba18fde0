// A rehearsed script as a page. Each field that goes in is named here, so that a private one cannot slip in.
import type { Script, Step, StepOutcome } from '../../shared/scripts.ts';
import type { SharedStep } from '../../shared/shared-page.ts';
import { isListing } from '../capture/recording.ts';
import type { OpenRehearsal } from '../scripts/open-rehearsal.ts';
import { maskedOutcome } from '../scripts/playback.ts';
import { type PageSetup, pageText, requireRoomFor } from './page-file.ts';
import type { PageMasker } from './page-masker.ts';
import { recordedApp } from './recorded-app.ts';

/** The first is the one to show. The others may have clicks in an App that it lacks. */
export type Rehearsals = [OpenRehearsal, ...OpenRehearsal[]];

/** All but the entries of steps that the script no longer has, and the clicks that may have been in their Apps. */
export function entriesOf(rehearsal: OpenRehearsal, steps: Step[]): number[] {
  const removed = new Uint8Array(rehearsal.capture.index.count);
  const outdatedFrom = rehearsal.appsOutdatedFrom(steps);
  removed.fill(1, outdatedFrom);
  // The steps that stay need their servers' lists.
  for (const { method, position, reply } of outdatedFrom === Infinity ? [] : rehearsal.recording.exchanges)
    if (isListing(method)) removed[position] = removed[reply.position] = 0;
  for (const { first, last } of steps.flatMap(({ key }) => rehearsal.stepFor(key, steps) ?? []))
    removed.fill(0, first, last + 1);
  for (const { first, last } of rehearsal.stepsMissingFrom(steps)) removed.fill(1, first, last + 1);
  return Array.from(removed.keys()).filter((position) => !removed[position]);
}

function sharedStep(
  step: Step,
  outcome: StepOutcome | undefined,
  steps: Step[],
  rehearsals: Rehearsals,
  masker: PageMasker,
): SharedStep {
  const { mask } = masker;
  const uri = outcome?.view;
  return {
    title: mask(step.title),
    note: step.note && mask(step.note),
    kind: step.kind,
    server: mask(step.server),
    subject: mask(step.subject),
    tool: step.tool && mask(step.tool),
    decoys: step.decoys,
    expect: { leaks: step.expect.leaks?.map(mask) },
    outcome: outcome && maskedOutcome({ ...outcome, view: undefined, expected: undefined }, masker),
    app: uri === undefined ? undefined : recordedApp(rehearsals, { step, steps, uri }, masker),
  };
}

async function* piecesOf(
  { title, steps }: Script,
  rehearsals: Rehearsals,
  positions: number[],
  setup: PageSetup,
): AsyncGenerator<string> {
  const { masker } = setup;
  const [shown] = rehearsals;
  for (const rehearsal of rehearsals) await masker.studyCapture(rehearsal.capture);
  masker.study(JSON.stringify([title, ...steps.map((step) => [step.title, step.note])]));
  const outcomes = shown.outcomesFor(steps, masker.mask);
  const contents = {
    title: masker.mask(title),
    recordedAt: shown.at,
    steps: steps.map((step) => sharedStep(step, outcomes.get(step.key), steps, rehearsals, masker)),
  };
  yield* pageText(contents, shown.updatedFor(steps, masker.mask), positions, setup);
}

/** Refuses at once where the recording is too large. */
export function scriptPage(script: Script, rehearsals: Rehearsals, setup: PageSetup): AsyncGenerator<string> {
  const positions = entriesOf(rehearsals[0], script.steps);
  const hint = 'Leave out the steps with the largest results, or export a part of the capture with a filter.';
  requireRoomFor(rehearsals[0].capture, positions, hint);
  return piecesOf(script, rehearsals, positions, setup);
}
