// A step's MCP App, with the answers that its server gave while the script was rehearsed.
import { messageOf } from '../../shared/failure.ts';
import { jsonObject } from '../../shared/json.ts';
import type { Step } from '../../shared/scripts.ts';
import { keyOfRequest, type RecordedApp } from '../../shared/shared-page.ts';
import { viewUriOf } from '../../shared/views.ts';
import { type Exchange, isListing } from '../capture/recording.ts';
import { pageIn } from '../mcp-apps/view-resource.ts';
import { type OpenRehearsal, viewRequestsOf } from '../scripts/open-rehearsal.ts';
import type { PageMasker } from './page-masker.ts';

/** The step's own call, the lists of resources, and what was clicked after it. */
function exchangesFor(rehearsal: OpenRehearsal, step: Step, steps: Step[]): Exchange[] {
  const { first = Infinity, last = Infinity } = rehearsal.stepFor(step.key, steps) ?? {};
  const clicked = new Set(viewRequestsOf(rehearsal.capture));
  const { exchanges } = rehearsal.recordingFor(step.key, steps);
  const outdatedFrom = rehearsal.appsOutdatedFrom(steps);
  const clicks = exchanges.filter(
    ({ key, position }) => position > last && position < outdatedFrom && clicked.has(key),
  );
  const others = exchanges.filter(
    ({ method, position }) =>
      (method === 'tools/call' && position > first && position < last) ||
      (isListing(method) && method.startsWith('resources/')),
  );
  return [...clicks, ...others.filter(({ key }) => !clicks.some((click) => click.key === key))];
}

/** A question is answered from the first of `rehearsals` that has it. */
function answersFor(
  rehearsals: OpenRehearsal[],
  step: Step,
  steps: Step[],
  masker: PageMasker,
): RecordedApp['answers'] {
  const answers = new Map<string, { from: OpenRehearsal; replies: string[] }>();
  for (const rehearsal of rehearsals)
    for (const exchange of exchangesFor(rehearsal, step, steps)) {
      // The App was given masked text, so that is what it asks with.
      const key = keyOfRequest(exchange.method, masker.maskJson(exchange.params.raw));
      const known = answers.get(key) ?? { from: rehearsal, replies: [] };
      answers.set(key, known);
      if (known.from !== rehearsal) continue;
      const answer = rehearsal.recordingFor(step.key, steps).answer(exchange);
      const member = answer.get('error') ? 'error' : 'result';
      known.replies.push(masker.maskJson(jsonObject([[member, answer.get(member)?.raw ?? '{}']])));
    }
  return Array.from(answers, ([key, { replies }]) => [key, replies]);
}

/** The first of `rehearsals` is the one that the page shows. Gives the reason where there is no App to show. */
export function recordedApp(
  rehearsals: [OpenRehearsal, ...OpenRehearsal[]],
  { step, steps, uri }: { step: Step; steps: Step[]; uri: string },
  masker: PageMasker,
): RecordedApp | string {
  const [inUse] = rehearsals;
  const recording = inUse.recordingFor(step.key, steps);
  const { first = 0 } = inUse.stepFor(step.key, steps) ?? {};
  const read = recording.exchanges.find(
    ({ method, params, position }) =>
      position > first && method === 'resources/read' && params.get('uri')?.string === uri,
  );
  if (!read) return 'Its page was not recorded.';
  const tool = recording.exchanges
    .filter(({ method }) => method === 'tools/list')
    .flatMap((listing) => recording.answer(listing).get('result', 'tools')?.items ?? [])
    .find((listed) => listed.get('name')?.string === (step.tool ?? step.subject) && viewUriOf(listed) === uri);
  try {
    return {
      html: masker.maskPage(pageIn(recording.answer(read), uri).html),
      tool: tool && masker.maskJson(tool.raw),
      answers: answersFor(rehearsals, step, steps, masker),
    };
  } catch (error) {
    return masker.mask(messageOf(error));
  }
}
